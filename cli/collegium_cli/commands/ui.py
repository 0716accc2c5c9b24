from typing import Annotated

import typer

from collegium_cli import options


def command(
    state: options.State = None,
    namespace: options.Namespace = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="On 127.0.0.1. With 0, any free one.")] = 0,
    browser: Annotated[bool, typer.Option(help="Open a browser.")] = True,
) -> None:
    """Opens the web pages, logged in, until Ctrl-C."""
    import secrets
    import threading
    import webbrowser
    from contextlib import suppress

    import uvicorn

    from collegium.sockets import listen
    from collegium_cli.output import show
    from collegium_cli.place import Place
    from collegium_cli.ui_proxy import ArchiveConnection, create_proxy

    secret = secrets.token_urlsafe(24)
    with (
        suppress(KeyboardInterrupt),
        listen("127.0.0.1", port) as bound,
        ArchiveConnection(Place.of(state, namespace)) as connection,
    ):
        port = bound.getsockname()[1]
        url = f"http://127.0.0.1:{port}/?open={secret}"
        show(url)
        if browser:
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        uvicorn.Server(
            uvicorn.Config(create_proxy(connection, port, secret), log_level="error", loop="asyncio")
        ).run([bound])

from typing import Annotated

import typer

from collegium_cli import options


def command(
    state: options.LocalState = options.DEFAULT_STATE,
    port: Annotated[int, typer.Option(min=0, max=65535, help="On 127.0.0.1. With 0, any free one.")] = 5000,
    qdrant_url: Annotated[
        str | None, typer.Option(help="A Qdrant server, in place of the embedded one.")
    ] = None,
) -> None:
    """Serves the archive on loopback, with no login, until Ctrl-C."""
    import time
    from contextlib import suppress

    from collegium_cli.local.services import start
    from collegium_cli.local.state import StateFolder
    from collegium_cli.output import tell

    flags = ["--without-login", *(["--qdrant-url", qdrant_url] if qdrant_url else [])]
    with suppress(KeyboardInterrupt), start(StateFolder(state), port=port, flags=flags) as services:
        (state / "uploads").mkdir(exist_ok=True)
        tell(f"Serving {state} at {services.archive_url}")
        while True:
            services.watch()
            time.sleep(0.5)

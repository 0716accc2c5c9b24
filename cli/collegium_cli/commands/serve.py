from pathlib import Path
from typing import Annotated

import typer

from collegium_cli import options


def command(
    state: options.LocalState = options.DEFAULT_STATE,
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="The port on 127.0.0.1. With 0, any free one.")
    ] = 5000,
    qdrant_url: Annotated[
        str | None, typer.Option(help="A Qdrant server, in place of the embedded one.")
    ] = None,
    watch: Annotated[
        Path | None,
        typer.Option(
            file_okay=False,
            help="A folder whose PDFs are added as they appear, such as Agent Laboratory's uploads/.",
        ),
    ] = None,
) -> None:
    """Serves the archive on loopback, with no login, until Ctrl-C."""
    import time
    from contextlib import closing, suppress

    from collegium_cli.local.services import start
    from collegium_cli.local.state import StateFolder
    from collegium_cli.local.watching import FolderWatch
    from collegium_cli.output import tell

    flags = ["--without-login", "--without-driver", *(["--qdrant-url", qdrant_url] if qdrant_url else [])]
    if watch:
        watch.mkdir(parents=True, exist_ok=True)
        flags += ["--watch", str(watch.resolve())]
    with suppress(KeyboardInterrupt), start(StateFolder(state), port=port, flags=flags) as services:
        (state / "uploads").mkdir(exist_ok=True)
        tell(f"Serving {state} at {services.archive_url}")
        if watch:
            tell(f"Watching {watch} for PDFs")
        with closing(FolderWatch(services.archive_url)) as folder:
            while True:
                services.watch()
                if watch:
                    folder.look()
                time.sleep(0.5)

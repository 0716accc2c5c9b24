"""What the archive and the gateway share as programs: their flags, their key, their logs and their server."""

import argparse
import gc
import os
import socket
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import uvicorn

from collegium import logs
from collegium.api.base import CollegiumError
from collegium.sockets import listen
from collegium.tokens import KEY_VARIABLE

COLLECT_AFTER_OBJECTS = 20_000
"""Python's own 700 is fewer than one request makes, so each would pay for a collection of cycles."""


def parser(description: str | None) -> argparse.ArgumentParser:
    flags = argparse.ArgumentParser(description=description)
    flags.add_argument("--host", default="127.0.0.1")
    flags.add_argument("--port", type=int, default=8000)
    flags.add_argument("--fd", type=int, help="serve on this inherited socket, instead of --host and --port")
    flags.add_argument("--providers", type=Path, help="a YAML file of model providers")
    return flags


def signing_key() -> str:
    key = os.environ.get(KEY_VARIABLE, "")
    if len(key) < 32:
        raise CollegiumError(f"{KEY_VARIABLE} must hold a secret of at least 32 characters.")
    return key


def serve(app: Any, flags: argparse.Namespace, on_stop: Callable[[], None] = lambda: None) -> None:
    """Until SIGTERM or SIGINT. `on_stop` is called first, to end long polls."""

    class Server(uvicorn.Server):
        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            on_stop()
            await super().shutdown(sockets)

    config = uvicorn.Config(
        app,
        log_config=None,
        log_level="warning",
        access_log=False,
        timeout_keep_alive=75,
        timeout_graceful_shutdown=110,
    )
    listening = listen(flags.host, flags.port) if flags.fd is None else socket.socket(fileno=flags.fd)
    # What was imported lives as long as the process, and walking it in each full collection stalls requests.
    gc.freeze()
    gc.set_threshold(COLLECT_AFTER_OBJECTS)
    Server(config).run([listening])


def run(main: Callable[[], None]) -> None:
    logs.configure()
    try:
        main()
    except CollegiumError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)

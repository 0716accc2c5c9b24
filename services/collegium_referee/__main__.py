"""Starts a referee, beside a pod's cell or with a local cell of its own."""

from __future__ import annotations

import argparse
import math
import os
import signal
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

from collegium_referee import cell as cells
from collegium_referee import shutdown
from collegium_referee.archive import ArchiveClient, PoolClosed
from collegium_referee.faults import Fatal
from collegium_referee.referee import Referee
from collegium_referee.transport import HttpClient, ServiceUnreachable


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="collegium_referee", description=__doc__)
    cells.add_arguments(parser, required=True)
    parser.add_argument(
        "--idle", type=float, default=math.inf, help="exit after this many seconds with no run"
    )
    parser.add_argument("--tenure", type=float, default=math.inf, help="take no run after this many seconds")
    return parser.parse_args()


def required(name: str) -> str:
    if not os.environ.get(name):
        raise Fatal(f"{name} is not set; referees are started by the operator or by `collegium run`")
    return os.environ[name]


def serve(arguments: argparse.Namespace) -> None:
    # The cell and the evaluator have other working folders.
    for name in ("DATA", "PRIVATE_DATA"):
        if os.environ.get(name):
            os.environ[name] = str(Path(os.environ[name]).resolve())
    with ExitStack() as cleanup:
        # First, so that a pod's cell exits with the referee whatever goes wrong after this.
        cell = cleanup.enter_context(cells.connect(arguments))
        token, gateway_url = required("COLLEGIUM_TOKEN"), os.environ.get("COLLEGIUM_GATEWAY_URL")
        archive = ArchiveClient(required("COLLEGIUM_ARCHIVE_URL"), token, required("COLLEGIUM_CAMPAIGN"))
        gateway = (
            HttpClient("gateway", gateway_url, token, retry_server_errors=False) if gateway_url else None
        )
        with suppress(PoolClosed):
            Referee(archive, gateway, cell, cleanup, arguments.packages).serve(
                arguments.idle, arguments.tenure
            )


def main() -> None:
    arguments = parse_arguments()
    shutdown.exit_on(signal.SIGTERM, signal.SIGINT, signal.SIGHUP)
    try:
        serve(arguments)
    except (Fatal, ServiceUnreachable) as error:
        sys.exit(f"The referee stops: {error}")


if __name__ == "__main__":
    main()

"""Runs the agent that the environment's token names."""

import argparse
import os
import signal
import sys
from functools import partial

from collegium import logs
from collegium.api.base import CollegiumError
from collegium.client import Archive
from collegium_agent.work import work
from collegium_referee import cell

VARIABLES = ("COLLEGIUM_ARCHIVE_URL", "COLLEGIUM_GATEWAY_URL", "COLLEGIUM_TOKEN", "COLLEGIUM_CAMPAIGN")


def main() -> None:
    # A container's first process ignores SIGTERM unless it has a handler. Its cell cleans up by itself.
    signal.signal(signal.SIGTERM, lambda *_: os._exit(143))
    logs.configure()
    parser = argparse.ArgumentParser(prog="collegium_agent", description=__doc__)
    cell.add_arguments(parser, required=False)
    arguments = parser.parse_args()
    if missing := [name for name in VARIABLES if name not in os.environ]:
        sys.exit(f"An agent needs {', '.join(missing)} in its environment.")
    try:
        archive, uid = Archive.from_environment()
        work(
            archive,
            uid,
            os.environ["COLLEGIUM_GATEWAY_URL"],
            os.environ["COLLEGIUM_TOKEN"],
            partial(cell.connect, arguments),
        )
    except CollegiumError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()

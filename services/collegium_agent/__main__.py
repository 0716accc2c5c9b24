"""Runs the agent that the environment's token names."""

import os
import signal
import sys

from collegium import logs
from collegium.api.base import CollegiumError
from collegium.client import Archive
from collegium_agent.work import work

PATIENCE_SECONDS = 900
VARIABLES = ("COLLEGIUM_ARCHIVE_URL", "COLLEGIUM_GATEWAY_URL", "COLLEGIUM_TOKEN", "COLLEGIUM_CAMPAIGN")


def main() -> None:
    # As a container's first process, it would otherwise ignore the signal.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    logs.configure()
    if missing := [name for name in VARIABLES if name not in os.environ]:
        sys.exit(f"An agent needs {', '.join(missing)} in its environment.")
    archive_url, gateway_url, token, uid = (os.environ[name] for name in VARIABLES)
    try:
        work(Archive(archive_url, token, patience=PATIENCE_SECONDS), uid, gateway_url, token)
    except CollegiumError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()

"""One writer to a state folder."""

import fcntl
from pathlib import Path
from typing import IO

from collegium.api.base import CollegiumError


class InUse(CollegiumError):
    pass


def lock(folder: Path, holder: str) -> IO[str]:
    """Held for as long as the file stays open, and released by the kernel however the process ends."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        file = (folder / f"{holder}.lock").open("a")
    except OSError as error:
        raise CollegiumError(f"The state folder {folder} cannot be written: {error.strerror}.") from None
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        raise InUse(
            f"The state folder {folder} is in use by another `collegium run` or `collegium serve`. "
            "Wait for that one, or choose another folder with --state."
        ) from None
    return file

"""What the local runner keeps for each campaign in the state folder, beside the archive's own stores."""

import json
import shutil
from collections.abc import Collection
from pathlib import Path

RESOURCES = "campaigns"
"""Where it keeps what a cluster would."""
_BY_UID = ("logs", "packages", "checkpoints")


def remove_local_files(folder: Path, uids: Collection[str]) -> None:
    for resource in folder.glob(f"{RESOURCES}/*.json"):
        if json.loads(resource.read_bytes())["metadata"]["uid"] in uids:
            shutil.rmtree(folder / "results" / resource.stem, ignore_errors=True)
            resource.unlink()
    for path in [path for name in _BY_UID for path in folder.glob(f"{name}/*") if path.name in uids]:
        if path.is_symlink():
            path.unlink()
        else:
            shutil.rmtree(path)

"""Writing files so that a crash leaves the old content or the new, never a part."""

import os
from collections.abc import Iterable
from pathlib import Path
from uuid import uuid4


def replace(path: Path, content: bytes, staging: Path, *, durable: bool) -> None:
    """`staging` is a folder on the same file system. Unless `durable`, call `flush` later."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = staging / uuid4().hex
    try:
        with draft.open("wb") as file:
            file.write(content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    if durable:
        _sync(path.parent)
        _sync(path.parent.parent)


def flush(paths: Iterable[Path], root: Path) -> None:
    """Makes the files durable, and the folders that lead from `root` to them."""
    steps = {step for path in paths for step in (path, *path.parents)}
    for step in steps - set(root.parents):
        _sync(step)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)

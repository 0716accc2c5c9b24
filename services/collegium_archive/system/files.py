"""Writing files so that a crash leaves the old content or the new, never a part."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4


def replace(path: Path, content: bytes, staging: Path) -> None:
    """It is on the disk when this returns. `staging` is a folder on the same file system."""
    replace_all({path: content}, staging)


def replace_all(contents: Mapping[Path, bytes], staging: Path) -> None:
    """A folder that several of them share is flushed once."""
    for path, content in contents.items():
        _put(path, content, staging)
    for folder in {folder for path in contents for folder in (path.parent, path.parent.parent)}:
        _sync(folder)


@contextmanager
def drafted(staging: Path) -> Iterator[BinaryIO]:
    """A new file, which is removed afterwards unless it has been given its place."""
    path = staging / uuid4().hex
    try:
        with path.open("wb") as file:
            yield file
    finally:
        path.unlink(missing_ok=True)


def move(file: Path, path: Path) -> None:
    """It is on the disk when this returns."""
    _sync(file)
    path.parent.mkdir(parents=True, exist_ok=True)
    file.replace(path)
    _sync(path.parent)
    _sync(path.parent.parent)


def _put(path: Path, content: bytes, staging: Path) -> None:
    with drafted(staging) as draft:
        draft.write(content)
        draft.flush()
        os.fsync(draft.fileno())
        path.parent.mkdir(parents=True, exist_ok=True)
        Path(draft.name).replace(path)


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

"""Folders that a run may fill: laying them out, measuring them, and wiping whatever was done to them."""

from __future__ import annotations

import itertools
import os
import stat
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

_BLOCK = 4096


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        if name.startswith("/") or ".." in name.split("/"):
            raise ValueError(f"{name!r} is not a path inside the task's folder")
        path = folder / name
        if "/" in name:
            path.parent.mkdir(parents=True, exist_ok=True)
        # A task's files arrive without their modes, and a script among them has to run.
        mode = 0o755 if content.startswith(b"#!") else 0o644
        with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, mode), "wb") as file:
            file.write(content)


def link_data(work: Path, links: Mapping[str, str]) -> None:
    """Call it after the files are written, so that none is written through a link."""
    if "DATA" not in os.environ:
        return
    for name, inner in links.items():
        link = Path(os.environ["HOME"], name[2:]) if name.startswith("~/") else work / name
        with suppress(FileExistsError, NotADirectoryError):
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(Path(os.environ["DATA"], inner))


def size(folder: Path, enough: int) -> int:
    """The bytes under a folder, counted until there are `enough`. OSError if a part is out of reach."""
    total = 0
    pending = [str(folder)]
    while pending and total <= enough:
        try:
            with os.scandir(pending.pop()) as entries:
                for entry in entries:
                    try:
                        facts = entry.stat(follow_symlinks=False)
                    except FileNotFoundError:
                        continue
                    total += max(facts.st_blocks * 512 // max(facts.st_nlink, 1), _BLOCK)
                    if stat.S_ISDIR(facts.st_mode):
                        pending.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue
    return total


def matching_files(folder: Path, patterns: list[str]) -> Iterator[Path]:
    """The plain files that patterns name, or that are in folders that they name. Links lead nowhere."""
    seen = set()
    for pattern in patterns:
        for match in sorted(folder.glob(pattern.rstrip("/"))):
            if os.path.realpath(match) != str(match):
                continue
            for path in sorted(match.rglob("*")) if match.is_dir() else [match]:
                if path not in seen and os.path.realpath(path) == str(path) and path.is_file():
                    seen.add(path)
                    yield path


def wipe(folder: Path) -> None:
    """Empties a folder that no process uses any more, however deep it is and whatever its modes."""
    names = (f"{folder}/wipe-{os.urandom(8).hex()}-{number}" for number in itertools.count())
    pending = [(str(folder), 0)]
    emptied = []
    while pending:
        path, depth = pending.pop()
        with os.scandir(path) as listing:
            entries = list(listing)
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                Path(entry.path).unlink()
                continue
            inner = Path(entry.path)
            inner.chmod(0o700)
            # Moved up, or its paths could grow past the longest that the system takes.
            too_deep = depth >= 8
            if too_deep:
                inner = inner.rename(next(names))
            pending.append((str(inner), 1 if too_deep else depth + 1))
            emptied.append(inner)
    for inner in reversed(emptied):
        inner.rmdir()

"""The folders at $CHECKPOINT, on a disk that outlasts the sandbox. A run may reach only its own."""

from __future__ import annotations

from pathlib import Path

from collegium_cell import scratch


def folder_of(store: Path, run: int, seed: int) -> Path:
    """A command with seeds has a process, and so a folder, for each."""
    folder = store / f"{run}-{seed}"
    folder.mkdir(0o700, parents=True, exist_ok=True)
    return folder.resolve()


def forget(store: Path, run: int) -> None:
    for folder in store.glob(f"{run}-*"):
        folder.chmod(0o700)
        scratch.wipe(folder)
        folder.rmdir()

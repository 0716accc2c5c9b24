"""Reads a task's folder from disk."""

from collections.abc import Iterator
from pathlib import Path

from pathspec import GitIgnoreSpec

from collegium.api.scalars import check_path
from collegium.tasks.errors import TaskError
from collegium.tasks.limits import MAX_FILES, check_task_size
from collegium.tasks.text import decode

# Every file of a self-reported task reaches the model's provider, so `.env` stays out even if Git tracks it.
_NEVER = frozenset({".git", ".collegium", ".env", ".DS_Store", "__pycache__", "openevolve_output"})
# Beside task.yaml, but no part of the task: raising a budget must not change the task's digest.
MANIFESTS = "campaign.yaml"
_Ignores = tuple[tuple[Path, GitIgnoreSpec], ...]


def read_folder(path: str | Path) -> dict[str, bytes]:
    """The files under `path`, less what its .gitignore files leave out. Sizes are checked before reading."""
    root = Path(path).resolve()
    if not root.is_dir():
        raise TaskError(f"{path} is not a folder; name the folder that holds task.yaml")
    sizes: dict[str, int] = {}
    try:
        for file in _walk(root, root, ()):
            sizes[check_path(file.relative_to(root).as_posix())] = file.stat().st_size
            if len(sizes) > MAX_FILES:
                break
        check_task_size(sizes)
        return {name: (root / name).read_bytes() for name in sorted(sizes)}
    except OSError as error:
        raise TaskError(f"{error.filename}: {error.strerror}; mend it or list it in .gitignore") from None
    except ValueError as error:
        raise TaskError(f"{path}: {error}; rename the file or list it in .gitignore") from None


def _walk(root: Path, folder: Path, ignores: _Ignores) -> Iterator[Path]:
    gitignore = folder / ".gitignore"
    if gitignore.is_file():
        lines = decode(str(gitignore), gitignore.read_bytes()).splitlines()
        ignores = (*ignores, (folder, GitIgnoreSpec.from_lines(lines)))
    for entry in folder.iterdir():
        if entry.name in _NEVER or entry == root / MANIFESTS or _is_ignored(entry, ignores):
            continue
        if (entry / "pyvenv.cfg").is_file():
            continue
        if entry.is_symlink() and not (entry.is_file() and entry.resolve().is_relative_to(root)):
            raise TaskError(
                f"{entry} is a link to something other than a file of the task; "
                "copy its target in, or list it in .gitignore"
            )
        if entry.is_dir():
            yield from _walk(root, entry, ignores)
        elif entry.is_file():
            yield entry


def _is_ignored(entry: Path, ignores: _Ignores) -> bool:
    """As in Git, the nearest .gitignore that mentions the entry decides."""
    for folder, spec in reversed(ignores):
        name = entry.relative_to(folder).as_posix() + ("/" if entry.is_dir() else "")
        ignored = spec.check_file(name).include
        if ignored is not None:
            return ignored
    return False

"""Importing a task's Python files, and telling what went wrong in them."""

from __future__ import annotations

import importlib
import sys
import traceback
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_loader
from pathlib import Path
from types import ModuleType

_MAX_MESSAGE = 2000
_MAX_FRAMES = 8
_REFUSALS = (
    "Permission denied",
    "Operation not permitted",
    "Read-only file system",
    "name resolution",
    "Name or service not known",
)
_RULES = (
    "A candidate has no network and cannot install packages. It can read its own folder, $DATA and the "
    "installed packages, and write only in its own folder and $TMPDIR."
)


def load(folder: Path, entry: str) -> ModuleType:
    """Imports a file under the name by which its neighbours and pickle would find it."""
    path = folder / entry
    base = path.parent
    while base != folder and (base / "__init__.py").exists():
        base = base.parent
    sys.path[:0] = dict.fromkeys([str(base), str(folder)])
    if base != path.parent:
        parts = path.relative_to(base).with_suffix("").parts
        return importlib.import_module(".".join(parts).removesuffix(".__init__"))
    loader = SourceFileLoader(path.stem, str(path))
    spec = spec_from_loader(path.stem, loader)
    assert spec is not None
    module = sys.modules[path.stem] = module_from_spec(spec)
    loader.exec_module(module)
    return module


def summarize(error: BaseException) -> str:
    text = "".join(traceback.format_exception_only(type(error), error)).strip()
    return text if len(text) <= _MAX_MESSAGE else f"{text[:_MAX_MESSAGE]}…"


def frames_in(folder: Path, error: BaseException) -> list[traceback.FrameSummary]:
    frames = traceback.extract_tb(error.__traceback__)
    return [frame for frame in frames if frame.filename.startswith(f"{folder}/")]


def explain(folder: Path, error: BaseException) -> str:
    """The exception, then the task's own lines that led to it, with paths as an agent knows them."""
    summary = summarize(error)
    lines = [summary, "".join(traceback.format_list(frames_in(folder, error)[-_MAX_FRAMES:])).rstrip()]
    if isinstance(error, ModuleNotFoundError) or any(refusal in summary for refusal in _REFUSALS):
        lines.append(_RULES)
    return "\n".join(filter(None, lines)).replace(f"{folder}/", "")

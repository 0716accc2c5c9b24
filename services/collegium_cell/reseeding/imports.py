"""Changing a module as soon as it is imported, so that a run loads no library that it does not use."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any


def after_import(patches: dict[str, Callable[[ModuleType], None]]) -> None:
    """Calls each patch once with the module of that name: now, if it is imported already."""
    finder = _PatchingFinder(patches)
    for name in patches.keys() & sys.modules.keys():
        finder.patch(name, sys.modules[name])
    sys.meta_path.insert(0, finder)


class _PatchingFinder:
    def __init__(self, patches: dict[str, Callable[[ModuleType], None]]) -> None:
        self._pending = dict(patches)
        self._searching: set[str] = set()

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        # Another import hook may in turn ask every finder, this one included.
        if name not in self._pending or name in self._searching:
            return None
        self._searching.add(name)
        try:
            finders = [finder for finder in sys.meta_path if hasattr(finder, "find_spec")]
            spec = next(filter(None, (finder.find_spec(name, path, target) for finder in finders)), None)
        finally:
            self._searching.remove(name)
        if spec and hasattr(spec.loader, "exec_module"):
            spec.loader = _PatchingLoader(spec, self)  # type: ignore[assignment]
        return spec

    def patch(self, name: str, module: ModuleType) -> None:
        if patch := self._pending.pop(name, None):
            # A version that is built otherwise has to run all the same. It is then not reported as reseeded.
            with suppress(AttributeError, ImportError):
                patch(module)


class _PatchingLoader:
    def __init__(self, spec: ModuleSpec, finder: _PatchingFinder) -> None:
        self._spec = spec
        self._loader: Any = spec.loader
        self._finder = finder

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        self._spec.loader = module.__loader__ = self._loader
        self._loader.exec_module(module)
        self._finder.patch(self._spec.name, module)

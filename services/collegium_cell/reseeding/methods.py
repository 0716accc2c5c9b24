"""Replacing a method of a class that is written in C."""

from __future__ import annotations

import gc
from collections.abc import Callable
from typing import Any


def replace_method(owner: type, name: str, method: Callable[..., Any]) -> None:
    """A subclass would not do: it misses the instances that the library makes, and changes their pickles."""
    method.__name__ = name
    method.__doc__ = getattr(owner, name).__doc__
    try:
        setattr(owner, name, method)
    except TypeError:
        # Here, because it is slow to import and `random` does without it.
        import ctypes

        # The class refuses assignment, but the dictionary behind its read-only view does not.
        (attributes,) = gc.get_referents(vars(owner))
        attributes[name] = method
        ctypes.pythonapi.PyType_Modified(ctypes.py_object(owner))

"""Mixes a run's seed into every seed that the candidate's code sets, so that no lucky seed can be kept.

Each library is changed at the point that all its ways of seeding pass through. Its classes and public
functions stay the same objects, so type checks, pickles and names that were imported earlier go on working.

Every Python that a reseeded run starts loads this package by its path (`startup/sitecustomize.py`). So its
imports are relative, and it uses nothing else of the cell. Start with `install`, and then `mixer.py`.
"""

from __future__ import annotations

import os
from collections.abc import Mapping
from functools import partial

from . import in_children, in_jax, in_numpy, in_random, in_torch
from .imports import after_import
from .mixer import Mixer, mark_path

_VARIABLE = "COLLEGIUM_RESEED"
_LIBRARIES = (in_random, in_numpy, in_torch, in_jax)
NAMES = tuple(library.NAME for library in _LIBRARIES)


def environment(seed: int, folder: str, given: Mapping[str, str] = os.environ) -> dict[str, str]:
    """The variables with which a new Python reseeds itself. $SEED would not do: a command may set it."""
    startup = f"{__path__[0]}/startup"
    path = given.get("PYTHONPATH", "")
    if path.split(os.pathsep)[0] != startup:
        path = os.pathsep.join(filter(None, [startup, path]))
    return {_VARIABLE: f"{seed}:{folder}", "PYTHONPATH": path}


def install() -> None:
    """Reseeds this process and its forks from now on, if its environment says to."""
    if _VARIABLE not in os.environ:
        return
    seed, _, folder = os.environ[_VARIABLE].partition(":")
    mixer = Mixer(int(seed), folder)
    patches = {module: partial(library.patch, mixer) for library in _LIBRARIES for module in library.MODULES}
    after_import(
        {**patches, "subprocess": partial(in_children.patch, partial(environment, int(seed), folder))}
    )


def reached(folder: str) -> list[str]:
    """The libraries in which any process of the run in this folder had a seed mixed."""
    return [name for name in NAMES if os.path.lexists(mark_path(folder, name))]

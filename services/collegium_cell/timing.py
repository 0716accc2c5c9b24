"""What both sides of `.timed` need, to tell that a result was finished when its call returned.

Sending a whole result takes longer than many calls do. So the call's answer has only a few of its parts, at
places that the evaluator chose. The result itself follows, off the clock, and must have the same.
"""

from __future__ import annotations

import math
import sys
from typing import Any

PICKS = 6
_DEPTH = 3
_SMALL = 16


def sample(value: Any, picks: list[int], depth: int = _DEPTH) -> list[Any]:
    """Its time does not grow with the value's size. A value gives the same before and after it is sent."""
    kind = type(value)
    numpy, torch = sys.modules.get("numpy"), sys.modules.get("torch")
    if (numpy and kind is numpy.ndarray) or (torch and kind is torch.Tensor):
        return _of_array(value, picks)
    if kind in (list, tuple, dict, set, bytearray):
        size = len(value)
        if not (size and depth) or kind is set:
            return [size]
        if kind is dict:
            parts = list(value.values()) if size <= _SMALL else [value[next(reversed(value))]]
        else:
            parts = value if size <= _SMALL else [value[pick % size] for pick in picks]
        fewer = picks if size <= _SMALL else picks[:2]
        return (
            [size, *(sample(part, fewer, depth - 1) for part in parts)] if kind is not bytearray else [size]
        )
    if numpy and isinstance(value, numpy.generic):
        value = value.item()
    return [len(value)] if type(value) is bytes else [_spelt(value)]


def _of_array(array: Any, picks: list[int]) -> list[Any]:
    size = math.prod(array.shape)
    places = [pick % size for pick in picks] if size else []
    if hasattr(array, "flat"):
        return [size, *map(_spelt, array.flat[places].tolist())]
    torch = sys.modules["torch"]
    chosen = array.take(torch.tensor(places, dtype=torch.long, device=array.device))
    return [size, *map(_spelt, chosen.tolist())]


def _spelt(value: Any) -> str:
    """As text, so that NaN equals itself."""
    return (
        f"{value + 0.0:.6g}" if isinstance(value, float) else str(value) if type(value) in (int, bool) else ""
    )

"""Scores as people read them."""

import math
from collections.abc import Collection
from itertools import pairwise

FEWEST_DIGITS = 3
_MOST_DIGITS = 17


def short(value: float) -> str:
    return all_apart([value])[value]


def apart(one: float, other: float) -> tuple[str, str]:
    shown = all_apart([one, other])
    return shown[one], shown[other]


def all_apart(scores: Collection[float]) -> dict[float, str]:
    """All to the same place: the first digit of the closest two's difference, and at least three digits."""
    largest = max(map(abs, scores), default=0)
    if not largest:
        return dict.fromkeys(scores, "0")
    gap = min((high - low for low, high in pairwise(sorted(set(scores)))), default=math.inf)
    digits = FEWEST_DIGITS
    if gap < math.inf:
        digits = min(max(digits, _place(largest) - _place(gap) + 1), _MOST_DIGITS)
    if not 1e-5 <= largest < 1e12 or digits == _MOST_DIGITS:
        return {score: f"{score:.{digits}g}" for score in scores}
    decimals = max(0, digits - 1 - _place(largest))
    # A score far below the others would otherwise be shown as nothing but zeros.
    return {score: f"{score:,.{decimals}f}" if round(score, decimals) else f"{score:.2g}" for score in scores}


def _place(size: float) -> int:
    """The power of ten of its first digit. 0.3 - 0.2 is a little under 0.1, and must count as that."""
    return int(f"{size:.2e}".partition("e")[2])

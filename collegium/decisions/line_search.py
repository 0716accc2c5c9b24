"""Where to try one number next, given how the score changed with its earlier values.

A place is the logarithm of a value, so a step is a factor. Steps double while they gain. Once there is a
worse place on each side, the next is the top of the parabola through the three, so the steps shrink.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

FIRST_STEP = 0.7
GROWTH = 2.0
LONGEST_STEP = 2.5
LEAST_SHARE = 0.25
"""Between two worse places, a step goes at least this share of the way to the farther."""
REMEMBERED = 5
"""Older changes of a number were made when the other numbers were too different."""
JITTER = 0.1
"""Keeps agents that know the same from trying the same."""


@dataclass(frozen=True)
class NumberChange:
    old: float
    new: float
    gain: float


@dataclass(frozen=True)
class Step:
    length: float
    """Below zero to make the number smaller."""
    promise: float
    """About how much the score might gain."""


def next_step(here: float, changes: Sequence[NumberChange], rng: Random) -> Step:
    """`changes` has the oldest first."""
    step = _step(_heights(here, changes[-REMEMBERED:]), changes, rng)
    length = step.length * (1 + rng.gauss(0, JITTER))
    return Step(max(-LONGEST_STEP, min(length, LONGEST_STEP)), step.promise)


def _heights(here: float, changes: Sequence[NumberChange]) -> dict[float, float]:
    """By the step to each place that was tried, how much better it is than here."""
    heights = {here: 0.0}
    for change in (*reversed(changes), *changes):
        if change.old in heights:
            heights.setdefault(change.new, heights[change.old] + change.gain)
        elif change.new in heights:
            heights[change.old] = heights[change.new] - change.gain
    return {place - here: height for place, height in heights.items() if place != here}


def _step(heights: dict[float, float], changes: Sequence[NumberChange], rng: Random) -> Step:
    if not heights:
        length = abs(changes[-1].new - changes[-1].old) if changes else FIRST_STEP
        return Step(rng.choice((-length, length)), abs(changes[-1].gain) if changes else 0)
    best = max(heights, key=heights.__getitem__)
    if heights[best] > 0:
        # It gained on another line of work.
        return Step(best, heights[best])
    below = max((step for step in heights if step < 0), default=None)
    above = min((step for step in heights if step > 0), default=None)
    if below is None or above is None:
        worse = min(heights, key=abs)
        return Step(-worse * (GROWTH if changes[-1].gain >= 0 else 1), -heights[worse])

    slope_below, slope_above = heights[below] / below, heights[above] / above
    bend = (slope_above - slope_below) / (above - below)
    if not bend:
        # The score is flat here, so look farther.
        return Step(GROWTH * rng.choice((min(heights), max(heights))), 0)
    top = (bend * above - slope_above) / (2 * bend)
    length = max(top, LEAST_SHARE * max(below, above, key=abs), key=abs)
    return Step(length, -bend * length**2)

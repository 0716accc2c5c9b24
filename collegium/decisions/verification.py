"""Whether a re-run bears a result out."""

import math
from functools import lru_cache
from statistics import stdev

from collegium.api.record import Judgement

NOISE_RUNS = 2
"""How many more times the baseline is run, on other seeds, to measure its noise."""
SPREADS = 3


@lru_cache(maxsize=512)
def noise(*scores: float) -> float:
    """Every brief and result asks for it, and `stdev` works in exact fractions, which is slow."""
    return stdev(scores) if len(scores) > 1 else 0.0


def judge(claimed: float, again: float | None, baseline: float, spread: float) -> Judgement:
    """All are merits, so more is better. Partly: short of the claim, yet clearly above the baseline."""
    if again is None:
        return "Failed"
    # The difference of two runs spreads by root two times as much as one run. The rest is rounding.
    tolerance = SPREADS * math.sqrt(2) * spread + 1e-9 * abs(claimed)
    if again >= claimed - tolerance:
        return "Confirmed"
    return "Partly" if again > baseline + tolerance else "Failed"

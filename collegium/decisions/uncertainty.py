"""How far a development score could be from what other items would give."""

import math
from collections.abc import Mapping, Sequence

from collegium.decisions import statistics
from collegium.decisions.figure_references import RunFigures

LEVEL = 0.05


def with_intervals(
    scores: Mapping[str, float], values: Mapping[str, Sequence[float]], baseline: str, groups: Sequence[str]
) -> dict[str, RunFigures]:
    """By commit. A run has no intervals without `values`, one for each item."""
    whole = {
        commit: some for commit, some in values.items() if len(some) == len(groups) and _are_usable(some)
    }
    found = {commit: RunFigures(score) for commit, score in scores.items()}
    for commit in whole.keys() & found.keys() if len(set(groups)) > 1 else ():
        own, is_marked = whole[commit], set(whole[commit]) <= {0, 1}
        difference = None
        if commit != baseline and baseline in whole:
            paired = statistics.paired(own, whole[baseline], groups, LEVEL)
            difference = paired.low, paired.high
        right = round(sum(own)) if is_marked else None
        found[commit] = RunFigures(scores[commit], right, _interval(own, groups, is_marked), difference)
    return found


def _are_usable(values: Sequence[float]) -> bool:
    """Squares of larger ones overflow."""
    return all(abs(value) < 1e150 for value in values)


def _interval(values: Sequence[float], groups: Sequence[str], is_marked: bool) -> tuple[float, float]:
    from scipy.stats import binomtest, t

    count = len(set(groups))
    if is_marked and count == len(groups):
        low, high = binomtest(round(sum(values)), count).proportion_ci(1 - LEVEL, "wilson")
        return float(low), float(high)
    error = math.hypot(*statistics.item_deviations(values, groups))
    mean, margin = math.fsum(values) / len(values), float(t.isf(LEVEL / 2, count - 1)) * error
    return mean - margin, mean + margin

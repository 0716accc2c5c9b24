"""The tests behind a finding. Each takes scores for which higher is better, and gives a two-sided p-value."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist, fmean, stdev

from collegium.api.status import Method

POWER = 0.8
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Comparison:
    method: Method
    gain: float
    p_value: float
    low: float
    high: float
    detectable: float


@dataclass(frozen=True)
class Runs:
    """One solution's runs on the same items."""

    scores: Sequence[float]
    deviations: Sequence[Sequence[float]]
    """For each run, terms whose squares sum to the variance that the choice of items gives its score. They
    are in the same order for every run of every solution, which pairs them."""


def difference(candidate: float, baseline: float) -> float:
    """Zero where the two differ only as sums in another order would."""
    return 0.0 if math.isclose(candidate, baseline, rel_tol=_ROUNDING) else candidate - baseline


def paired(
    candidate: Sequence[float], baseline: Sequence[float], groups: Sequence[str], level: float
) -> Comparison:
    """Compares item by item, by McNemar's test where each item stands alone and is right or wrong."""
    totals = dict.fromkeys(groups, 0.0)
    for new, old, group in zip(candidate, baseline, groups, strict=True):
        totals[group] += difference(new, old)
    differences = list(totals.values())
    if len(totals) == len(groups) and {*candidate, *baseline} <= {0, 1}:
        return mcnemar(differences.count(1), differences.count(-1), len(groups), level)
    # Totals, not means, so that the gain that is tested is the gain in the score, where each item weighs one.
    return paired_t([total * len(totals) / len(groups) for total in differences], level)


def mcnemar(wins: int, losses: int, count: int, level: float) -> Comparison:
    """The exact test, with Bonett and Price's interval, which holds when few items differ."""
    from scipy.special import bdtr

    p_value = min(1.0, 2 * float(bdtr(min(wins, losses), wins + losses, 0.5)))
    centre = (wins - losses) / (count + 2)
    error = math.sqrt(((wins + losses + 2) / (count + 2) - centre**2) / (count + 2))
    margin = NormalDist().inv_cdf(1 - level / 2) * error
    low, high = max(-1.0, centre - margin), min(1.0, centre + margin)
    return Comparison("McNemar", (wins - losses) / count, p_value, low, high, smallest_gain(error, level))


def paired_t(differences: Sequence[float], level: float) -> Comparison:
    count = len(differences)
    gain, error = fmean(differences), stdev(differences) / math.sqrt(count)
    sizes = [float(f"{abs(value):.9g}") for value in differences if value]
    p_value = _t_p_value(gain, error, count - 1)
    if len(set(sizes)) < len(sizes):
        # Ties mean coarse scores, for which a few differences agree by chance far oftener than t allows.
        p_value = max(p_value, 2.0 ** (1 - len(sizes)))
    return _around("PairedT", gain, p_value, error, count - 1, level)


def paired_bootstrap(gain: float, resampled_gains: Sequence[float], groups: int, level: float) -> Comparison:
    """Uses the resamples' spread, not their tails, which would need millions of them for a small alpha."""
    error = stdev(resampled_gains) * math.sqrt(groups / (groups - 1))
    p_value = max(_t_p_value(gain, error, groups - 1), 2.0 ** (1 - groups))
    return _around("PairedBootstrap", gain, p_value, error, groups - 1, level)


def permutation(candidate: Sequence[float], baseline: Sequence[float], level: float) -> Comparison:
    """For reruns: exact while the arrangements are few, sampled beyond. The interval is Welch's."""
    import numpy as np
    from scipy.stats import permutation_test

    gain = difference(fmean(candidate), fmean(baseline))
    result = permutation_test(
        [np.subtract(scores, fmean(baseline)) for scores in (candidate, baseline)],
        lambda new, old, axis: new.mean(axis) - old.mean(axis),
        vectorized=True,
        n_resamples=max(20_000, math.ceil(10 / level)),
        batch=10_000,
        rng=0,
    )
    errors = [stdev(scores) / math.sqrt(len(scores)) for scores in (candidate, baseline)]
    error = math.hypot(*errors)
    shares = [(part / error) ** 2 for part in errors] if error else [0.5, 0.5]
    freedom = 1 / (shares[0] ** 2 / (len(candidate) - 1) + shares[1] ** 2 / (len(baseline) - 1))
    return _around("Permutation", gain, float(result.pvalue) if gain else 1.0, error, freedom, level)


def items_and_runs(candidate: Runs, baseline: Runs, groups: int, level: float) -> Comparison:
    """A t test whose error has the variation between items, and each solution's own between its runs.

    Each item's own noise shows in both, so it is taken out of the second, as in a two-way analysis of
    variance. The degrees of freedom are Satterthwaite's.
    """
    import numpy as np

    gain = difference(fmean(candidate.scores), fmean(baseline.scores))
    new, old = (np.array(runs.deviations) for runs in (candidate, baseline))
    between_items = float(np.square(new.mean(0) - old.mean(0)).sum())
    variance, parts = between_items, [(between_items, groups - 1)]
    for scores, deviations in ((candidate.scores, new), (baseline.scores, old)):
        count = len(scores)
        between_runs = stdev(scores) ** 2 / count
        noise = float(deviations.var(0, ddof=1).sum()) / count
        if between_runs > noise:
            variance += between_runs - noise
            parts += [(between_runs, count - 1), (noise, (count - 1) * (groups - 1))]
    freedom = 1 / sum((part / variance) ** 2 / own for part, own in parts) if variance else groups - 1
    error = math.sqrt(variance)
    return _around("ItemsAndRuns", gain, _t_p_value(gain, error, freedom), error, freedom, level)


def item_deviations(values: Sequence[float], groups: Sequence[str]) -> list[float]:
    """One for each group, in the order in which the groups first appear."""
    score, totals = fmean(values), dict.fromkeys(groups, 0.0)
    for value, group in zip(values, groups, strict=True):
        totals[group] += value - score
    scale = math.sqrt(len(totals) / (len(totals) - 1)) / len(values)
    return [scale * total for total in totals.values()]


def resample_deviations(resamples: Sequence[float], groups: int) -> list[float]:
    centre, scale = fmean(resamples), math.sqrt(groups / (groups - 1) / (len(resamples) - 1))
    return [scale * (value - centre) for value in resamples]


def holm(p_values: Sequence[float]) -> list[float]:
    adjusted, highest = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, min(1.0, (len(p_values) - rank) * p_values[index]))
        adjusted[index] = highest
    return adjusted


def smallest_gain(error: float, level: float, freedom: float = math.inf) -> float:
    """The true gain that a test with this standard error finds four times in five."""
    return (_t_quantile(1 - level / 2, freedom) + _t_quantile(POWER, freedom)) * error


def _around(
    method: Method, gain: float, p_value: float, error: float, freedom: float, level: float
) -> Comparison:
    margin = _t_quantile(1 - level / 2, freedom) * error
    return Comparison(
        method, gain, p_value, gain - margin, gain + margin, smallest_gain(error, level, freedom)
    )


def _t_quantile(probability: float, freedom: float) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(freedom, probability))


def _t_p_value(gain: float, error: float, freedom: float) -> float:
    from scipy.special import stdtr

    if not error:
        return 0.0 if gain else 1.0
    return 2 * float(stdtr(freedom, -abs(gain) / error))

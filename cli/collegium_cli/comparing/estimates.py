"""Means, differences and correlations over whole trials, each with a 95% interval."""

import math
from collections.abc import Callable, Sequence
from statistics import mean, variance

from scipy import stats

from collegium.api.base import Model
from collegium.api.record import Signal
from collegium.api.status import GAIN_HELD
from collegium_cli.comparing.outcomes import Outcome

LEVEL = 0.05


class Estimate(Model):
    value: float
    low: float
    high: float


class Arm(Model):
    name: str
    trials: int
    held: int
    """Trials that ended Confirmed or Reproduced."""
    unmeasured: int
    """Trials that failed or were inconclusive. The gains leave them out."""
    measures: dict[str, Estimate | None]
    against_first: Estimate | None
    """The difference in sealed gain. Its interval is widened for the number of arms."""


class ArmComparison(Model):
    arms: list[Arm]
    signals: dict[Signal, Estimate | None]
    """Spearman's correlation, over all trials, of each signal's early share with the sealed gain."""
    trials: list[Outcome]


def _per(amount: Callable[[Outcome], float]) -> Callable[[Outcome], float | None]:
    return lambda trial: trial.gain / amount(trial) if trial.gain is not None and amount(trial) else None


MEASURES: dict[str, Callable[[Outcome], float | None]] = {
    "gain": lambda trial: trial.gain,
    "gainPerExperiment": _per(lambda trial: trial.experiments),
    "gainPerUsd": _per(lambda trial: trial.usd),
    "gainPerHour": _per(lambda trial: trial.hours),
    "duplicates": lambda trial: trial.duplicates,
    "diversity": lambda trial: trial.diversity,
}


def compare(names: Sequence[str], outcomes: Sequence[Outcome]) -> ArmComparison:
    def values(name: str, measure: str) -> list[float]:
        return [
            value
            for trial in outcomes
            if trial.arm == name and (value := MEASURES[measure](trial)) is not None
        ]

    arms: list[Arm] = []
    for name in names:
        own, gains = [trial for trial in outcomes if trial.arm == name], values(name, "gain")
        arms.append(
            Arm(
                name=name,
                trials=len(own),
                held=sum(trial.verdict in GAIN_HELD for trial in own),
                unmeasured=len(own) - len(gains),
                measures={measure: average(values(name, measure)) for measure in MEASURES},
                against_first=difference(gains, values(names[0], "gain"), LEVEL / (len(names) - 1))
                if arms
                else None,
            )
        )
    measured = [(trial.signals, trial.gain) for trial in outcomes if trial.gain is not None]
    signals = {
        s: correlation([shown[s] for shown, _ in measured], [gain for _, gain in measured])
        for s in outcomes[0].signals
    }
    return ArmComparison(arms=arms, signals=signals, trials=list(outcomes))


def average(values: Sequence[float]) -> Estimate | None:
    """Student's interval."""
    if len(values) < 2:
        return None
    return _around(mean(values), math.sqrt(variance(values) / len(values)), len(values) - 1, LEVEL)


def difference(values: Sequence[float], reference: Sequence[float], level: float) -> Estimate | None:
    """Welch's interval."""
    if min(len(values), len(reference)) < 2:
        return None
    a, b = variance(values) / len(values), variance(reference) / len(reference)
    freedom = (a + b) ** 2 / (a**2 / (len(values) - 1) + b**2 / (len(reference) - 1)) if a**2 + b**2 else 1
    return _around(mean(values) - mean(reference), math.sqrt(a + b), freedom, level)


def correlation(first: Sequence[float], second: Sequence[float]) -> Estimate | None:
    """With Fieller, Hartley and Pearson's interval."""
    if len(first) < 5 or len(set(first)) < 2 or len(set(second)) < 2:
        return None
    rho = float(stats.spearmanr(first, second).statistic)
    centre, reach = (
        math.atanh(rho * (1 - 1e-9)),
        stats.norm.isf(LEVEL / 2) * math.sqrt(1.06 / (len(first) - 3)),
    )
    return Estimate(value=rho, low=math.tanh(centre - reach), high=math.tanh(centre + reach))


def _around(value: float, error: float, freedom: float, level: float) -> Estimate:
    reach = float(stats.t.isf(level / 2, freedom)) * error
    return Estimate(value=value, low=value - reach, high=value + reach)

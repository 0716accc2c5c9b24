"""How often a finding is false: python -m benchmarks.findings_simulated [--findings 10000]

Each finding has a baseline and three finalists that are truly as good as it, and goes through `judge`.
"""

import argparse
from collections import Counter
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.random import Generator

from collegium.api.runs import Report
from collegium.api.task import Evidence, TaskRules
from collegium.decisions.verdict import RESAMPLES, Measured, judge

ALPHA = 0.05
SOLUTIONS = 4
# Each sealed item's group, and the reports of the baseline and of each finalist.
Sealed = tuple[list[str], list[list[Report]]]


def _by_item(values: np.ndarray, groups: np.ndarray) -> Sealed:
    reports = [[Report(epoch=1, outcome="scored", score=row.mean(), values=row.tolist())] for row in values]
    return list(map(str, groups)), reports


def right_or_wrong(rng: Generator, gain: float) -> Sealed:
    ability = rng.normal(size=200) + rng.normal(size=(SOLUTIONS, 200)) + _first_gains(gain)
    return _by_item((ability > -0.7).astype(float), np.arange(200))


def grouped(rng: Generator, gain: float) -> Sealed:
    """Each solution is good at some groups and bad at others, which a test by rows would take for a gain."""
    groups = np.repeat(np.arange(30), rng.integers(1, 20, size=30))
    ability = rng.normal(size=(SOLUTIONS, 30))[:, groups] + rng.normal(size=(SOLUTIONS, len(groups))) / 2
    return _by_item((ability + _first_gains(gain) > 0).astype(float), groups)


def numbers(count: int, rng: Generator, gain: float) -> Sealed:
    values = rng.normal(size=count) + rng.lognormal(size=(SOLUTIONS, count)) / 2 + _first_gains(gain)
    return _by_item(values, np.arange(count))


def coarse(rng: Generator, gain: float) -> Sealed:
    return _by_item(np.round(rng.integers(0, 3, size=(SOLUTIONS, 8)) + _first_gains(gain)), np.arange(8))


def auc(positives: int, rng: Generator, gain: float) -> Sealed:
    count = 120
    is_positive = np.arange(count) < positives
    scores = rng.normal(size=count) / 2 + rng.normal(size=(SOLUTIONS, count))
    scores += is_positive * (1 + _first_gains(gain))
    report = auc_reports(rng, count, positives)
    return list(map(str, range(count))), [[report(row)] for row in scores]


def auc_reports(rng: Generator, count: int, positives: int) -> Callable[[np.ndarray], Report]:
    """Scores predictions for rows of which the first are positive, all on the same resamples."""
    drawn = rng.integers(count, size=(RESAMPLES, count)) + count * np.arange(RESAMPLES)[:, None]
    weights = np.bincount(drawn.ravel(), minlength=RESAMPLES * count).reshape(RESAMPLES, count).astype(float)
    up, down = weights[:, :positives], weights[:, positives:]

    def report(row: np.ndarray) -> Report:
        wins = (row[:positives, None] > row[positives:]).astype(float)
        with np.errstate(invalid="ignore"):
            areas = ((up @ wins) * down).sum(1) / (up.sum(1) * down.sum(1))
        resamples = [area if area == area else None for area in areas.tolist()]
        return Report(epoch=1, outcome="scored", score=wins.mean(), resamples=resamples)

    return report


def reruns(rng: Generator, gain: float) -> Sealed:
    scores = rng.lognormal(size=(SOLUTIONS, 5)) / 2 + _first_gains(gain)
    return [], [[Report(epoch=1, outcome="scored", score=score) for score in row] for row in scores]


def _first_gains(gain: float) -> np.ndarray:
    return gain * (np.arange(SOLUTIONS) == 1)[:, None]


KINDS: dict[str, tuple[Evidence, Callable[[Generator, float], Sealed]]] = {
    "200 right-or-wrong items": ("items", right_or_wrong),
    "right-or-wrong items in 30 unequal groups": ("items", grouped),
    "50 items with skewed numbers": ("items", partial(numbers, 50)),
    "10 seeds with skewed numbers": ("seeds", partial(numbers, 10)),
    "8 seeds that score 0, 1 or 2": ("seeds", coarse),
    "AUC on 120 rows, 40 positive": ("items", partial(auc, 40)),
    "AUC on 120 rows, 8 positive": ("items", partial(auc, 8)),
    "5 skewed reruns": ("repeats", reruns),
}


def simulate(kind: str, findings: int, gain: float = 0.0) -> Counter[str]:
    """Counts the verdicts, when the first finalist is truly better by `gain`."""
    evidence, draw = KINDS[kind]
    rules = TaskRules(description="", metric="score", evidence=evidence, editable=["a"], entry="a")
    rng = np.random.default_rng(0)
    verdicts: Counter[str] = Counter()
    for _ in range(findings):
        groups, reports = draw(rng, gain)
        baseline, *finalists = (Measured(str(index), each) for index, each in enumerate(reports))
        verdicts[judge(rules, groups, baseline, finalists, ALPHA).verdict] += 1
    return verdicts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--findings", type=int, default=10_000)
    findings = parser.parse_args().findings
    print("| Evidence | False findings | Inconclusive |\n|---|---|---|")
    worst = 0.0
    for kind in KINDS:
        verdicts = simulate(kind, findings)
        false = (verdicts["Confirmed"] + verdicts["Reproduced"]) / findings
        worst = max(worst, false)
        print(f"| {kind} | {false:.2%} | {verdicts['Inconclusive'] / findings:.2%} |", flush=True)
    if worst > ALPHA:
        raise SystemExit(f"{worst:.2%} of one kind's findings were false, which is over alpha")


if __name__ == "__main__":
    main()

"""Findings where runs vary: python -m benchmarks.findings_varying [--findings 4000]

Each has a baseline and three finalists, and goes through `judge` and `more_runs` until it stands, as in a
campaign. Beside that is what the first run of each would have said alone.
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.random import Generator

from benchmarks.findings_simulated import ALPHA, SOLUTIONS, auc_reports
from collegium.api.runs import Report
from collegium.api.status import Finding
from collegium.api.task import TaskRules
from collegium.decisions.repeating import more_runs
from collegium.decisions.verdict import Measured, judge

REPEATS = 5
RULES = TaskRules(description="", metric="score", evidence="items", editable=["a"], entry="a")
Run = Callable[[int], Report]
"""Runs the solution of that number once. The baseline is 0, and the gain is that of number 1."""


def _report(values: np.ndarray) -> Report:
    return Report(epoch=1, outcome="scored", score=values.mean(), values=values.astype(float).tolist())


def right_or_wrong(by_item: float, by_run: tuple[float, float], rng: Generator, gain: float) -> Run:
    """`by_run` is the spread of a run's skill, for the baseline and for a finalist."""
    ability = rng.normal(size=200) + rng.normal(size=(SOLUTIONS, 200)) / 2

    def run(solution: int) -> Report:
        luck = by_item * rng.normal(size=200) + by_run[solution > 0] * rng.normal()
        # The threshold is 0, so that more noise makes a solution neither better nor worse.
        return _report(ability[solution] + luck + gain * (solution == 1) > 0)

    return run


def numbers(rng: Generator, gain: float) -> Run:
    ability = rng.normal(size=50) + rng.lognormal(size=(SOLUTIONS, 50)) / 4
    return lambda solution: _report(
        ability[solution] + rng.normal(size=50) / 4 + rng.normal() / 4 + gain * (solution == 1)
    )


def timings(rng: Generator, gain: float) -> Run:
    """Three runs in ten meet a neighbour that makes them up to three times as slow. Less is better."""
    work = rng.lognormal(sigma=0.5, size=200)

    def run(solution: int) -> Report:
        load = rng.uniform(1.2, 3) if rng.random() < 0.3 else 1
        return _report(-work * load * rng.lognormal(sigma=0.2, size=200) * (1 - gain * (solution == 1)))

    return run


def auc(rng: Generator, gain: float) -> Run:
    is_positive, report = np.arange(120) < 40, auc_reports(rng, 120, 40)
    scores = rng.normal(size=120) + rng.normal(size=(SOLUTIONS, 120)) / 3

    def run(solution: int) -> Report:
        skill = 1 + gain * (solution == 1) + rng.normal() / 4
        return report(scores[solution] + rng.normal(size=120) / 3 + is_positive * skill)

    return run


@dataclass(frozen=True)
class Kind:
    draw: Callable[[Generator, float], Run]
    items: int
    gain: float
    calls_a_model: bool = False


KINDS = {
    "Right or wrong, steady": Kind(partial(right_or_wrong, 0, (0, 0)), 200, 0.4),
    "Right or wrong, noisy training": Kind(partial(right_or_wrong, 0.3, (0.25, 0.25)), 200, 0.8),
    "The same, but the baseline is steady": Kind(partial(right_or_wrong, 0, (0, 0.25)), 200, 0.7),
    "The same, but the finalists are steady": Kind(partial(right_or_wrong, 0, (0.25, 0)), 200, 0.7),
    "50 skewed numbers, noisy training": Kind(numbers, 50, 0.8),
    "AUC on 120 rows, noisy training": Kind(auc, 120, 0.9),
    "Timings beside a busy neighbour": Kind(timings, 200, 0.7),
    "A sampled model": Kind(partial(right_or_wrong, 0.7, (0, 0)), 200, 0.6, True),
    "A sampled model, runs vary a little": Kind(partial(right_or_wrong, 0.7, (0.1, 0.1)), 200, 0.7, True),
    "A sampled model, runs vary much": Kind(partial(right_or_wrong, 0.7, (0.3, 0.3)), 200, 1.0, True),
}


@dataclass(frozen=True)
class Rates:
    at_first: float
    """The share that would have been Confirmed on one run each."""
    confirmed: float
    runs: float


def conclude(kind: Kind, run: Run) -> tuple[Finding, Finding, int]:
    """The first finding, the last, and how many runs that took."""
    groups = list(map(str, range(kind.items)))
    baseline, *finalists = everyone = [Measured(str(number), [run(number)]) for number in range(SOLUTIONS)]
    findings = []
    while True:
        findings.append(judge(RULES, groups, baseline, finalists, ALPHA, calls_a_model=kind.calls_a_model))
        more = more_runs(
            RULES, findings[-1], baseline, finalists, REPEATS, kind.calls_a_model, lambda _: True
        )
        if not more:
            return findings[0], findings[-1], sum(len(one.reports) for one in everyone)
        for commit, count in more.items():
            everyone[int(commit)].reports.extend(run(int(commit)) for _ in range(count))


def simulate(name: str, findings: int, planted: bool = False) -> Rates:
    kind, rng = KINDS[name], np.random.default_rng(0)
    ends = [conclude(kind, kind.draw(rng, kind.gain * planted)) for _ in range(findings)]
    counts = [(first.verdict == "Confirmed", last.verdict == "Confirmed", runs) for first, last, runs in ends]
    return Rates(*np.mean(counts, axis=0).tolist())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--findings", type=int, default=4000, help="with no gain; a quarter as many have one")
    findings = parser.parse_args().findings
    print(
        "| Evidence | False, on one run each | False | Power, on one run each | Power | Runs | With a gain |"
    )
    print("|---|---|---|---|---|---|---|")
    worst = 0.0
    for name in KINDS:
        null, planted = simulate(name, findings), simulate(name, findings // 4, planted=True)
        worst = max(worst, null.confirmed)
        rates = (
            f"{null.at_first:.1%} | {null.confirmed:.1%} | {planted.at_first:.0%} | {planted.confirmed:.0%}"
        )
        print(f"| {name} | {rates} | {null.runs:.1f} | {planted.runs:.1f} |", flush=True)
    if worst > ALPHA:
        raise SystemExit(f"{worst:.2%} of one kind's findings were false, which is over alpha")


if __name__ == "__main__":
    main()

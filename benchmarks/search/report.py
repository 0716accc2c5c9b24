"""Tables and a plot of the true scores, with 95% intervals over seeds."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from scipy import stats

from benchmarks.search import tasks

Results = Mapping[str, Mapping[str, np.ndarray]]
"""By task and then by arm, the curves."""
_WORSE, _BETTER = " ▼", " **▲**"


def margin(values: np.ndarray) -> np.ndarray:
    """Half the width of the interval of the mean over the first axis."""
    return np.asarray(stats.t.ppf(0.975, len(values) - 1) * stats.sem(values))


def estimate(values: np.ndarray) -> str:
    return f"{values.mean():.3f} ±{margin(values):.3f}"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def scores(results: Results, arms: Sequence[str], experiments: int) -> str:
    """The first arm is compared with each of the others, seed by seed."""
    rows = []
    for task, curves in results.items():
        own, *others = (curves[arm][:, experiments] for arm in arms)
        cells = [estimate(other) + _mark(own - other) for other in others]
        rows.append([_title(task), estimate(own), *cells])
    return table(["Task", *arms], rows)


def tally(results: Results, arm: str, rivals: Sequence[str], budgets: Sequence[int]) -> str:
    """On how many tasks the arm is clearly ahead, level and clearly behind."""

    def counts(rival: str, names: Iterable[str], budget: int) -> str:
        marks = [_mark(results[task][arm][:, budget] - results[task][rival][:, budget]) for task in names]
        return " – ".join(str(marks.count(mark)) for mark in (_WORSE, "", _BETTER))

    groups = {"All tasks": list(results), "Held out": tasks.HELD_OUT}
    columns = list(product(groups, budgets))
    rows = [[rival, *(counts(rival, groups[group], budget) for group, budget in columns)] for rival in rivals]
    return table([f"{arm} against", *(f"{group}, {budget}" for group, budget in columns)], rows)


def speeds(results: Results, arm: str, rivals: Sequence[str], budgets: Sequence[int]) -> str:
    """When the arm's mean curve first reaches the score with which the best rival ends."""
    rows = []
    for task, curves in results.items():
        cells = [_title(task)]
        for budget in budgets:
            ends = {rival: curves[rival][:, budget].mean() for rival in rivals}
            best = max(ends, key=ends.__getitem__)
            (reached,) = np.nonzero(curves[arm].mean(axis=0) >= ends[best])
            cells += [best, str(reached[0]) if len(reached) else f"over {curves[arm].shape[1] - 1:,}"]
        rows.append(cells)
    header = [title for budget in budgets for title in (f"Best rival at {budget}", f"{arm} is there after")]
    return table(["Task", *header], rows)


def plot(results: Results, arms: Sequence[str], path: Path) -> None:
    figure = Figure(figsize=(11, 14), layout="constrained")
    for axes, (task, curves) in zip(figure.subplots(len(tasks.KINDS), 3).flat, results.items(), strict=True):
        for arm in arms:
            mean, spread = curves[arm].mean(axis=0), margin(curves[arm])
            (line,) = axes.plot(mean, label=arm, linewidth=2.2 if arm == arms[0] else 1.1)
            axes.fill_between(
                range(len(mean)), mean - spread, mean + spread, color=line.get_color(), alpha=0.1
            )
        axes.set_title(_title(task), fontsize=10)
        axes.set_ylim(bottom=min(curves[arm][:, 30].mean() for arm in arms))
    figure.legend(
        *axes.get_legend_handles_labels(), loc="outside upper center", ncols=len(arms), frameon=False
    )
    figure.supxlabel("Experiments")
    figure.supylabel("True score of the best program")
    figure.savefig(path, dpi=90)


def _mark(differences: np.ndarray) -> str:
    if abs(differences.mean()) <= margin(differences):
        return ""
    return _WORSE if differences.mean() > 0 else _BETTER


def _title(task: str) -> str:
    use = "held out" if task in tasks.HELD_OUT else "tuning" if task in tasks.TUNING else "validation"
    return f"{task} ({tasks.KIND_OF[task]}, {use})"

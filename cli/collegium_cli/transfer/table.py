"""The gains of a transfer, with their intervals."""

from collections.abc import Sequence

from collegium.api.base import Model
from collegium.api.status import Interval, Method
from collegium.decisions import statistics
from collegium.decisions.statistics import Comparison
from collegium_cli.output import columns
from collegium_cli.transfer.trials import Side, TransferTrial

ALPHA = 0.05


class Row(Model):
    task: str
    model: str | None
    items: int
    baseline: Side
    solution: Side
    gain: float | None
    """Above zero is better. None if either side was not scored."""
    method: Method | None
    interval: Interval | None
    p_value: float | None


def rows(trials: Sequence[TransferTrial]) -> list[Row]:
    """Corrected for the number of rows, since a reader will pick out the best one."""
    comparisons = [_compare(trial, ALPHA / len(trials)) for trial in trials]
    p_values = statistics.holm([each.p_value if each else 1.0 for each in comparisons])
    return [
        Row(
            task=trial.task.name,
            model=trial.model,
            items=len(trial.task.groups),
            baseline=trial.baseline,
            solution=trial.solution,
            gain=_gain(trial),
            method=comparison.method if comparison else None,
            interval=Interval(low=comparison.low, high=comparison.high) if comparison else None,
            p_value=p_value if comparison else None,
        )
        for trial, comparison, p_value in zip(trials, comparisons, p_values, strict=True)
    ]


def render(table: Sequence[Row]) -> str:
    header = [
        "TASK",
        "MODEL",
        "ITEMS",
        "BASELINE",
        "SOLUTION",
        "GAIN",
        f"{1 - ALPHA:.0%} INTERVAL",
        "P",
        "USD",
    ]
    failures = [
        f"{row.task}, {role}{f' with {row.model}' if row.model else ''}: {side.detail}"
        for row in table
        for role, side in (("baseline", row.baseline), ("solution", row.solution))
        if side.outcome != "scored"
    ]
    return "\n\n".join([columns([header, *map(_cells, table)]), *failures])


def _cells(row: Row) -> list[object]:
    return [
        row.task,
        row.model or "-",
        row.items or "-",
        *(
            side.outcome if side.score is None else f"{side.score:.4g}"
            for side in (row.baseline, row.solution)
        ),
        "-" if row.gain is None else f"{row.gain:+.3g}",
        f"{row.interval.low:+.3g} to {row.interval.high:+.3g}" if row.interval else "-",
        "-" if row.p_value is None else f"{row.p_value:.2g}",
        f"{row.baseline.usd + row.solution.usd:.4f}",
    ]


def _ordered(trial: TransferTrial) -> tuple[Side, Side]:
    """The side that has to be higher for a gain, and then the other."""
    is_maximized = trial.task.rules.direction == "maximize"
    return (trial.solution, trial.baseline) if is_maximized else (trial.baseline, trial.solution)


def _gain(trial: TransferTrial) -> float | None:
    higher, lower = _ordered(trial)
    return None if higher.score is None or lower.score is None else higher.score - lower.score


def _compare(trial: TransferTrial, level: float) -> Comparison | None:
    """None without a score for each item, as with an `aggregate`."""
    (higher, lower), groups = _ordered(trial), trial.task.groups
    if len(set(groups)) < 2 or not len(higher.values) == len(lower.values) == len(groups):
        return None
    return statistics.paired(higher.values, lower.values, groups, level)

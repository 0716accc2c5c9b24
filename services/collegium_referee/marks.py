"""What each item earned, and what a report says of them all."""

from __future__ import annotations

import math
from collections import Counter
from typing import Any, NamedTuple

from collegium_referee.faults import fit

_MAX_METRICS = 64
_MAX_NAME = 200
_MAX_REMARK = 4000


class Mark(NamedTuple):
    value: Any
    numbers: dict[str, float]
    feedback: str
    failure: str | None = None
    """What the candidate did, if the value is the task's failScore."""
    averaged: tuple[str, ...] = ()
    """The numbers whose mean the value is, if the evaluator gave no score of its own."""


def mean(values: list[float]) -> float:
    try:
        return math.fsum(values) / len(values)
    except OverflowError:
        return math.fsum(value / len(values) for value in values)


def summarize(marks: list[Mark], overall: Mark | None = None) -> dict[str, Any]:
    """A report's metrics, feedback and detail. `overall` is what the evaluator's aggregate() returned."""
    columns: dict[str, list[float]] = {}
    for mark in marks:
        for name, value in mark.numbers.items():
            columns.setdefault(name, []).append(value)
    columns.update({name: [value] for name, value in (overall.numbers if overall else {}).items()})
    finite = [(name, column) for name, column in columns.items() if all(map(math.isfinite, column))]
    remarks = Counter(mark.feedback for mark in ([overall] if overall else []) + marks if mark.feedback)
    if len(remarks) > 1:
        remarks = Counter({fit(text, _MAX_REMARK): count for text, count in remarks.items()})
    failures = [mark.failure for mark in marks if mark.failure]
    failed = f"the candidate failed on {len(failures)} of {len(marks)} items, which got the task's failScore"
    return {
        "metrics": {fit(name, _MAX_NAME): mean(column) for name, column in finite[:_MAX_METRICS]},
        "feedback": fit("\n".join(text if n == 1 else f"{text} ({n} items)" for text, n in remarks.items())),
        "detail": fit(f"{failed}. The first time, {failures[0]}") if failures else "",
    }

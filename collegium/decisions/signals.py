"""Dense signals: what a run showed that none before it had. They steer a search, and never judge it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from hashlib import sha256

from collegium.api.record import Contribution, Signal
from collegium.api.runs import Report

SURPRISE = 0.1
"""A score surprises when it misses the prediction by this share of the prediction, and by twice the noise."""


@dataclass(frozen=True)
class Known:
    """Per-item values are signed so that more is better."""

    baseline: Sequence[float]
    frontier: Sequence[float]
    """Each item's best so far."""
    is_first: Callable[[str], bool]
    """Whether a mark has not been asked about before."""
    noise: float


def behaviour(report: Report) -> str:
    """Equal for runs that came out the same on every item."""
    return _mark(report.values or report.score)


def signals(
    report: Report, values: Sequence[float], parent: Contribution, predicted: float | None, known: Known
) -> list[Signal]:
    if report.outcome == "error":
        return []
    error = _error(report.outcome, report.detail)
    inherited = _error(parent.outcome, parent.detail)
    pattern = [(new > old) - (new < old) for new, old in zip(values, known.baseline, strict=False)]
    shown: dict[Signal, bool] = {
        "newItems": any(new > best for new, best in zip(values, known.frontier, strict=False)),
        "newPattern": any(pattern) and known.is_first(f"pattern {_mark(pattern)}"),
        "newError": error is not None and known.is_first(f"error {error}"),
        "pastError": inherited not in (None, error) and known.is_first(f"past {inherited}"),
        "surprise": error is None and _surprises(report.score, predicted, known.noise),
    }
    return [signal for signal, holds in shown.items() if holds]


def _surprises(score: float | None, predicted: float | None, noise: float) -> bool:
    if score is None or predicted is None:
        return False
    return abs(score - predicted) > max(SURPRISE * abs(predicted), 2 * noise)


def _error(outcome: str | None, detail: str) -> str | None:
    """Two errors are one if their first lines differ only in numbers."""
    if outcome in (None, "scored", "error"):
        return None
    return _mark((outcome, re.sub(r"[-\d.]+", "#", detail.partition("\n")[0])))


def _mark(value: object) -> str:
    return sha256(repr(value).encode()).hexdigest()[:12]

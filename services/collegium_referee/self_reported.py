"""Scoring a run of a command or an OpenEvolve folder, which runs wholly in the cell and states its score."""

from __future__ import annotations

import math
import re
from contextlib import suppress
from typing import Any

from collegium_cell import wire
from collegium_referee.candidate import ActiveRun, Candidate
from collegium_referee.cell import CellClient
from collegium_referee.early_stop import ItemEarlyStop
from collegium_referee.faults import RunFailed, fit
from collegium_referee.marks import Mark, mean, summarize


def score(cell: CellClient, run: ActiveRun, seeds: list[int]) -> dict[str, Any]:
    marks: list[Mark] = []
    early_stop = ItemEarlyStop(run.rules, run.lease.best_values)
    for seed in seeds or [run.lease.seed]:
        with Candidate(cell, run, seed) as candidate:
            candidate.watch()
        try:
            marks.append(
                _from_command(candidate, run) if run.rules["shape"] == "command" else _evolved(candidate, run)
            )
        except RunFailed as failure:
            if failure.outcome != "crashed" or failure.mishap or run.rules.get("failScore") is None:
                raise
            marks.append(Mark(run.rules["failScore"], {}, "", failure.detail))
        early_stop.add(len(marks) - 1, marks[-1].value)
    values = [mark.value for mark in marks]
    averaged = [fit(name, 200) for name in marks[0].averaged[:64]]
    return {
        **summarize(marks),
        "score": mean(values),
        "values": values if seeds else None,
        "averaged": averaged,
    }


def _from_command(candidate: Candidate, run: ActiveRun) -> Mark:
    assert candidate.ending
    text = run.output.take_match()
    if candidate.ending.status != 0:
        raise candidate.death()
    if text is None:
        mend = "print the score, or correct the pattern `score` in task.yaml"
        raise RunFailed("invalid", f"the command printed nothing that matches {run.rules['score']}; {mend}")
    try:
        value = float(text)
    except ValueError:
        raise RunFailed(
            "invalid", f"the command printed the score {text[:100]!r}, which is no number"
        ) from None
    return Mark(_finite(value), _printed_numbers(run), "")


def _printed_numbers(run: ActiveRun) -> dict[str, float]:
    """Those that the task constrains, from the last `name: value` or `name=value` of each."""
    numbers = {}
    for name in run.rules.get("constraints", {}):
        pattern = rf"""(?<!\w){re.escape(name)}["']?\s*[:=]\s*([-+]?[\d.]+(?:[eE][-+]?\d+)?)"""
        with suppress(ValueError, IndexError):
            numbers[name] = float(re.findall(pattern, run.output.text())[-1])
    return numbers


def _evolved(candidate: Candidate, run: ActiveRun) -> Mark:
    if not candidate.self_report:
        raise candidate.death()
    try:
        result = wire.parse(candidate.self_report)
        for outcome in ("crashed", "invalid"):
            if outcome in result:
                culprit = "the candidate" if outcome == "crashed" else "the evaluator"
                raise RunFailed(outcome, f"{culprit} failed: {result[outcome]}")
        numbers = {name: float(value) for name, value in result["numbers"].items()}
        notes, flags = str(result["notes"]), set(result["flags"])
    except (wire.Malformed, LookupError, TypeError, ValueError, AttributeError, OverflowError):
        raise RunFailed(
            "crashed", "the candidate wrote on the referee's connection; leave it alone"
        ) from None
    if "combined_score" in numbers:
        return Mark(_finite(numbers.pop("combined_score")), numbers, notes)
    # OpenEvolve's own fallback. It leaves the axes of its grid out, unless there is nothing else.
    names = [name for name, value in numbers.items() if name not in flags and not math.isnan(value)]
    names = [name for name in names if name not in run.rules.get("features", ())] or names
    if not names:
        raise RunFailed("invalid", f"the evaluator returned no combined_score and no other number. {notes}")
    return Mark(mean([_finite(numbers[name]) for name in names]), numbers, notes, averaged=tuple(names))


def _finite(value: float) -> float:
    if not math.isfinite(value):
        raise RunFailed("invalid", f"the score is {value}, and has to be a finite number")
    return value

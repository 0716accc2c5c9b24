"""Calling the user's evaluate() and aggregate(), and making a score of what they return."""

from __future__ import annotations

import math
import random
import time
import traceback
import warnings
from collections.abc import Iterator
from copy import deepcopy
from decimal import Decimal
from numbers import Real
from pathlib import Path
from types import ModuleType
from typing import Any

from collegium_cell import solution
from collegium_referee.early_stop import ItemEarlyStop
from collegium_referee.evaluation.proxy import CandidateProxy
from collegium_referee.faults import CandidateError, RunFailed
from collegium_referee.marks import Mark, mean, summarize

_FEWEST_RESAMPLES = 8


class Scoring:
    def __init__(
        self, folder: Path, module: ModuleType, rules: dict[str, Any], items: list[dict[str, Any]]
    ) -> None:
        self.rules = rules
        self.aggregates = bool(items) and hasattr(module, "aggregate")
        self._folder = folder
        self._module = module
        self._rows = [item["row"] for item in items]
        # evaluate() may take the label out of its row, and aggregate() still needs it.
        self._intact_rows = deepcopy(self._rows) if self.aggregates else []
        groups: dict[str, list[int]] = {}
        for index, item in enumerate(items):
            groups.setdefault(item["group"], []).append(index)
        self._groups = list(groups.values())
        self._values: list[Any] = []

    def score(self, candidate: CandidateProxy, best: list[float] | None) -> dict[str, Any]:
        """`best` are the values of the run that this one must keep pace with."""
        marks = self._mark_all(candidate, ItemEarlyStop(self.rules, best))
        self._values = [mark.value for mark in marks]
        if self.aggregates:
            try:
                overall = _mark(self._module.aggregate(list(self._values), list(self._intact_rows)))
            except RunFailed:
                raise
            except Exception as error:
                raise blame(self._folder, error, "the evaluator's aggregate() failed") from None
            return {**summarize(marks, overall), "score": _finite(overall)}
        values = [_finite(mark) for mark in marks]
        return {**summarize(marks), "score": mean(values), "values": values if self._rows else None}

    def resample(self, count: int, seed: int, seconds: float | None) -> list[float | None]:
        """The aggregate over groups drawn with replacement. One seed draws the same groups for every run."""
        draw = random.Random(seed)
        warnings.simplefilter("ignore")
        results: list[float | None] = []
        deadline = time.monotonic() + (seconds or math.inf)
        while len(results) < count and (len(results) < _FEWEST_RESAMPLES or time.monotonic() < deadline):
            chosen = [index for group in draw.choices(self._groups, k=len(self._groups)) for index in group]
            values, rows = [self._values[i] for i in chosen], [self._intact_rows[i] for i in chosen]
            try:
                results.append(_finite(_mark(self._module.aggregate(values, rows))))
            except Exception:
                # Such as an AUC of one class alone.
                results.append(None)
        return results

    def _mark_all(self, candidate: CandidateProxy, early_stop: ItemEarlyStop) -> list[Mark]:
        if not self._rows:
            return self._evaluate(candidate, None)
        if self.rules["batch"]:
            return self._evaluate(candidate, list(self._rows), count=len(self._rows))
        marks: dict[int, Mark] = {}
        for place, (mark,) in self._as_they_come(candidate):
            marks[place] = mark
            if (value := _number(mark.value)) is not None:
                early_stop.add(place, value)
        return [marks[place] for place in range(len(self._rows))]

    def _as_they_come(self, candidate: CandidateProxy) -> Iterator[tuple[int, list[Mark]]]:
        if self.rules["concurrency"] == 1:
            return enumerate(self._evaluate(candidate, row) for row in self._rows)
        # Here, because it brings in logging, whose hooks slow every fork.
        from concurrent.futures import ThreadPoolExecutor, as_completed

        # Never shut down: after a failure the other items are not waited for, and the process is killed.
        pool = ThreadPoolExecutor(self.rules["concurrency"])
        places = {pool.submit(self._evaluate, candidate, row): place for place, row in enumerate(self._rows)}
        return ((places[future], future.result()) for future in as_completed(places))

    def _evaluate(self, candidate: CandidateProxy, item: Any, count: int | None = None) -> list[Mark]:
        try:
            result = self._module.evaluate(candidate, item)
        except CandidateError as error:
            if self.rules.get("failScore") is None:
                raise RunFailed("crashed", str(error)) from None
            return [Mark(self.rules["failScore"], {}, "", str(error))] * (count or 1)
        except Exception as error:
            raise blame(self._folder, error, "the evaluator failed on what the candidate returned") from None
        if count is None:
            return [_mark(result)]
        results = result.tolist() if hasattr(result, "tolist") else result
        if not isinstance(results, (list, tuple)) or len(results) != count:
            got = f"{len(results)} values" if isinstance(results, (list, tuple)) else _kind(results)
            raise RunFailed(
                "invalid", f"evaluate() returned {got} for a batch of {count} items; return one each"
            )
        return [_mark(result) for result in results]


def blame(folder: Path, error: Exception, what: str) -> RunFailed:
    """Agents read this, so it has the evaluator's line number and none of its source. The log has all."""
    traceback.print_exception(type(error), error, error.__traceback__)
    places = [(frame.filename, frame.lineno) for frame in solution.frames_in(folder, error)]
    summary = solution.summarize(error)
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno))
        summary = f"SyntaxError: {error.msg}"
    where = f" ({Path(places[-1][0]).name}, line {places[-1][1]})" if places else ""
    return RunFailed("invalid", f"{what}{where}: {summary}")


def _mark(result: Any) -> Mark:
    if not isinstance(result, dict):
        return Mark(result, {}, "")
    if "score" not in result:
        raise RunFailed("invalid", "the evaluator returned a dict without `score`; add it")
    numbers = {
        str(name): _number(value) for name, value in result.items() if name not in ("score", "feedback")
    }
    kept = {name: value for name, value in numbers.items() if value is not None}
    return Mark(result["score"], kept, str(result.get("feedback") or ""))


def _number(value: Any) -> float | None:
    """Takes NumPy's and PyTorch's scalars too, and not a text that spells a number."""
    if getattr(value, "shape", None) == () and hasattr(value, "item"):
        value = value.item()
    try:
        return float(value) if isinstance(value, (Real, Decimal)) else None
    except OverflowError:
        return math.inf


def _finite(mark: Mark) -> float:
    number = _number(mark.value)
    if number is not None and math.isfinite(number):
        return number
    score = _kind(mark.value) if number is None else str(number)
    remark = f". The evaluator says: {mark.feedback}" if mark.feedback else ""
    raise RunFailed("invalid", f"the score is {score}, and has to be a finite number{remark}")


def _kind(value: Any) -> str:
    return "None" if value is None else f"a {type(value).__name__}"

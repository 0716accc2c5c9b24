"""Runs in the cell. Each complaint goes to the model that wrote the draft."""

import json
import math
import sys
from contextlib import suppress
from importlib import import_module
from statistics import mean
from typing import Any

LEAST_ITEMS, MOST_ITEMS, TRIED_ITEMS = 40, 5000, 10


class Candidate:
    """Like the real proxy, it lets only plain values cross."""

    def __init__(self, module: Any) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Any:
        def call(*arguments: Any, **named: Any) -> Any:
            _check_plain([arguments, named])
            return _check_plain(getattr(self._module, name)(*arguments, **named))

        return call


class UnusableReply:
    def __getattr__(self, name: str) -> Any:
        return lambda *arguments, **named: None


def try_draft() -> tuple[float, list[Any]]:
    sys.path.insert(0, "draft")
    items = json.loads(json.dumps(list(import_module("make_items").make_items()), allow_nan=False))
    distinct = list({json.dumps(item, sort_keys=True): item for item in items}.values())
    if not all(isinstance(item, dict) for item in items) or not LEAST_ITEMS <= len(distinct) <= MOST_ITEMS:
        raise ValueError(f"make_items() must give from {LEAST_ITEMS} to {MOST_ITEMS} different dicts")
    evaluator, tried = import_module("evaluator"), distinct[:: len(distinct) // TRIED_ITEMS][:TRIED_ITEMS]
    baseline = Candidate(import_module("solution"))
    scores = [_score(evaluator.evaluate(baseline, item)) for item in tried]
    unusable = None
    with suppress(Exception):
        unusable = [_score(evaluator.evaluate(UnusableReply(), item)) for item in tried]
    if unusable == scores:
        raise ValueError("a solution that returns None scores the same as the baseline on every item")
    return mean(scores), distinct


def _score(value: Any) -> float:
    score = float(value["score"] if isinstance(value, dict) else value)
    if not math.isfinite(score):
        raise ValueError("evaluate() must return a finite number")
    return score


def _check_plain(value: Any) -> Any:
    if isinstance(value, dict):
        _check_plain(list(value.items()))
    elif isinstance(value, (list, tuple, set)):
        for part in value:
            _check_plain(part)
    elif not (
        value is None or isinstance(value, (int, float, complex, str, bytes)) or hasattr(value, "dtype")
    ):
        raise TypeError(f"a {type(value).__name__} cannot cross between the evaluator and the solution")
    return value

"""Finds the columns of a table that give its target away."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise
from statistics import fmean, pvariance
from typing import Any

from collegium.tasks.identity import is_named_as_id, normal

_MOST_ROWS = 2000
_NEARLY_ALL_CLASSES, _NEARLY_ALL_NUMBERS = 0.85, 0.95
"""The first is about 96 right in 100. An honest measurement often tells a quantity better than a class."""
_SOME, _SURE = 0.05, 4
"""An id tells if it explains this share of the target, by so many standard errors."""
_FEWEST_CHANGES = 8
Rows = Sequence[Mapping[str, Any]]
_SortKey = tuple[bool, float, int, str]


def telling_ids(
    rows: Rows, distinct: Rows, columns: Sequence[str], target: str, is_number: bool
) -> list[str]:
    """Ids and row numbers that predict the target, as they do when a file was sorted by it.

    `rows` are in the file's order. `distinct` has one row of each group, in an order that means nothing.
    """
    ids = [name for name in columns if _is_an_id(name, rows)]
    least = max(_SOME, _SURE / math.sqrt(min(len(distinct), _MOST_ROWS)))
    return [name for name, share in _explained(distinct, ids, target, is_number).items() if share > least]


def giveaways(distinct: Rows, columns: Sequence[str], target: str, is_number: bool) -> list[str]:
    """The columns that each predict nearly all of the target."""
    shares = _explained(distinct, columns, target, is_number)
    least = _NEARLY_ALL_NUMBERS if is_number else _NEARLY_ALL_CLASSES
    return [name for name in columns if shares[name] >= least]


def _explained(rows: Rows, columns: Sequence[str], target: str, is_number: bool) -> dict[str, float]:
    """How much more alike neighbours' targets are once the rows are sorted by a column: 0 by chance, and 1
    if it tells all. That needs no model, and finds any relation, of numbers or of categories."""
    rows = rows[:_MOST_ROWS]
    targets = [_sort_key(normal(row.get(target))) for row in rows]
    # Ranks, so that one outlier does not decide it.
    rank = {value: place for place, value in enumerate(sorted(targets))}
    ranks, shares = [rank[value] for value in targets], {}
    for name in columns:
        keys = [_sort_key(normal(row.get(name))) for row in rows]
        ordered = sorted(zip(keys, ranks, strict=True), key=lambda pair: pair[0])
        shares[name] = _of_numbers([rank for _, rank in ordered]) if is_number else _of_classes(ordered)
    return shares


def _of_numbers(ranks: list[int]) -> float:
    by_chance = 2 * pvariance(ranks) if len(ranks) > _FEWEST_CHANGES else 0
    return 1 - fmean((a - b) ** 2 for a, b in pairwise(ranks)) / by_chance if by_chance else 0.0


def _of_classes(ordered: list[tuple[_SortKey, int]]) -> float:
    counts = Counter(label for _, label in ordered)
    unavoidable = len(counts) - 1
    by_chance = len(ordered) - sum(count**2 for count in counts.values()) / len(ordered) - unavoidable
    if by_chance < _FEWEST_CHANGES:
        return 0.0
    changes = [key == next_key for (key, label), (next_key, other) in pairwise(ordered) if label != other]
    has_categories = len({key for key, _ in ordered}) * _FEWEST_CHANGES <= len(ordered)
    # The class may change from one category to the next, however well they tell it.
    return 1 - (sum(changes) if has_categories else len(changes) - unavoidable) / by_chance


def _is_an_id(name: str, rows: Rows) -> bool:
    """By its name, or because it counts the rows. A measurement that differs in each row is none."""
    if any(isinstance(normal(row[name]), float) for row in rows):
        return False
    values = [normal(row[name]) for row in rows]
    distinct = len(set(map(str, values)))
    if distinct < len(values) / 4:
        return False
    if is_named_as_id(name):
        return True
    if distinct < len(values):
        return False
    if all(isinstance(value, int) for value in values):
        return int(max(values) - min(values)) < 1.25 * len(values)
    # Codes such as P0001, which the file has in order.
    are_codes = all(isinstance(value, str) and " " not in value and value[0].isalpha() for value in values)
    return are_codes and values == sorted(values, key=_sort_key)


def _sort_key(value: Any) -> _SortKey:
    """The shorter text first, so that P9 comes before P10."""
    if isinstance(value, int | float):
        return True, value, 0, ""
    return False, 0, len(str(value)), str(value)

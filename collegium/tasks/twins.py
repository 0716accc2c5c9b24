"""Finds one record that was entered twice under two ids."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from collegium.tasks.identity import Content, columns_of, identifiers, key_of

_CHANCE = 0.5
"""How many rows of a table may be taken for twins by chance."""
_LARGEST_FAMILY = 0.02
"""As a share of the rows. Keeping more than that together would leave too few groups to test on."""
_SMALL_FAMILY = 10
_RICH_TEXT, _RICH_NUMBER = 30, 8
"""Values of so many characters do not agree by chance."""


@dataclass(frozen=True)
class Twins:
    families: list[list[int]]
    """The places of rows that are equal but for `columns`."""
    columns: list[str]


def find_twins(rows: Sequence[Content]) -> Twins:
    """`rows` are distinct. In a table of a few coarse columns, equal rows are chance, and are no twins."""
    ids = identifiers(rows)
    described = [name for name in columns_of(rows) if name not in ids]
    if not ids or not described:
        return Twins([], ids)
    keys = [key_of(row, described) for row in rows]
    places = defaultdict(list)
    for place, key in enumerate(keys):
        places[key].append(place)
    largest = max(_SMALL_FAMILY, _LARGEST_FAMILY * len(rows))
    families = [family for family in places.values() if 1 < len(family) <= largest]
    if not families:
        return Twins([], ids)
    counts = [Counter(column) for column in zip(*keys, strict=True)]
    chances = [_chance_of_an_equal(key, counts, len(rows)) for key in keys]
    if sum(map(len, families)) < max(_SMALL_FAMILY, 2 * sum(chances)):
        # On the whole chance explains the equal rows, so only the unlikely ones count.
        families = [family for family in families if chances[family[0]] * len(rows) < _CHANCE]
    return Twins(families, ids)


def _chance_of_an_equal(key: tuple[Any, ...], counts: list[Counter[Any]], rows: int) -> float:
    """That some other row has all these values, if the columns had nothing to do with one another."""
    if any(
        _is_rich(value) and count[value] <= _SMALL_FAMILY for value, count in zip(key, counts, strict=True)
    ):
        return 0.0
    each = math.prod((count[value] - 1) / (rows - 1) for value, count in zip(key, counts, strict=True))
    return 1 - (1 - each) ** (rows - 1)


def _is_rich(value: Any) -> bool:
    if isinstance(value, float):
        return len(repr(value)) >= _RICH_NUMBER
    return isinstance(value, str) and len(value) >= _RICH_TEXT

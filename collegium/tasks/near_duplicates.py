"""Counts the rows that have a near copy among others, such as a reworded question or a rounded record."""

import math
import re
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from collegium.tasks.identity import Content, columns_of, contents, identifiers

MOST_TRIED, MOST_COMPARED = 300, 20_000
_MOST_CELLS = 400_000
_MOST_COLUMNS, _MOST_WORDS = 40, 200
_BINS = 30
_ALIKE = 0.7
"""The share of two rows' information that they must have in common."""
_LEAST_INFORMATION = 12
"""In nats. Three related measurements often agree, in a table of any size."""
_RAREST, _LIKELIEST, _LONGEST_LIST = 12, 3, 1000


@dataclass(frozen=True)
class NearCopies:
    tried: int
    found: int


def near_copies(rows: Sequence[dict[str, Any]], others: Sequence[dict[str, Any]]) -> NearCopies:
    """Of a sample of `rows`. A value counts by its rarity, so a shared template makes no copy."""
    tried = rows[:MOST_TRIED]
    shared = [name for name in columns_of(tried) if name in others[0]][:_MOST_COLUMNS]
    compared = others[: min(MOST_COMPARED, _MOST_CELLS // max(1, len(shared)))]
    tokens = _tokens(contents([{name: row.get(name) for name in shared} for row in (*tried, *compared)]))
    counts = Counter(token for row in tokens for token in row)
    weights = {token: math.log(len(tokens) / count) for token, count in counts.items()}
    holders = defaultdict(list)
    for place in range(len(tried), len(tokens)):
        for token in tokens[place]:
            holders[token].append(place)
    # With less in common than this, some pair among so many rows would agree by chance.
    unlikely = max(math.log(len(tried) * len(compared)) + 1, _LEAST_INFORMATION)

    def has_copy(row: set[str]) -> bool:
        rarest = sorted(row & holders.keys(), key=lambda token: (counts[token], token))[:_RAREST]
        votes = Counter(place for token in rarest for place in holders[token][:_LONGEST_LIST])
        for place, _ in votes.most_common(_LIKELIEST):
            common = sum(weights[token] for token in row & tokens[place])
            whole = max(sum(weights[token] for token in one) for one in (row, tokens[place]))
            if common > unlikely and common >= _ALIKE * whole:
                return True
        return False

    return NearCopies(len(tried), sum(map(has_copy, tokens[: len(tried)])))


def _tokens(rows: list[Content]) -> list[set[str]]:
    ids = identifiers(rows)
    cells = [dict(_cells(row, ids)) for row in rows]
    numbers = defaultdict(list)
    for row in cells:
        for name, value in row.items():
            if isinstance(value, int | float):
                numbers[name].append(value)
    # Quantiles, so that a number which was rounded or measured again mostly stays in its bin.
    edges = {name: sorted(set(sorted(seen)[:: max(1, len(seen) // _BINS)])) for name, seen in numbers.items()}
    return [{token for name, value in row.items() for token in _of_cell(name, value, edges)} for row in cells]


def _cells(row: Content, ids: list[str]) -> Iterator[tuple[str, Any]]:
    for name, value in row.items():
        if isinstance(value, list):
            yield from ((f"{name}/{place}", part) for place, part in enumerate(value[:_MOST_WORDS]))
        elif name not in ids:
            yield name, value


def _of_cell(name: str, value: Any, edges: dict[str, list[float]]) -> list[str]:
    if isinstance(value, int | float):
        return [f"{name}<{bisect(edges[name], value)}"]
    words = re.findall(r"\w+", str(value))[:_MOST_WORDS]
    return [f"{name}={one} {other}" for one, other in pairwise(words)] or [f"{name}={value}"]

"""Divides items between development and sealing."""

import json
from collections.abc import Iterable
from hashlib import sha256
from typing import Any

from collegium.api.task import Item
from collegium.tasks.errors import TaskError


def content_hash(value: object) -> str:
    return sha256(json.dumps(value, sort_keys=True, separators=(",", ":")).encode()).hexdigest()[:32]


def position(group: str, purpose: str) -> float:
    """A fixed point from 0 to 1. Each purpose gets its own, so one choice tells nothing of another."""
    return int(content_hash([purpose, group])[:13], 16) / 16**13


def make_items(source: str, rows: Iterable[dict[str, Any]], group: str | None = None) -> list[Item]:
    """Items in the order of their hashes: a file's own order often gives its labels away."""
    items = []
    for number, row in enumerate(rows, 1):
        identity = content_hash(row)
        if group is not None and row.get(group) in (None, ""):
            raise TaskError(
                f"{source}, item {number}: no value for the group {group!r}; "
                f"give it one, or choose among {', '.join(row)}"
            )
        key = identity if group is None else content_hash(str(row[group]))
        items.append(Item(id=identity, group=key, row=row))
    return sorted(items, key=lambda item: item.id)


def sample(items: list[Item], limit: int | None) -> list[Item]:
    if limit is None:
        return items
    chosen = sorted(items, key=lambda item: position(item.group, "limit"))[:limit]
    return sorted(chosen, key=lambda item: item.id)


def split(items: list[Item], share: float) -> tuple[list[Item], list[Item]]:
    """Development and sealed items. A threshold, not a count, so adding rows never moves an item across."""
    sides: tuple[list[Item], list[Item]] = ([], [])
    for item in items:
        sides[position(item.group, "sealed") < share].append(item)
    return sides

"""Divides items between development and sealing."""

from collections.abc import Iterable, Sequence
from typing import Any

from collegium.api.task import Item
from collegium.tasks.errors import TaskError
from collegium.tasks.identity import content_hash, contents, normal
from collegium.tasks.recognising import earlier_ids
from collegium.tasks.twins import find_twins

__all__ = ["check_groups", "content_hash", "identify", "make_items", "position", "sample", "split"]


def position(group: str, purpose: str) -> float:
    """A fixed point from 0 to 1. Each purpose gets its own, so one choice tells nothing of another."""
    return int(content_hash([purpose, group])[:13], 16) / 16**13


def make_items(
    source: str, rows: Iterable[dict[str, Any]], group: str | None = None, notices: list[str] | None = None
) -> list[Item]:
    """Items in the order of their hashes: a file's own order often gives its labels away."""
    rows = list(rows)
    check_groups(source, rows, group)
    return sorted(identify(rows, group, [] if notices is None else notices), key=lambda item: item.id)


def check_groups(source: str, rows: Sequence[dict[str, Any]], group: str | None) -> None:
    for number, row in enumerate(rows, 1):
        if group is not None and row.get(group) in (None, ""):
            raise TaskError(
                f"{source}, item {number}: no value for the group {group!r}; "
                f"give it one, or choose among {', '.join(row)}"
            )


def identify(
    rows: Sequence[dict[str, Any]],
    group: str | None,
    notices: list[str],
    earlier: Iterable[Sequence[Item]] = (),
) -> list[Item]:
    """Each row's item, in order. One that an `earlier` task had keeps its id, and with that its side."""
    normal_rows = contents(rows)
    hashes = list(map(content_hash, normal_rows))
    names = [ids or [own] for ids, own in zip(earlier_ids(normal_rows, earlier), hashes, strict=True)]
    groups = [
        ids[0] if group is None else content_hash(str(normal(row[group])))
        for row, ids in zip(rows, names, strict=True)
    ]
    firsts = list({own: place for place, own in enumerate(hashes)}.values())
    twins = find_twins([normal_rows[place] for place in firsts])
    families = [{groups[firsts[member]] for member in family} for family in twins.families]
    if twins.families:
        notices.append(
            f"{sum(map(len, twins.families)):,} rows equal another but for {', '.join(twins.columns[:5])}; "
            "such twins stay on one side and count as one in a test"
        )
    joined = _joined(families)
    return [
        Item(id=ids[0], aliases=ids[1:], group=joined.get(key, key), row=row)
        for row, ids, key in zip(rows, names, groups, strict=True)
    ]


def _joined(families: list[set[str]]) -> dict[str, str]:
    """The group that each becomes part of, if those that share a family become one."""
    members: dict[str, set[str]] = {}
    for family in families:
        largest, *others = sorted((members.setdefault(key, {key}) for key in family), key=len, reverse=True)
        for other in others:
            if other is not largest:
                largest |= other
                members.update(dict.fromkeys(other, largest))
    least = {id(whole): min(whole) for whole in {id(whole): whole for whole in members.values()}.values()}
    return {key: least[id(whole)] for key, whole in members.items()}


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

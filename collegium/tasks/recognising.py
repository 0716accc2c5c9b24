"""Finds a task's items among those of the library's earlier tasks.

They are compared by the columns that the two tasks share, so an item is not new for a column that was added,
removed or renamed. The earlier task's ids are taken as they were stored, by whichever rule made them.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from collegium.api.task import Item
from collegium.tasks.identity import Content, cell_key, columns_of, contents, identifiers, key_of

_TELLING = 0.45
"""Columns tell items apart if they have so many different values for each item. Twins have a half."""


def earlier_ids(rows: Sequence[Content], earlier: Iterable[Sequence[Item]]) -> list[list[str]]:
    """For each row, the ids that it has had. `earlier` has each earlier task's items, the oldest first."""
    found: list[dict[str, None]] = [{} for _ in rows]
    own = set(columns_of(rows))
    for items in earlier:
        # A cheap look first, since most of a library's tasks have nothing in common.
        if own.isdisjoint(columns_of(contents([item.row for item in items[:100]]))):
            continue
        old_rows = _renamed(contents([item.row for item in items]), rows)
        columns = _columns_to_compare(rows, old_rows)
        if not columns:
            continue
        known: dict[object, list[str]] = defaultdict(list)
        for item, row in zip(items, old_rows, strict=True):
            known[key_of(row, columns)] += [item.id, *item.aliases]
        for ids, row in zip(found, rows, strict=True):
            ids.update(dict.fromkeys(known.get(key_of(row, columns), ())))
    return [list(ids) for ids in found]


def _renamed(old: list[Content], new: Sequence[Content]) -> list[Content]:
    """The old rows, with the new name of each column that has gone and whose many values are in a new one."""
    old_columns, new_columns = columns_of(old), columns_of(new)
    added = {name: _values(name, new) for name in new_columns if name not in old_columns}
    names = {}
    for name in (name for name in old_columns if name not in new_columns):
        values = _values(name, old)
        for new_name, new_values in added.items():
            if len(values & new_values) >= _TELLING * min(len(old), len(new)):
                names[name] = new_name
                del added[new_name]
                break
    return [{names.get(name, name): value for name, value in row.items()} for row in old] if names else old


def _values(name: str, rows: Sequence[Content]) -> set[object]:
    return {cell_key(row.get(name)) for row in rows}


def _columns_to_compare(new: Sequence[Content], old: Sequence[Content]) -> list[str]:
    """Empty if agreeing in what the two share would not make two items the same."""
    new_columns, old_columns = columns_of(new), columns_of(old)
    shared = [name for name in new_columns if name in old_columns]
    fewest = min(len(new_columns), len(old_columns))
    if 2 * len(shared) <= fewest:
        return []
    new, old = _distinct(new), _distinct(old)
    # Rows may have been numbered anew, and two tasks that only both have an id and a label share nothing.
    ids = {*identifiers(new), *identifiers(old)}
    described = [name for name in shared if name not in ids]
    if 2 * len(described) > fewest and _tell_apart(described, new) and _tell_apart(described, old):
        return described
    if len(shared) == fewest and _tell_apart(shared, new) and _tell_apart(shared, old):
        return shared
    return shared if len(new_columns) == len(old_columns) == len(shared) else []


def _tell_apart(columns: Sequence[str], rows: Sequence[Content]) -> bool:
    return len({key_of(row, columns) for row in rows}) >= _TELLING * len(rows)


def _distinct(rows: Sequence[Content]) -> list[Content]:
    columns = columns_of(rows)
    return list({key_of(row, columns): row for row in rows}.values())

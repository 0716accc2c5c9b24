"""Looks for what would let a solution score on sealed items without solving the task."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from collegium.api.task import Item
from collegium.tasks.errors import TaskError
from collegium.tasks.giveaways import giveaways
from collegium.tasks.identity import contents
from collegium.tasks.near_duplicates import near_copies
from collegium.tasks.recognising import earlier_ids
from collegium.tasks.rows import read_rows
from collegium.tasks.table_schema import REGRESSION, read_schema

LARGEST_PUBLIC_FILE = 16 * 2**20
_TABLES = (".csv", ".tsv", ".jsonl", ".parquet")
_LEAST_SHARE, _LEAST_COPIES = 0.02, 3


def leaks(public: Mapping[str, bytes], development: Sequence[Item], sealed: Sequence[Item]) -> list[str]:
    """A sentence on each, which names columns and files, and quotes no item."""
    if not sealed:
        return []
    found = []
    rows, seen = one_of_each_group(sealed), [item.row for item in development]
    for where, others in [("among the development items", seen), *_public_tables(public, rows[0])]:
        copies = near_copies(rows, others)
        if copies.found >= max(_LEAST_COPIES, _LEAST_SHARE * copies.tried):
            found.append(
                f"Suspected leak: {copies.found} of {copies.tried} sealed items that were checked have a "
                f"near copy {where}, so memorising could pass for a gain. Remove the copies, or give them a "
                "column in common and name it with --group, or as items.group in task.yaml."
            )
    return found + _about_columns(public, one_of_each_group([*development, *sealed]))


def never_public(
    sealed: list[Item],
    public: Mapping[str, bytes],
    earlier: Iterable[Mapping[str, bytes]],
    notices: list[str],
) -> list[Item]:
    """Less those that an earlier task made public. With a new column, `init` draws other training rows."""
    if not sealed or not any(path.lower().endswith(_TABLES) for path in public):
        return sealed
    others = (
        {path: content for path, content in files.items() if public.get(path) != content} for files in earlier
    )
    tables = (rows for files in others for _, rows in _public_tables(files, sealed[0].row))
    as_items = ([Item(id="public", group="", row=row) for row in rows] for rows in tables)
    found = earlier_ids(contents([item.row for item in sealed]), as_items)
    spoiled = {item.group for item, ids in zip(sealed, found, strict=True) if ids}
    kept = [item for item in sealed if item.group not in spoiled]
    if spoiled:
        notices.append(
            f"{len(sealed) - len(kept):,} of {len(sealed):,} sealed items were left out, because an earlier "
            "task of this library had them in a public table"
        )
    return kept


def one_of_each_group(items: Sequence[Item]) -> list[dict[str, Any]]:
    """In the order of their groups' hashes."""
    return [row for _, row in sorted({item.group: item.row for item in items}.items())]


def _about_columns(public: Mapping[str, bytes], rows: list[dict[str, Any]]) -> list[str]:
    """Only a table task says which column is the target, and which ones the solution is given."""
    try:
        schema = read_schema(public)
    except TaskError:
        return []  # The task's own file of that name.
    if schema is None:
        return []
    names = giveaways(rows, list(schema.columns), schema.target, schema.metric in REGRESSION)
    return [
        f"Suspected leak: column {name!r} alone predicts {schema.target!r} almost perfectly. If it is known "
        f"only afterwards, or follows the order of the rows, make a new task with --withhold {name!r}."
        for name in names[:5]
    ]


def _public_tables(
    public: Mapping[str, bytes], like: Mapping[str, Any]
) -> Iterator[tuple[str, list[dict[str, Any]]]]:
    """Those that have most of the items' columns, as training data does."""
    for path, content in public.items():
        if path.lower().endswith(_TABLES) and len(content) <= LARGEST_PUBLIC_FILE:
            with suppress(TaskError):
                rows = read_rows(path, content, [])
                if 2 * len(rows[0].keys() & like.keys()) > len(like):
                    yield f"in {path}", rows

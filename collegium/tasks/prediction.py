"""Applies a table task's solution to new rows: respells them, and makes a task whose run predicts them."""

import csv
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from io import StringIO
from pathlib import Path

import yaml

from collegium.tasks.errors import TaskError
from collegium.tasks.limits import MAX_TABLE_BYTES
from collegium.tasks.numerals import Mark, Spelling, respell_as
from collegium.tasks.solution import EVALUATOR, SETTINGS
from collegium.tasks.table_schema import PRELOAD, TableSchema
from collegium.tasks.text import decode

ROWS = "rows.json"
PREDICTIONS = "predictions.json"
"""The evaluator reads the one and writes the other in $PRIVATE_DATA, beyond the limit on a task's size."""
_ENTRY = "solution.py"
_NAMED = 10
_FEW_CATEGORIES = 20


def as_in_training(
    source: str,
    rows: list[dict[str, str]],
    schema: TableSchema,
    decimal: Mark | None = None,
    missing: Sequence[str] = (),
) -> list[dict[str, str]]:
    """The columns that the solution was given in training, in that order and spelt in that way."""
    _check_columns(source, list(rows[0]), schema)
    empty = {*schema.missing, *missing}
    columns = {name: ["" if row[name] in empty else row[name] for row in rows] for name in schema.columns}
    spellings: dict[str, Spelling] = {
        name: decimal or kind for name, kind in schema.columns.items() if kind != "text"
    }
    respell_as(source, columns, spellings)
    return [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]


def unseen_categories(
    source: str, rows: list[dict[str, str]], schema: TableSchema, files: Mapping[str, bytes]
) -> list[str]:
    """Notices of values that a column of a few categories never had in training, such as TRUE for true."""
    seen: dict[str, set[str]] = {name: set() for name, kind in schema.columns.items() if kind == "text"}
    if not seen or "train.csv" not in files:
        return []
    csv.field_size_limit(MAX_TABLE_BYTES)
    for row in csv.DictReader(StringIO(decode("train.csv", files["train.csv"]), newline="")):
        for name, values in seen.items():
            values.add(row.get(name) or "")
    notices = []
    for name, values in seen.items():
        unseen = [row[name] for row in rows if row[name] and row[name] not in values]
        if unseen and len(values) <= _FEW_CATEGORIES:
            known = ", ".join(repr(value[:40]) for value in sorted(values))
            notices.append(
                f"{source}, column {name!r}: {len(unseen):,} rows have a value that training had not, "
                f"such as {unseen[0][:40]!r}; it had {known}"
            )
    return notices


def prediction_task(
    files: Mapping[str, bytes], solution: Sequence[str], requirements: Sequence[str], timeout: str
) -> dict[str, bytes]:
    """`files` are a solution's and the public ones, and `solution` names the former."""
    settings = {
        "description": "Predict new rows.",
        "solution": sorted(solution, key=lambda path: path != _ENTRY),
        "public": sorted(files.keys() - solution),
        "requirements": list(requirements),
        "timeout": timeout,
        "preload": list(PRELOAD),
    }
    evaluator = Path(__file__).with_name("templates").joinpath("prediction.py.txt").read_bytes()
    return {**files, SETTINGS: yaml.safe_dump(settings).encode(), EVALUATOR: evaluator}


def _check_columns(source: str, given: list[str], schema: TableSchema) -> None:
    absent = [name for name in schema.columns if name not in given]
    if not absent:
        return
    unknown = {name.casefold(): name for name in given if name not in (*schema.columns, schema.target)}
    named = []
    for name in absent[:_NAMED]:
        close = get_close_matches(name.casefold(), unknown, n=1, cutoff=0.8)
        named.append(f"{name!r} (is it {unknown[close[0]]!r}?)" if close else repr(name))
    more = f" and {len(absent) - _NAMED:,} more" if len(absent) > _NAMED else ""
    hint = ". It was read as one column: if it has more, give --separator" if len(given) == 1 else ""
    raise TaskError(
        f"{source} lacks columns that the solution was trained on: {', '.join(named)}{more}; "
        f"add or rename them. A value that is not known may be empty{hint}"
    )

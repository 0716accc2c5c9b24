"""Makes a task from a table: public training rows, hidden items, a baseline and an evaluator."""

import gzip
import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from collegium.api.task import Item
from collegium.tasks.delimited import as_csv
from collegium.tasks.errors import TaskError
from collegium.tasks.giveaways import telling_ids
from collegium.tasks.labels import absent_labels, are_codes, without_zero_decimals
from collegium.tasks.leaks import one_of_each_group
from collegium.tasks.limits import MAX_SOLUTION_BYTES, MAX_TASK_BYTES
from collegium.tasks.numerals import Mark, Spelling, respell_numbers, stray
from collegium.tasks.split import make_items, position, split
from collegium.tasks.table_schema import PRELOAD, REGRESSION, SCHEMA, Metric, TableSchema

_SEALED = 0.5
_FEW = 10


@dataclass(frozen=True)
class Table:
    source: str
    rows: list[dict[str, str]]
    target: str
    metric: Metric
    group: str | None = None
    positive: str | None = None
    """For AUC, the class that a high number predicts."""
    decimal: Mark | None = None
    description: str | None = None
    """What agents are told about the table, after what every table task tells them."""
    text: Sequence[str] = ()
    """Columns that stay as written."""
    missing: Sequence[str] = ()
    """Values that stand for none, in any column."""
    withheld: Sequence[str] = ()
    """Columns that the solution does not get."""
    kept: Sequence[str] = ()
    """Columns that it gets, even if they look like ids that give the target away."""

    @property
    def given(self) -> list[str]:
        """The columns that the solution gets."""
        return [name for name in self.rows[0] if name not in (self.target, self.group, *self.withheld)]


def table_files(table: Table, public: float, notices: list[str]) -> dict[str, bytes]:
    """`public` is the share of the rows that candidates train on. The rest is halved at loading."""
    _check_columns(table, notices)
    rows, spellings = _clean(table, notices)
    table = replace(table, rows=rows)
    table = replace(table, positive=_positive(table))
    training: list[Item] = []
    items: list[Item] = []
    every_item = make_items(table.source, table.rows, table.group, notices)
    table = _without_telling_ids(table, every_item, notices)
    for item in every_item:
        (training if position(item.group, "public") < public else items).append(item)
    development, sealed = split(items, _SEALED)
    _check_parts(table, {"training": training, "development": development, "sealed": sealed}, notices)
    files = _data_files(table, training, items)
    items_file = next(name for name in files if name != "train.csv")
    files |= {name: _render(name, table, items_file) for name in ("task.yaml", "solution.py", "evaluator.py")}
    return files | {SCHEMA: f"{_schema(table, spellings).model_dump_json(exclude_defaults=True)}\n".encode()}


def _check_columns(table: Table, notices: list[str]) -> None:
    names = list(table.rows[0])
    lists = {"--text": table.text, "--withhold": table.withheld, "--keep": table.kept}
    named = [("--target", table.target), ("--group", table.group)]
    named += [(option, name) for option, columns in lists.items() for name in columns]
    for option, column in named:
        if column is not None and column not in names:
            raise TaskError(
                f"{table.source} has no column {column!r}; give {option} one of: {', '.join(names)}"
            )
    if table.target in table.text and table.metric in REGRESSION:
        raise TaskError(f"--text names the target, but {table.metric} needs numbers; remove it")
    if table.group == table.target:
        raise TaskError(
            "--group names the target, so each class would fall on one side; choose another column"
        )
    if both := [name for name in table.withheld if name in (table.target, table.group, *table.kept)]:
        raise TaskError(f"--withhold names {both[0]!r}, and so does --target, --group or --keep; remove one")
    if not table.given:
        raise TaskError(
            f"{table.source} has no column to predict {table.target!r} from; add some, or give --separator"
        )
    for name in names if table.group is None else []:
        is_identifier = re.search(r"(?i)(^|[\W_])id$|^(patient|subject|participant|user)(id)?$", name)
        if (
            is_identifier
            and name != table.target
            and len({row[name] for row in table.rows}) < len(table.rows)
        ):
            notices.append(f"column {name!r} repeats; if its rows belong together, give --group {name!r}")


def _clean(table: Table, notices: list[str]) -> tuple[list[dict[str, str]], dict[str, Spelling]]:
    """The rows that have a target, respelt, and how each column of numbers was spelt."""
    empty = set(table.missing)
    columns = {
        name: ["" if row[name] in empty else row[name] for row in table.rows] for name in table.rows[0]
    }
    labels, where = columns[table.target], f"{table.source}, column {table.target!r}"
    has_classes = table.metric not in REGRESSION
    # A group's name stays as written: 1.10 and 1.1 may be two patients.
    as_written = {table.group, *table.text}
    if has_classes and table.target not in as_written and are_codes(where, labels, notices):
        as_written.add(table.target)
    measured = {name: values for name, values in columns.items() if name not in as_written}
    spellings = respell_numbers(table.source, measured, table.decimal, notices)
    absent = {""}
    if table.target in spellings:
        labels[:] = without_zero_decimals(labels)
    elif not has_classes:
        odd = stray(labels) or next(filter(None, labels), "")
        raise TaskError(
            f"{table.source}: {table.metric} needs numbers in {table.target!r}, which holds {odd!r}; mend "
            "that, give it as --missing if it stands for no value, or choose auc, accuracy or f1 for classes"
        )
    elif table.target not in table.text:
        absent = absent_labels(where, labels, table.metric == "auc", notices)
    rows = [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]
    labelled = [row for row in rows if row[table.target] not in absent]
    if len(labelled) < len(rows):
        words = ", ".join(map(repr, sorted(absent - {""})))
        doubt = f"; if {words} should count among the classes, give --text {table.target!r}" if words else ""
        notices.append(
            f"{len(rows) - len(labelled):,} rows have no {table.target!r} and were left out{doubt}"
        )
    return labelled, spellings


def _without_telling_ids(table: Table, items: list[Item], notices: list[str]) -> Table:
    columns, is_number = [name for name in table.given if name not in table.kept], table.metric in REGRESSION
    ids = telling_ids(table.rows, one_of_each_group(items), columns, table.target, is_number)
    if ids and ids == table.given:
        raise TaskError(
            f"{table.source} has only ids to predict {table.target!r} from; "
            f"add columns, or give --keep {ids[0]!r}"
        )
    notices.extend(
        f"column {name!r} is withheld from the solution: it numbers the rows, and their order gives "
        f"{table.target!r} away; if it is a real feature, give --keep {name!r}"
        for name in ids
    )
    return replace(table, withheld=[*table.withheld, *ids])


def _positive(table: Table) -> str | None:
    """Checks the classes. AUC is the same whichever is positive, so the choice only has to be stated."""
    if table.positive is not None and table.metric != "auc":
        raise TaskError("--positive is only for --metric auc; remove it")
    if table.metric in REGRESSION:
        return None
    counts = Counter(row[table.target] for row in table.rows)
    found = f"{table.source}: {table.target!r} has {len(counts):,} classes ({', '.join(sorted(counts)[:8])})"
    if len({label.casefold() for label in counts}) < len(counts):
        raise TaskError(f"{found}, and some differ only in capitals; spell each one way")
    if len(counts) < 2 or len(counts) > max(2, len(table.rows) / 3):
        raise TaskError(f"{found}; choose a column of classes, or mae or rmse for quantities")
    if table.metric != "auc":
        return None
    if len(counts) > 2:
        raise TaskError(f"{found}, and auc needs two; merge some, or choose accuracy or f1")
    if table.positive is not None and table.positive not in counts:
        raise TaskError(f"{found}; give --positive one of them")
    usual = (label for label in sorted(counts) if label.lower() in ("1", "true", "yes", "positive"))
    return table.positive or next(usual, min(sorted(counts), key=counts.__getitem__))


def _check_parts(table: Table, parts: dict[str, list[Item]], notices: list[str]) -> None:
    for name, items in parts.items():
        counts = Counter(item.row[table.target] for item in items)
        if len({item.group for item in items}) < 2 or (table.metric == "auc" and len(counts) < 2):
            raise TaskError(
                f"{table.source} is too small to split three ways: the {name} part would have {len(items)} "
                f"rows, with {len(counts)} values of {table.target!r}; add rows or groups"
            )
        if name == "sealed" and table.metric == "auc" and min(counts.values()) < _FEW:
            notices.append(
                f"only {min(counts.values())} sealed rows have the rarer class, too few to show much"
            )
    notices.append(", ".join(f"{len(items):,} {name} rows" for name, items in parts.items()))


def _schema(table: Table, spellings: dict[str, Spelling]) -> TableSchema:
    return TableSchema(
        target=table.target,
        metric=table.metric,
        positive=table.positive,
        missing=list(table.missing),
        columns={name: spellings.get(name, "text") for name in table.given},
    )


def _data_files(table: Table, training: list[Item], items: list[Item]) -> dict[str, bytes]:
    """The items are compressed only if they must be. Solutions and agents read train.csv, so it never is."""
    shown = [name for name in table.rows[0] if name not in table.withheld]
    public = as_csv([{name: item.row[name] for name in shown} for item in training])
    hidden = as_csv([item.row for item in items])
    room = MAX_TASK_BYTES - MAX_SOLUTION_BYTES - len(public)
    if len(hidden) <= room:
        return {"train.csv": public, "items.csv": hidden}
    if room > 0 and len(packed := gzip.compress(hidden, compresslevel=6, mtime=0)) <= room:
        return {"train.csv": public, "items.csv.gz": packed}
    raise TaskError(
        f"{table.source} would make a task of over {MAX_TASK_BYTES >> 20} MiB, even with its items "
        "compressed; keep a sample of its rows, fewer columns or fewer digits"
    )


def _render(name: str, table: Table, items_file: str) -> bytes:
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    templates = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters["quoted"] = lambda text: json.dumps(text, ensure_ascii=False)
    # YAML allows no control characters in a block of text.
    about = [
        "".join(filter(str.isprintable, " ".join(line.split())))
        for line in (table.description or "").strip().splitlines()
    ]
    settings = {"is_regression": table.metric in REGRESSION, "items_file": items_file, "about": about}
    return templates.get_template(f"{name}.j2").render(vars(table) | settings, preload=PRELOAD).encode()

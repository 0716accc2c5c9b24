"""Makes a task from a table: public training rows, hidden items, a baseline and an evaluator."""

import csv
import json
import re
from collections import Counter
from dataclasses import dataclass, replace
from io import StringIO
from pathlib import Path
from typing import Literal

from collegium.api.task import Item
from collegium.tasks.errors import TaskError
from collegium.tasks.numerals import Mark, respell_numbers, stray
from collegium.tasks.split import make_items, position, split

Metric = Literal["auc", "accuracy", "f1", "mae", "rmse"]
_REGRESSION = ("mae", "rmse")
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


def table_files(table: Table, public: float, notices: list[str]) -> dict[str, bytes]:
    """`public` is the share of the rows that candidates train on. The rest is halved at loading."""
    _check_columns(table, notices)
    table = replace(table, rows=_clean(table, notices))
    table = replace(table, positive=_positive(table))
    training: list[Item] = []
    items: list[Item] = []
    for item in make_items(table.source, table.rows, table.group):
        (training if position(item.group, "public") < public else items).append(item)
    development, sealed = split(items, _SEALED)
    _check_parts(table, {"training": training, "development": development, "sealed": sealed}, notices)
    files = {name: _render(name, table) for name in ("task.yaml", "solution.py", "evaluator.py")}
    return files | {"train.csv": _as_csv(training), "items.csv": _as_csv(items)}


def _check_columns(table: Table, notices: list[str]) -> None:
    names = list(table.rows[0])
    for option, column in (("--target", table.target), ("--group", table.group)):
        if column is not None and column not in names:
            raise TaskError(
                f"{table.source} has no column {column!r}; give {option} one of: {', '.join(names)}"
            )
    if table.group == table.target:
        raise TaskError(
            "--group names the target, so each class would fall on one side; choose another column"
        )
    if not set(names) - {table.target, table.group}:
        raise TaskError(f"{table.source} has no column to predict {table.target!r} from; add some")
    for name in names if table.group is None else []:
        is_identifier = re.search(r"(?i)(^|[\W_])id$|^(patient|subject|participant|user)(id)?$", name)
        if (
            is_identifier
            and name != table.target
            and len({row[name] for row in table.rows}) < len(table.rows)
        ):
            notices.append(f"column {name!r} repeats; if its rows belong together, give --group {name!r}")


def _clean(table: Table, notices: list[str]) -> list[dict[str, str]]:
    columns = {name: [row[name] for row in table.rows] for name in table.rows[0]}
    # A group's name stays as written: 1.10 and 1.1 may be two patients.
    measured = {name: values for name, values in columns.items() if name != table.group}
    numeric = respell_numbers(table.source, measured, table.decimal, notices)
    labels = columns[table.target]
    if table.metric in _REGRESSION and table.target not in numeric:
        raise TaskError(
            f"{table.source}: {table.metric} needs numbers in {table.target!r}, which holds "
            f"{stray(labels) or labels[0]!r}; mend that, or choose auc, accuracy or f1 for classes"
        )
    if table.target in numeric:
        labels[:] = [re.sub(r"(?<=\d)\.0*$", "", label) for label in labels]
    rows = [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]
    labelled = [row for row in rows if row[table.target].lower() not in ("", "na", "n/a", "#n/a", "nan")]
    if len(labelled) < len(rows):
        notices.append(f"{len(rows) - len(labelled):,} rows have no {table.target!r} and were left out")
    return labelled


def _positive(table: Table) -> str | None:
    """Checks the classes. AUC is the same whichever is positive, so the choice only has to be stated."""
    if table.positive is not None and table.metric != "auc":
        raise TaskError("--positive is only for --metric auc; remove it")
    if table.metric in _REGRESSION:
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


def _as_csv(items: list[Item]) -> bytes:
    text = StringIO()
    writer = csv.DictWriter(text, list(items[0].row), lineterminator="\n")
    writer.writeheader()
    writer.writerows(item.row for item in items)
    return text.getvalue().encode()


def _render(name: str, table: Table) -> bytes:
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    templates = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters["quoted"] = lambda text: json.dumps(text, ensure_ascii=False)
    return (
        templates.get_template(f"{name}.j2")
        .render(vars(table), is_regression=table.metric in _REGRESSION)
        .encode()
    )

"""Reads CSV and TSV as people and spreadsheets save them. Every value stays text."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from io import StringIO
from itertools import islice
from typing import NamedTuple

from collegium.tasks.errors import TaskError
from collegium.tasks.limits import MAX_ITEMS, MAX_TASK_BYTES, check_item_count

_SAMPLE = 100
_TOTAL = re.compile(r"((grand|sub) ?)?totals?:?|sum|mean|average", re.IGNORECASE)
_NUMERAL = re.compile(r"[-+]?[\d.,]*\d")


class _Record(NamedTuple):
    line: int
    cells: list[str]


def read_delimited(name: str, text: str, usual: str, notices: list[str]) -> list[dict[str, str]]:
    csv.field_size_limit(MAX_TASK_BYTES)
    delimiter = max(dict.fromkeys([usual, ",", ";", "\t"]), key=lambda each: _regularity(text, each))
    records = list(islice(_records(name, text, delimiter), MAX_ITEMS + _SAMPLE))
    if not records:
        return []
    titles = _count_titles(records)
    notices += [
        f"{name}, line {line}: skipped as a title: {cells[0][:60]!r}" for line, cells in records[:titles]
    ]
    header, *body = records[titles:]
    check_item_count(name, len(body))
    body = [record for record in body if record.cells != header.cells]
    width = len(header.cells)
    for line, cells in body:
        if any(cells[width:]) or any(header.cells[len(cells) :]):
            raise TaskError(
                f"{name}, line {line}: line {header.line} names {width} columns, but this has {len(cells)}; "
                f"put values that hold {delimiter!r} in double quotes, and remove lines that are not items"
            )
    columns = _columns(name, header, body, notices)
    if len(columns) > 2 and body and not any(body[-1].cells[1:]):
        raise TaskError(f"{name}, line {body[-1].line}: one value alone, like a footnote; remove the line")
    notices += [
        f"{name}, line {line}: looks like {kind}, but was read as an item; remove it if it is not one"
        for line, kind in _suspects(body, list(columns.values()))
    ]
    return [{column: cells[index] for column, index in columns.items()} for _, cells in body]


def _records(name: str, text: str, delimiter: str) -> Iterator[_Record]:
    """The records that are not blank. Spaces around a value go, unless they are inside its quotes."""
    raw: list[str] = []

    def lines() -> Iterator[str]:
        for line in StringIO(text):
            raw.append(line)
            yield line

    number = 1
    try:
        for cells in csv.reader(lines(), delimiter=delimiter, skipinitialspace=True, strict=True):
            source = "".join(raw)
            cells = [cell if _is_quoted_space(cell, source) else cell.strip() for cell in cells]
            if any(cells):
                yield _Record(number, cells)
            number += len(raw)
            raw.clear()
    except csv.Error as error:
        raise TaskError(
            f"{name}, line {number}: a quoted value does not end properly ({error}); "
            'close it just before the next delimiter, and write each " inside it twice'
        ) from None


def _is_quoted_space(cell: str, source: str) -> bool:
    return cell != cell.strip() and '"{}"'.format(cell.replace('"', '""')) in source


def _regularity(text: str, delimiter: str) -> float:
    """How well the delimiter makes a table of the first records. csv.Sniffer is misled by titles."""
    widths: list[int] = []
    with suppress(TaskError):
        widths.extend(len(record.cells) for record in islice(_records("", text, delimiter), _SAMPLE))
    table = Counter(width for width in widths if width > 1)
    if table.total() < 2 or 2 * table.total() < len(widths) - 2:
        return 0
    # Commas inside values can be as regular as the true delimiter, but are not in the header.
    return max(table.values()) + (widths[0] > 1) / 2


def _count_titles(records: list[_Record]) -> int:
    """Leading lines with a first value alone, above a table of several columns."""
    filled = [sum(map(bool, record.cells)) for record in records[:_SAMPLE]]
    count = 0
    while count < len(filled) and filled[count] == 1 and records[count].cells[0]:
        count += 1
    rest = records[count:_SAMPLE]
    if len(rest) < 2 or 2 * sum(len(record.cells) > 1 for record in rest) <= len(rest):
        return 0
    return count


def _columns(name: str, header: _Record, body: list[_Record], notices: list[str]) -> dict[str, int]:
    columns: dict[str, int] = {}
    where = f"{name}, line {header.line}"
    if all(cell.lstrip("-").replace(".", "", 1).isdigit() for cell in header.cells):
        raise TaskError(f"{where}: only numbers where the header should be; add a line of column names")
    for index, cell in enumerate(header.cells):
        if column := cell.strip():
            if column in columns:
                raise TaskError(f"{where}: two columns are named {column!r}; rename one")
            columns[column] = index
        elif values := [cells[index] for _, cells in body if any(cells[index : index + 1])]:
            if index or not all(value.isdigit() for value in values) or len(set(values)) < len(body):
                raise TaskError(f"{where}: column {index + 1} has no name; name it, or remove a title line")
            # Row numbers, as pandas and R write them, would make every duplicate look distinct.
            notices.append(f"{where}: the first column has no name, and was skipped as row numbers")
    return columns


def _suspects(body: list[_Record], columns: list[int]) -> Iterator[tuple[int, str]]:
    """Rows of units and of totals. A true item can look the same, so they are reported and kept."""
    if len(body) < 3:
        return
    first, *rest = body[:_SAMPLE]
    numeric = [index for index in columns if all(_NUMERAL.fullmatch(cells[index]) for _, cells in rest)]
    units = [first.cells[index] for index in numeric]
    if any(units) and not any(map(_NUMERAL.fullmatch, units)):
        yield first.line, "a row of units"
    if _TOTAL.fullmatch(next(filter(None, body[-1].cells))):
        yield body[-1].line, "a row of totals"

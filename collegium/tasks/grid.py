"""Finds the table in the lines of a text file or a sheet: its header and rows, and what is neither."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from collegium.tasks.errors import TaskError
from collegium.tasks.limits import check_item_count

MAX_TITLES = 100
_SAMPLE = 100
_TOTAL = re.compile(r"((grand|sub) ?)?totals?:?|sum|mean|average", re.IGNORECASE)
_NUMERAL = re.compile(r"[-+]?[\d.,]*\d")


class GridRecord(NamedTuple):
    line: int
    cells: list[str]


def read_grid(
    name: str, records: list[GridRecord], notices: list[str], keeps_row_names: bool = False
) -> list[dict[str, str]]:
    """`records` start with the header, and each has a cell for every column that it names."""
    header, *body = records
    check_item_count(name, len(body))
    body = [record for record in body if record.cells != header.cells]
    columns = _columns(name, header, body)
    if len(columns) > 2 and body and not any(body[-1].cells[1:]):
        raise TaskError(f"{name}, line {body[-1].line}: one value alone, like a footnote; remove the line")
    if "" in columns and not keeps_row_names:
        # Row names, as pandas and R write them, would make every duplicate look distinct.
        del columns[""]
        notices.append(
            f"{name}, line {header.line}: the first column has no name, and was skipped as row names; "
            "name it to keep it"
        )
    notices += [
        f"{name}, line {line}: looks like {kind}, but was read as an item; remove it if it is not one"
        for line, kind in _suspects(body, list(columns.values()))
    ]
    return [{column: cells[index] for column, index in columns.items()} for _, cells in body]


def without_titles(name: str, records: list[GridRecord], notices: list[str]) -> list[GridRecord]:
    """Titles are leading lines with a first value alone, above a table of several columns."""
    filled = [sum(map(bool, record.cells)) for record in records[:MAX_TITLES]]
    count = 0
    while count < len(filled) and filled[count] == 1 and records[count].cells[0]:
        count += 1
    rest = records[count:MAX_TITLES]
    if len(rest) < 2 or 2 * sum(len(record.cells) > 1 for record in rest) <= len(rest):
        return records
    notices += [
        f"{name}, line {line}: skipped as a title: {cells[0][:60]!r}" for line, cells in records[:count]
    ]
    return records[count:]


def _columns(name: str, header: GridRecord, body: list[GridRecord]) -> dict[str, int]:
    """Each column's place. Row names are under ""."""
    columns: dict[str, int] = {}
    where = f"{name}, line {header.line}"
    if all(cell.lstrip("-").replace(".", "", 1).isdigit() for cell in header.cells):
        raise TaskError(f"{where}: only numbers where the header should be; add a line of column names")
    for index, cell in enumerate(header.cells):
        if column := cell.strip():
            if column in columns:
                raise TaskError(f"{where}: two columns are named {column!r}; rename one")
            columns[column] = index
        elif values := {cells[index] for _, cells in body if any(cells[index : index + 1])}:
            if index or len(values) < len(body):
                raise TaskError(f"{where}: column {index + 1} has no name; name it, or remove a title line")
            columns[""] = index
    return columns


def _suspects(body: list[GridRecord], columns: list[int]) -> Iterator[tuple[int, str]]:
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

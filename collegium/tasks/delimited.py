"""Reads CSV and its kin as people and spreadsheets save them, and writes plain CSV. Values are text."""

import csv
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from io import StringIO
from itertools import islice

from collegium.tasks.errors import TaskError
from collegium.tasks.grid import MAX_TITLES, GridRecord, without_titles
from collegium.tasks.limits import MAX_TABLE_BYTES, check_cell_count, check_item_count
from collegium.tasks.read_options import ReadOptions

USUAL_DELIMITERS = {".csv": ",", ".tsv": "\t", ".tab": "\t", ".txt": "\t", ".dat": "\t", ".psv": "|"}
_SAMPLE_RECORDS = 100
_SAMPLE_CHARACTERS = 2**22


def read_delimited(
    name: str, text: str, usual: str, options: ReadOptions, notices: list[str]
) -> list[GridRecord]:
    """The header and the rows below it."""
    csv.field_size_limit(MAX_TABLE_BYTES)
    delimiter = options.delimiter() or _likeliest(name, text[:_SAMPLE_CHARACTERS], usual, options, notices)
    records = without_titles(name, _all_records(name, text, delimiter, notices), notices)
    if not records:
        return []
    header, *body = records
    # R's write.table gives row names no cell in the header. Without its quotes or tabs, a stray
    # delimiter in each row is the likelier cause.
    if (delimiter == "\t" or text.startswith('"')) and _has_row_names(header, body):
        header.cells.insert(0, "")
    width = len(header.cells)
    for line, cells in body:
        if any(cells[width:]) or any(header.cells[len(cells) :]):
            raise TaskError(
                f"{name}, line {line}: line {header.line} names {width} columns, but this has {len(cells)}; "
                f"put values that hold {delimiter!r} in double quotes, and remove lines that are not items. "
                f"If another sign separates the values, give it as {options.prefix}separator"
            )
    return records


def as_csv(rows: Sequence[Mapping[str, object]]) -> bytes:
    text = StringIO()
    writer = csv.DictWriter(text, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()


def _likeliest(name: str, sample: str, usual: str, options: ReadOptions, notices: list[str]) -> str:
    """The delimiter under which csv.reader finds the most regular table.

    csv.Sniffer takes decimal commas under a title for delimiters, and is misled by quoted values.
    """
    candidates = [usual, ",", ";", "\t"]
    # A single column of formulas can have bars in every row, but not in its header.
    if any("|" in line for line in _headings(sample)):
        candidates.append("|")
    scores = {delimiter: _regularity(sample, delimiter) for delimiter in candidates}
    best, second, *_ = sorted(scores, key=scores.__getitem__, reverse=True)
    if scores[best] == scores[second] > 0:
        notices.append(
            f"{name}: both {best!r} and {second!r} divide it into columns, and {best!r} was taken; "
            f"if that is wrong, give {options.prefix}separator"
        )
    return best


def _headings(sample: str) -> list[str]:
    """The lines that may be the header: the first, and the first after a gap."""
    return [block.lstrip("\n").partition("\n")[0] for block in sample.split("\n\n", 2)[:2]]


def _regularity(sample: str, delimiter: str) -> float:
    widths: list[int] = []
    # Quotes may be mere letters between tabs, so an odd one says nothing against those.
    records = _records("", sample, delimiter, is_strict=delimiter != "\t")
    with suppress(TaskError):
        widths.extend(len(record.cells) for record in islice(records, _SAMPLE_RECORDS))
    table = Counter(width for width in widths if width > 1)
    if table.total() < 2 or 2 * table.total() < len(widths) - 2:
        return 0
    # Commas inside values can be as regular as the true delimiter, but are not in the header.
    return max(table.values()) + (widths[0] > 1) / 2


def _all_records(name: str, text: str, delimiter: str, notices: list[str]) -> list[GridRecord]:
    try:
        return list(_records(name, text, delimiter))
    except _BadQuotes:
        # Many programs write TSV with no quoting at all. One that quotes its header is not among them.
        if delimiter != "\t" or text.startswith('"'):
            raise
        notices.append(f"{name}: not all of its quotes enclose whole values, so they were all kept as text")
        return list(_records(name, text, delimiter, has_quoting=False))


class _BadQuotes(TaskError):
    """A file does not follow CSV's rules for quotes."""


def _records(
    name: str, text: str, delimiter: str, has_quoting: bool = True, is_strict: bool = True
) -> Iterator[GridRecord]:
    """The records that are not blank. Spaces around a value go, unless they are inside its quotes."""
    raw: list[str] = []

    def lines() -> Iterator[str]:
        for line in StringIO(text):
            raw.append(line)
            yield line

    reader = csv.reader(
        lines(),
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if has_quoting else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=is_strict,
    )
    number, records, cells_read = 1, 0, 0
    try:
        for cells in reader:
            source = "".join(raw)
            if '"' in source:
                cells = [cell if _is_quoted_space(cell, source) else cell.strip() for cell in cells]
            else:
                cells = list(map(str.strip, cells))
            if any(cells):
                records, cells_read = records + 1, cells_read + len(cells)
                check_item_count(name, records - MAX_TITLES)
                check_cell_count(name, cells_read)
                yield GridRecord(number, cells)
            number += len(raw)
            raw.clear()
    except csv.Error as error:
        raise _BadQuotes(
            f"{name}, line {number}: a quoted value does not end properly ({error}); "
            'close it just before the next delimiter, and write each " inside it twice'
        ) from None


def _is_quoted_space(cell: str, source: str) -> bool:
    return cell != cell.strip() and '"{}"'.format(cell.replace('"', '""')) in source


def _has_row_names(header: GridRecord, body: list[GridRecord]) -> bool:
    if len(body) < 2 or any(len(cells) != len(header.cells) + 1 for _, cells in body):
        return False
    return any(cells[-1] for _, cells in body) and len({cells[0] for _, cells in body}) == len(body)

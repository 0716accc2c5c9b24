"""Reads a file into rows, in the format that its name gives."""

from collegium.tasks.cells import as_text
from collegium.tasks.compression import COMPRESSED, unpack
from collegium.tasks.delimited import USUAL_DELIMITERS, read_delimited
from collegium.tasks.errors import TaskError
from collegium.tasks.grid import read_grid, without_titles
from collegium.tasks.json_rows import Row, read_json
from collegium.tasks.limits import check_cell_count
from collegium.tasks.read_options import ReadOptions
from collegium.tasks.text import decode_rows

__all__ = ["SUFFIXES", "Row", "read_rows", "read_table"]

SUFFIXES = (".jsonl", ".json", ".csv", ".tsv")
"""Those that only a file of rows has, and not a README or a licence."""
_JSON = (".jsonl", ".json", ".ndjson")
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_PARQUET = (".parquet", ".pq")
_PANDAS_INDEX = "__index_level_0__"


def read_rows(name: str, content: bytes, notices: list[str], options: ReadOptions | None = None) -> list[Row]:
    """The rows of a file. What was skipped is added to `notices`."""
    options = options or ReadOptions()
    suffix, content = unpack(name, content)
    rows: list[Row]
    if suffix in _JSON:
        used, rows = {"encoding"}, read_json(name, decode_rows(name, content, options))
    elif suffix in _PARQUET:
        from collegium.tasks.parquet import read_parquet  # Slow to import.

        used, rows = set(), read_parquet(name, content)
    elif suffix in _WORKBOOKS:
        used, rows = {"sheet"}, _read_sheet(name, content, options, notices)
    elif suffix in USUAL_DELIMITERS or options.separator is not None:
        used, rows = {"encoding", "separator"}, _read_text(name, suffix, content, options, notices)
    else:
        known = ", ".join([*_JSON, *USUAL_DELIMITERS, *_WORKBOOKS, *_PARQUET])
        raise TaskError(
            f"{name}: items are read from {known}, also inside {', '.join(COMPRESSED)}; "
            f"save the file as one of them, or give {options.prefix}separator if it is text"
        )
    notices += [
        f"{name}: {options.prefix}{option} means nothing for a {suffix} file, and was ignored"
        for option in options.given()
        if option not in used
    ]
    if not rows:
        raise TaskError(f"{name} has no items; add some, or name another file")
    return rows


def read_table(name: str, content: bytes, notices: list[str], options: ReadOptions) -> list[dict[str, str]]:
    """The rows of a file as text, each with every column."""
    rows = read_rows(name, content, notices, options)
    columns = dict.fromkeys(column for row in rows for column in row)
    check_cell_count(name, len(rows) * len(columns))
    if _PANDAS_INDEX in columns and not options.keeps_row_names:
        del columns[_PANDAS_INDEX]
        notices.append(f"{name}: the column {_PANDAS_INDEX} was skipped as row names; rename it to keep it")
    return [{column: as_text(row.get(column)) for column in columns} for row in rows]


def _read_sheet(name: str, content: bytes, options: ReadOptions, notices: list[str]) -> list[Row]:
    from collegium.tasks.workbook import read_workbook

    records = without_titles(name, read_workbook(name, content, options, notices), notices)
    return read_grid(name, records, notices, options.keeps_row_names) if records else []


def _read_text(name: str, suffix: str, content: bytes, options: ReadOptions, notices: list[str]) -> list[Row]:
    text = decode_rows(name, content, options)
    records = read_delimited(name, text, USUAL_DELIMITERS.get(suffix, ","), options, notices)
    return read_grid(name, records, notices, options.keeps_row_names) if records else []

"""Reads a Parquet file into rows of the values that JSON has."""

import json
from typing import Any

import pyarrow
from pyarrow.parquet import ParquetFile

from collegium.tasks.errors import TaskError
from collegium.tasks.limits import check_cell_count, check_item_count, check_table_size

_BATCH_ROWS = 256


def read_parquet(name: str, content: bytes) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = []
    try:
        file = ParquetFile(pyarrow.BufferReader(content))
        columns = file.schema_arrow.names
        check_item_count(name, file.metadata.num_rows)
        check_cell_count(name, file.metadata.num_rows * len(columns))
        if repeated := next((column for column in columns if columns.count(column) > 1), None):
            raise TaskError(f"{name}: two columns are named {repeated!r}; rename one")
        # The sizes that the file states are those of its encoded values, which may stand for far more.
        size = 0
        for batch in file.iter_batches(_BATCH_ROWS):
            size += batch.nbytes
            check_table_size(name, size)
            text = json.dumps(batch.to_pylist(), default=_as_text)
            # Parquet's usual missing number is NaN, which JSON lacks.
            rows += json.loads(text, parse_constant=lambda _: None)
    except (pyarrow.ArrowException, OSError, TypeError, ValueError, OverflowError) as error:
        raise TaskError(
            f"{name}: cannot be read as items: {error}; save the columns you need as JSONL"
        ) from None
    return rows


def _as_text(value: object) -> str:
    if isinstance(value, bytes):
        raise TypeError("a column holds bytes, such as an image")
    return str(value)

"""Turns the typed values of a workbook, a Parquet file or JSON into a table's text."""

import json

_EXACT_INTEGERS = 2**53


class StoredNumber(str):
    """A number that its file stored as one. Its point marks decimals, whatever the text around it uses."""

    __slots__ = ()


def as_text(value: object) -> str:
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float) and value.is_integer() and abs(value) <= _EXACT_INTEGERS:
        return StoredNumber(int(value))
    if isinstance(value, int | float):
        return StoredNumber(value)
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    return str(value)

"""What makes an item the same item: its content, however that is spelt."""

import json
import math
import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache
from hashlib import sha256
from typing import Any

Content = dict[str, Any]
"""A row in its normal form."""
_NUMBER = re.compile(r"[-+]?(\d{1,300}(\.\d*)?|\.\d+)(e[-+]?\d{1,3})?", re.ASCII)
_ID_NAME = re.compile(r"(^|[\W_])(gu|uu)?id$|^(index|idx|(patient|subject|participant|user|record|row)id)$")
_LONGEST_ID = 64


def content_hash(value: object) -> str:
    return sha256(json.dumps(value, sort_keys=True, separators=(",", ":")).encode()).hexdigest()[:32]


def normal(value: Any) -> Any:
    """The same for `5.50` and 5.5, for both of Unicode's forms of an accent, and for any case and spacing."""
    if isinstance(value, str):
        text = value
        if not _NUMBER.fullmatch(text) and not _NUMBER.fullmatch(text := _normal_text(value)):
            return text or None
        if text.isdigit():
            return int(text)
        number = float(text)
        return _normal_number(number) if math.isfinite(number) else text
    if isinstance(value, float):
        return _normal_number(value)
    if isinstance(value, list):
        return list(map(normal, value))
    if isinstance(value, dict):
        return _normal_row(value)
    return value


def contents(rows: Sequence[Mapping[str, Any]]) -> list[Content]:
    """Less their empty values, and the columns that are the same in every row."""
    found = list(map(_normal_row, rows))
    first = found[0] if found else {}
    constant = {name for name, value in first.items() if all(row.get(name) == value for row in found)}
    if not constant or all(row.keys() == constant for row in found):
        return found
    return [{name: value for name, value in row.items() if name not in constant} for row in found]


def columns_of(rows: Sequence[Content]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row))


def key_of(row: Content, columns: Sequence[str]) -> tuple[Any, ...]:
    """Equal for rows that agree in these columns."""
    return tuple(cell_key(row.get(name)) for name in columns)


def cell_key(value: Any) -> Any:
    return json.dumps(value, sort_keys=True) if isinstance(value, list | dict) else value


def is_named_as_id(name: str) -> bool:
    return bool(_ID_NAME.search(_normal_text(re.sub(r"(?<=[a-z])(?=I[dD]$)", "_", name))))


def identifiers(rows: Sequence[Content]) -> list[str]:
    """The columns that seem to name a row and not to describe it: by their own name, or because each row has
    another whole number or code there. `rows` are distinct."""
    found = []
    for name in columns_of(rows):
        if is_named_as_id(name) or (
            all(_is_code(row.get(name)) for row in rows) and len({row[name] for row in rows}) == len(rows)
        ):
            found.append(name)
    return found


def _is_code(value: Any) -> bool:
    """Dates with times count, since two entries of one record seldom share them."""
    if isinstance(value, str):
        return len(value) <= _LONGEST_ID and value.count(" ") <= 1 and any(map(str.isdigit, value))
    return isinstance(value, int)


def _normal_number(number: float) -> float:
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


def _normal_text(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


_normal_name = lru_cache(maxsize=4096)(_normal_text)


def _normal_row(row: Mapping[str, Any]) -> Content:
    found: Content = {}
    for name, value in row.items():
        if (cell := normal(value)) is not None:
            plain = _normal_name(name)
            # `X` and `x` may be two columns.
            found[name if plain != name and (plain in row or plain in found) else plain] = cell
    return found

"""Reads JSON and JSON Lines into rows."""

import json
import math
import re
from typing import Any

from collegium.tasks.errors import TaskError
from collegium.tasks.limits import check_item_count

Row = dict[str, Any]
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_SPACE = re.compile(r"\s*")


def read_json(name: str, text: str) -> list[Row]:
    """One list of objects, or objects one after another: people give both forms both suffixes."""
    decoder = json.JSONDecoder(object_pairs_hook=_object, parse_float=_finite, parse_constant=_finite)
    rows: list[Row] = []
    end, line = 0, 1
    while (start := _SPACE.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        line += text.count("\n", end, start)
        try:
            value, end = decoder.raw_decode(text, start)
            if _SURROGATE.search(text, start, end):
                json.dumps(value, ensure_ascii=False).encode()
        except UnicodeEncodeError:
            raise TaskError(f"{name}, line {line}: a text holds half of a surrogate pair; mend it") from None
        except json.JSONDecodeError as error:
            within = f" (in the value that starts on line {line})" if error.lineno != line else ""
            raise TaskError(f"{name}, line {error.lineno}: not valid JSON: {error.msg}{within}") from None
        except (ValueError, RecursionError) as error:
            raise TaskError(f"{name}, in the value that starts on line {line}: {error}") from None
        for row in value if isinstance(value, list) else [value]:
            if not isinstance(row, dict):
                raise TaskError(
                    f"{name}, line {line}: item {len(rows) + 1} is {json.dumps(row)[:40]}; "
                    'each item must be an object, such as {"question": "…"}'
                )
            rows.append(row)
        check_item_count(name, len(rows))
        line += text.count("\n", start, end)
    _refuse_wrapper(name, rows)
    return rows


def _refuse_wrapper(name: str, rows: list[Row]) -> None:
    if len(rows) != 1:
        return
    for key, value in rows[0].items():
        inner = list(value.values()) if isinstance(value, dict) else value
        if isinstance(inner, list) and inner and all(isinstance(part, dict) for part in inner):
            raise TaskError(f"{name} is one object with its items under {key!r}; save that list alone")


def _object(pairs: list[tuple[str, Any]]) -> Row:
    row = dict(pairs)
    if len(row) < len(pairs):
        keys = [key for key, _ in pairs]
        raise ValueError(f"{next(key for key in keys if keys.count(key) > 1)!r} is given twice; keep one")
    return row


def _finite(literal: str) -> float:
    number = float(literal)
    if not math.isfinite(number):
        raise ValueError(f"{literal} is not a JSON number; write null, or put it in quotes")
    return number

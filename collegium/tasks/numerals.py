"""Respells a table's numbers as Python reads them, whichever way a spreadsheet wrote them."""

import math
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Literal

from collegium.tasks.cells import StoredNumber
from collegium.tasks.errors import TaskError

Mark = Literal["point", "comma"]
Spelling = Mark | Literal["either"]
"""A column's decimal sign. With "either", nothing in its file showed one."""

_EXCEL_ERRORS = ("#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!")
MISSING = frozenset({"", "na", "n/a", "<na>", "nan", "null", "\\n", "none", "?", "-", ".", *_EXCEL_ERRORS})
# Python's own sign for grouping digits is the underscore, so float() reads what these tables give.
_COMMON = {"−": "-"} | dict.fromkeys(" \u00a0\u2009\u202f'’", "_")
_TO_PYTHON: dict[Mark, dict[int, str]] = {
    "point": str.maketrans(_COMMON | {",": "_"}),
    "comma": str.maketrans(_COMMON | {",": ".", ".": "_"}),
}
_PLAIN_SIGNS = b"0123456789.eE+-"
_CHOICES = frozenset(map(str, range(1, 21)))
_SAMPLE = 1000


def respell_numbers(
    source: str, columns: dict[str, list[str]], mark: Mark | None, notices: list[str]
) -> dict[str, Spelling]:
    """Rewrites the columns of numbers in place, with "" for a missing value, and says how each was spelt."""
    plain = {name for name, values in columns.items() if _is_plain(values)}
    readings: dict[str, list[Mark]] = {
        name: ["point"] if name in plain else _readings(values) for name, values in columns.items()
    }
    lists = [name for name in columns if readings[name] == ["comma"] and may_be_choices(columns[name])]
    shown = mark or _shown_mark(marks for name, marks in readings.items() if name not in lists)
    if mark != "comma":
        has_stored = any(isinstance(value, StoredNumber) for values in columns.values() for value in values)
        for name in lists:
            if _are_choices(source, name, columns[name], shown or ("point" if has_stored else None), notices):
                del readings[name]
    spellings: dict[str, Spelling] = {}
    for name, marks in readings.items():
        if name in plain:
            spellings[name] = "point"
        elif marks:
            _note_negatives(source, name, columns[name], notices)
            spellings[name] = _respell_column(source, name, columns[name], marks, shown)
        else:
            _note_strays(source, name, columns[name], notices)
    return spellings


def respell_as(source: str, columns: dict[str, list[str]], spellings: Mapping[str, Spelling]) -> None:
    """Rewrites, in place, columns that are known to hold numbers and how these are spelt."""
    readings = {name: _readings(columns[name]) for name in spellings}
    shown = _shown_mark(readings.values())
    for name, spelling in spellings.items():
        values = columns[name]
        marks = [mark for mark in readings[name] if spelling in (mark, "either")]
        if marks or all(map(is_missing, values)):
            _respell_column(source, name, values, marks or ["point"], shown)
        elif readings[name]:
            odd = next(value for value in values if _readings([value]) == readings[name])
            raise TaskError(
                f"{source}, column {name!r}: {odd} does not have a decimal {spelling}; "
                f"if this file has decimal {readings[name][0]}s, give --decimal {readings[name][0]}"
            )
        else:
            raise TaskError(
                f"{source}, column {name!r} held numbers in training, but here {_cause(values)}; "
                "mend that, or give a word that stands for no value as --missing"
            )


def is_missing(value: str) -> bool:
    return value.lower() in MISSING


def stray(values: list[str]) -> str | None:
    """The first value that is neither missing nor a number."""
    return next((value for value in values if not is_missing(value) and not _readings([value])), None)


def may_be_choices(values: list[str]) -> bool:
    """Whether each value may be the numbers of the boxes that someone ticked, such as 1,3."""
    answers = [value.split(",") for value in set(values) if not is_missing(value)]
    if not all(_CHOICES.issuperset(answer) and len(set(answer)) == len(answer) for answer in answers):
        return False
    # Where every comma is followed by a 5, they are halves.
    return any(answer[1:] not in ([], ["5"]) for answer in answers)


def _are_choices(source: str, name: str, values: list[str], mark: Mark | None, notices: list[str]) -> bool:
    example = next(value for value in values if "," in value)
    doubt = f"{source}, column {name!r}: {example} may be a number or a list of choices"
    as_text, as_numbers = f"give --text {name!r} for choices", "give --decimal comma for numbers"
    if mark is None:
        raise TaskError(f"{doubt}; {as_text}, or {as_numbers}")
    if mark == "point":
        notices.append(f"{doubt}, and was left as text since other numbers have points; {as_numbers}")
    else:
        notices.append(f"{doubt}, and was read as a number since others have commas; {as_text}")
    return mark == "point"


def _shown_mark(readings: Iterable[list[Mark]]) -> Mark | None:
    certain = {marks[0] for marks in readings if len(marks) == 1}
    return certain.pop() if len(certain) == 1 else None


def _respell_column(
    source: str, name: str, values: list[str], marks: list[Mark], shown: Mark | None
) -> Spelling:
    spelling: Spelling = shown if shown in marks else marks[0]
    if len(marks) > 1 and shown is None:
        if doubtful := next((value for value in values if "," in value), None):
            raise TaskError(
                f"{source}, column {name!r}: the comma in {doubtful} may mark decimals or thousands; "
                "say which sign marks decimals, with --decimal comma or --decimal point"
            )
        if not any("." in value for value in _written(values)):
            spelling = "either"
    values[:] = [_respell(value, "comma" if spelling == "comma" else "point") for value in values]
    return spelling


def _is_plain(values: list[str]) -> bool:
    """Whether a column is spelt as Python reads it, and could not be meant otherwise.

    Most columns of a large table are, and this finds it out with no step in Python for each value.
    """
    if "".join(values).encode().translate(None, _PLAIN_SIGNS):
        return False
    try:
        if not all(map(math.isfinite, map(float, filter(None, values)))):
            return False
    except ValueError:
        return False
    written = (value for value in values if value and not isinstance(value, StoredNumber))
    return any(not _is_number(value, "comma") for value in written)


def _written(values: list[str]) -> set[str]:
    """The values that are spelt in some person's way."""
    return {value for value in values if not isinstance(value, StoredNumber) and not is_missing(value)}


def _readings(values: list[str]) -> list[Mark]:
    """The decimal signs with which every value is a number or is missing."""
    if all(map(is_missing, values)):
        return []
    written = _written(values)
    return [mark for mark in _TO_PYTHON if all(_is_number(value, mark) for value in written)]


def _is_number(value: str, mark: Mark) -> bool:
    text = _for_python(value, mark)
    try:
        if "_" in value or not text.isascii() or not math.isfinite(float(text)):
            return False
        if "_" not in text:
            return True
        whole, _, rest = text.lstrip("+-").lower().replace("e", ".").partition(".")
        return "_" not in rest and whole == f"{int(whole):_}"
    except ValueError:
        return False


def _respell(value: str, mark: Mark) -> str:
    if isinstance(value, StoredNumber):
        return value
    return "" if is_missing(value) else _for_python(value, mark).replace("_", "")


def _for_python(value: str, mark: Mark) -> str:
    if not value.isascii() and all(unicodedata.east_asian_width(sign) == "F" for sign in value):
        value = unicodedata.normalize("NFKC", value)
    text = value.translate(_TO_PYTHON[mark])
    # Accounts write -5 as 5- or as (5).
    if text.endswith("-"):
        return f"-{text[:-1]}"
    return f"-{text[1:-1]}" if text.startswith("(") and text.endswith(")") else text


def _cause(values: list[str]) -> str:
    return f"{odd!r} is not a number" if (odd := stray(values)) else "it mixes decimal points and commas"


def _note_negatives(source: str, name: str, values: list[str], notices: list[str]) -> None:
    if odd := next((value for value in values if value.endswith((")", "-")) and not is_missing(value)), None):
        notices.append(
            f"{source}, column {name!r}: {odd} was read as a negative number; if not, give --text {name!r}"
        )


def _note_strays(source: str, name: str, values: list[str], notices: list[str]) -> None:
    sample = values[:_SAMPLE]
    numbers = sum(bool(_readings([value.strip("%$€£ \u00a0")])) for value in sample)
    if 2 * numbers > len(sample):
        notices.append(f"{source}, column {name!r}: left as text, because {_cause(values)}")

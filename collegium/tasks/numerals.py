"""Respells a table's numbers as Python reads them, whichever way a spreadsheet wrote them."""

import re
from typing import Literal

from collegium.tasks.errors import TaskError

Mark = Literal["point", "comma"]
MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "?", "-", "."})
_MARKS: dict[Mark, tuple[str, str]] = {"point": (".", ","), "comma": (",", ".")}
_GROUPING = " \u00a0\u202f'’"
_NUMBER = {
    name: re.compile(
        rf"[-+−]?(?=[{mark}]?\d)(\d*|[1-9]\d{{0,2}}([{other}{_GROUPING}]\d{{3}})+)([{mark}]\d*)?([eE][-+]?\d{{1,2}})?",
        re.ASCII,
    )
    for name, (mark, other) in _MARKS.items()
}


def respell_numbers(
    source: str, columns: dict[str, list[str]], mark: Mark | None, notices: list[str]
) -> set[str]:
    """Rewrites the columns of numbers in place, with "" for a missing value, and returns their names."""
    readings = {name: _readings(values) for name, values in columns.items()}
    certain = {marks[0] for marks in readings.values() if len(marks) == 1}
    mark = mark or (certain.pop() if len(certain) == 1 else None)
    for name, marks in readings.items():
        values = columns[name]
        if not marks:
            _note_strays(source, name, values, notices)
            continue
        doubtful = next((value for value in values if "," in value), None)
        if len(marks) > 1 and mark is None and doubtful:
            raise TaskError(
                f"{source}, column {name!r}: the comma in {doubtful} may mark decimals or thousands; "
                "say which sign marks decimals, with --decimal comma or --decimal point"
            )
        values[:] = [_respell(value, mark if mark in marks else marks[0]) for value in values]
    return {name for name, marks in readings.items() if marks}


def stray(values: list[str]) -> str | None:
    """The first value that is neither missing nor a number."""
    return next((value for value in values if value.lower() not in MISSING and not _readings([value])), None)


def _readings(values: list[str]) -> list[Mark]:
    given = {value for value in values if value.lower() not in MISSING}
    return [name for name, number in _NUMBER.items() if given and all(map(number.fullmatch, given))]


def _respell(value: str, mark: Mark) -> str:
    if value.lower() in MISSING:
        return ""
    decimal, thousands = _MARKS[mark]
    return value.translate(str.maketrans(f"{decimal}−", ".-", thousands + _GROUPING))


def _note_strays(source: str, name: str, values: list[str], notices: list[str]) -> None:
    numbers = sum(bool(_readings([value.strip("%$€£ \u00a0")])) for value in values[:1000])
    if 2 * numbers > len(values[:1000]):
        cause = f"{odd!r} is not a number" if (odd := stray(values)) else "it mixes decimal points and commas"
        notices.append(f"{source}, column {name!r}: left as text, because {cause}")

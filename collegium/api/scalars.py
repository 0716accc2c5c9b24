"""Scalars as manifests spell them: quantities, durations and names."""

import re
from datetime import timedelta
from decimal import Decimal
from pathlib import PurePosixPath
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field, PlainSerializer, WithJsonSchema

_SUFFIXES = {"n": -9, "u": -6, "m": -3, "": 0, "k": 3, "M": 6}
_SECONDS = {"d": 86400, "h": 3600, "m": 60, "s": 1, "ms": 0.001}
QUANTITY_PATTERN = r"^([0-9]{1,12}(\.[0-9]{0,18})?|\.[0-9]{1,18})([numkM]?)$"
DURATION_PATTERN = r"^([0-9]{1,6}(\.[0-9]{1,6})?(ms|s|m|h|d)){1,5}$"


def parse_quantity(value: object) -> Decimal:
    plain = format(Decimal(str(value)), "f") if type(value) in (float, Decimal) else str(value)
    match = re.fullmatch(QUANTITY_PATTERN, plain)
    if not match:
        raise ValueError(f'{value!r} is not a quantity; write a number of zero or more, such as 25 or "0.05"')
    return Decimal(match[1]).scaleb(_SUFFIXES[match[3]])


def format_quantity(value: Decimal) -> str:
    return format(value.normalize(), "f")


def parse_duration(value: object) -> timedelta:
    if isinstance(value, timedelta):
        return value
    if not isinstance(value, str) or not re.fullmatch(DURATION_PATTERN, value):
        raise ValueError(f"{value!r} is not a duration; give it a unit, as in 90s, 45m, 1h30m or 30d")
    parts = re.findall(r"([\d.]+)(ms|[smhd])", value)
    duration = timedelta(seconds=sum(float(number) * _SECONDS[unit] for number, unit in parts))
    if duration < timedelta(milliseconds=1):
        raise ValueError("a duration must be longer than zero")
    return duration


def format_duration(value: timedelta) -> str:
    hours, rest = divmod(round(value.total_seconds() * 1000), 3_600_000)
    minutes, milliseconds = divmod(rest, 60_000)
    parts = [(hours, "h"), (minutes, "m"), (milliseconds / 1000, "s")]
    return "".join(f"{number:g}{unit}" for number, unit in parts if number) or "0s"


def check_path(path: str) -> str:
    """Refuses a path that could leave its folder, or that Git would not check out."""
    parts = path.split("/")
    if any(part in ("", ".", "..") or part.lower() == ".git" for part in parts):
        raise ValueError(f"{path!r} is not a plain relative path, such as src/model.py")
    if re.search(r"[\x00-\x1f\\]", path) or max(len(part.encode()) for part in parts) > 255:
        raise ValueError(f"{path!r} has a control character, a backslash or a name over 255 bytes")
    if PurePosixPath(path).is_relative_to(".collegium"):
        raise ValueError(f"{path!r} is in .collegium/, which the platform keeps for its own facts")
    return path


def _require_text(value: object) -> object:
    if isinstance(value, int | float):
        raise ValueError("YAML read this as a number; put it in quotes")
    return value


Quantity = Annotated[
    Decimal,
    BeforeValidator(parse_quantity),
    PlainSerializer(format_quantity, return_type=str, when_used="json"),
    WithJsonSchema({"anyOf": [{"type": "integer"}, {"type": "string"}], "pattern": QUANTITY_PATTERN}),
]
Duration = Annotated[
    timedelta,
    BeforeValidator(parse_duration),
    PlainSerializer(format_duration, return_type=str, when_used="json"),
    WithJsonSchema({"type": "string", "pattern": DURATION_PATTERN, "maxLength": 80}),
]
_LABEL = "[a-z0-9]([-a-z0-9]*[a-z0-9])?"
Name = Annotated[str, Field(pattern=rf"^{_LABEL}(\.{_LABEL})*$", max_length=253)]
ModelName = Annotated[str, Field(pattern=rf"^{_LABEL}/[!-~]+$", max_length=253)]
Digest = Annotated[str, Field(pattern=r"^sha256:[0-9a-f]{64}$", max_length=71)]
Commit = Annotated[str, Field(pattern=r"^[0-9a-f]{40}$", max_length=40)]
NameOrCommit = Annotated[Name, BeforeValidator(_require_text)]
FilePath = Annotated[str, Field(max_length=1024), AfterValidator(check_path)]

"""Turns a file's bytes into text, and YAML text into plain values."""

from collections.abc import Sized
from typing import Any

from collegium.api.base import CollegiumError
from collegium.documents import MAX_BYTES, parse_documents
from collegium.tasks.errors import TaskError
from collegium.tasks.read_options import ReadOptions


def decode(name: str, content: bytes, encoding: str = "utf-8-sig") -> str:
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise TaskError(f"{name}, line {line}: not UTF-8 text; save the file as UTF-8") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise TaskError(f"{name}, line {line}: a zero byte, so not UTF-8 text; save the file as UTF-8")
    return text


def decode_rows(name: str, content: bytes, options: ReadOptions) -> str:
    """The text of a file of rows, with no byte order mark and with plain line ends."""
    encoding, option = options.encoding or "UTF-8", f"{options.prefix}encoding"
    mend = (
        f"give {option} the file's own, such as windows-1252 (Excel's CSV in Western Europe and America) "
        "or utf-16 (its Unicode Text)"
    )
    try:
        text = content.decode(encoding)
    except LookupError:
        raise TaskError(f"{option}: there is no encoding {encoding!r}; {mend}") from None
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise TaskError(f"{name}, line {line}: not {encoding} text; {mend}") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise TaskError(f"{name}, line {line}: a zero byte, so not {encoding} text; {mend}")
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def read_settings(name: str, content: bytes) -> dict[str, Any]:
    try:
        settings, *more = parse_documents(name, content) or [{}]
    except CollegiumError as error:
        raise TaskError(str(error)) from None
    if more or not isinstance(settings, dict):
        raise TaskError(f"{name}: expected one YAML document, with lines of `field: value`")
    _check_expansion(name, settings)
    return settings


def _check_expansion(name: str, settings: object) -> None:
    """A few lines of aliases can stand for gigabytes, which an error message would then spell out."""
    pending, size = [settings], 0
    while pending:
        value = pending.pop()
        size += 1 + (len(value) if isinstance(value, Sized) else 0)
        if size > MAX_BYTES:
            raise TaskError(f"{name}: its aliases expand to over 2 MiB; write the values out")
        if isinstance(value, list | tuple | dict):
            pending.extend(value.items() if isinstance(value, dict) else value)

"""Results go to standard output, and everything else to standard error."""

import json
import re
import sys
from collections.abc import Sequence
from typing import Any


def printable(text: str) -> str:
    """Models and candidates write much of what is shown. None of it may command the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", text)


def show(text: str) -> None:
    print(printable(text), flush=True)


def tell(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def show_json(document: Any) -> None:
    print(json.dumps(document, indent=2))


def figure(value: float | None) -> str:
    return "-" if value is None else f"{value:.6g}"


def columns(rows: Sequence[Sequence[object]]) -> str:
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    lines = ("  ".join(f"{cell!s:{width}}" for cell, width in zip(row, widths, strict=True)) for row in rows)
    return "\n".join(line.rstrip() for line in lines)

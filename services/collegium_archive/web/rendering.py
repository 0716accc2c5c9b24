"""Turns a template into a response. Every value is escaped, and the policy lets no other script run."""

import json
from contextlib import suppress
from decimal import Decimal
from pathlib import Path
from typing import Any

import jinja2
from fastapi.responses import HTMLResponse

from collegium.decisions.budget import to_usd

STATIC = Path(__file__).parent / "static"
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_TONES = {
    "good": ("Confirmed", "Reproduced", "Supported", "Accept", "scored"),
    "bad": ("Failed", "Falsified", "Reject", "crashed", "invalid", "timeout"),
    "warn": ("NotConfirmed", "Inconclusive", "Partly", "Suspended", "Waiting", "SelfReported", "error"),
    "live": ("Running", "Baselining", "Confirming"),
}


def figure(value: float | None, digits: int = 4) -> str:
    if value is None:
        return "–"
    return f"{value:,.0f}" if 10**digits <= abs(value) < 1e9 else f"{value:.{digits}g}".replace("-", "−")


def signed(value: float | None) -> str:
    return "–" if value is None else "+" * (value > 0) + figure(value, 3)


def usd(amount: Decimal | float) -> str:
    return f"${amount:,.2f}" if amount >= 1 or not amount else f"${amount:.4f}"


def duration(seconds: float) -> str:
    for unit, size in (("d", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds:.3g} s"


def arguments(written: str) -> dict[str, str]:
    """A tool call's arguments by name, with their line breaks as line breaks."""
    with suppress(ValueError, AttributeError, RecursionError):
        named = json.loads(written).items()
        return {name: value if isinstance(value, str) else json.dumps(value) for name, value in named}
    return {"input": written}


def tone(word: str) -> str:
    return next((name for name, words in _TONES.items() if word in words), "plain")


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("collegium_archive.web"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_FILTERS = (figure, signed, usd, to_usd, duration, arguments, tone)
_TEMPLATES.filters |= {function.__name__: function for function in _FILTERS}


def page(template: str, status: int = 200, **values: Any) -> HTMLResponse:
    return HTMLResponse(_TEMPLATES.get_template(f"{template}.html").render(values), status, HEADERS)

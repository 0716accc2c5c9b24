"""Turns a template into a response. Every value is escaped, and the policy lets no other script run."""

from decimal import Decimal
from pathlib import Path
from typing import Any

import jinja2
from fastapi.responses import HTMLResponse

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


def tone(word: str) -> str:
    return next((name for name, words in _TONES.items() if word in words), "plain")


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("collegium_archive.web"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {function.__name__: function for function in (figure, signed, usd, duration, tone)}


def page(template: str, status: int = 200, **values: Any) -> HTMLResponse:
    return HTMLResponse(_TEMPLATES.get_template(f"{template}.html").render(values), status, HEADERS)

"""Turns a template into a response. Every value is escaped, and the policy lets no other script run."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from decimal import Decimal
from pathlib import Path
from typing import Any

import jinja2
from fastapi import Request, Response
from fastapi.responses import HTMLResponse
from markupsafe import Markup, escape
from starlette.types import Receive, Scope, Send

from collegium.api.record import Contribution
from collegium.decisions.budget import to_usd
from collegium.decisions.formulas import as_read
from collegium.figures import all_apart, apart
from collegium_archive.routes.gate import COOKIE
from collegium_archive.web.diffs import marked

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
    "warn": (
        "NotConfirmed",
        "Inconclusive",
        "Partly",
        "SelfReported",
        "error",
        "Suspended",
        "Waiting",
        "Stalled",
        "Stopped",
    ),
    "live": ("Running", "Baselining", "Confirming", "Working"),
}


def figure(value: float | None, digits: int = 4) -> str:
    if value is None:
        return "–"
    return f"{value:,.0f}" if 10**digits <= abs(value) < 1e9 else f"{value:.{digits}g}".replace("-", "−")


def change(old: float, new: float) -> str:
    return " → ".join(apart(old, new)).replace("-", "−")


def scores(some: Iterable[Contribution]) -> dict[float, str]:
    """For a column of them. Differences beyond the tenth digit are a sum's rounding, and get no room."""
    rounded = {one.score: float(f"{one.score:.10g}") for one in some if one.score is not None}
    shown = all_apart(rounded.values())
    return {score: shown[near].replace("-", "−") for score, near in rounded.items()}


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


def with_code(message: str) -> Markup:
    """Messages are written for a terminal too, and so put a command between backticks."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(message))))


def tone(word: str) -> str:
    return next((name for name, words in _TONES.items() if word in words), "plain")


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("collegium_archive.web"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_FILTERS = (
    figure,
    change,
    scores,
    marked,
    signed,
    usd,
    to_usd,
    duration,
    arguments,
    with_code,
    tone,
    as_read,
)
_TEMPLATES.filters |= {function.__name__: function for function in _FILTERS}


class _Page(HTMLResponse):
    """It is rendered as it is sent, when the request is at hand to say whether to offer logging out."""

    def __init__(self, template: str, status: int, values: dict[str, Any]) -> None:
        super().__init__(status_code=status, headers=HEADERS)
        self._template = _TEMPLATES.get_template(f"{template}.html")
        self._values = values

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_logged_in = "claims" in scope and COOKIE in Request(scope).cookies
        self.body = self.render(self._template.render(self._values, is_logged_in=is_logged_in))
        self.headers["Content-Length"] = str(len(self.body))
        await super().__call__(scope, receive, send)


def page(template: str, status: int = 200, **values: Any) -> Response:
    return _Page(template, status, values)

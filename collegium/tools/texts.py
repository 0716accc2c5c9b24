"""The templates of what tools say, and the filters that agents' prompts share with them."""

import re
from collections.abc import Callable
from typing import Any

import jinja2

from collegium.clipping import beginning, clip


def fenced(text: str, path: str = "") -> str:
    """In a fence that nothing in the text can close."""
    longest_run = max((len(run) for run in re.findall(r"`+", text)), default=0)
    fence = "`" * max(3, longest_run + 1)
    language = "python" if path.endswith(".py") else ""
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


@jinja2.pass_context
def _clip(context: jinja2.runtime.Context, text: str, characters: int) -> str:
    """Clips to `characters` times the `scale`, which an agent lowers until its prompt fits."""
    return clip(text, int(characters * context.get("scale", 1)))


def _duration(seconds: float) -> str:
    if seconds < 600:
        return f"{seconds:.3g} s"
    return f"{seconds / 60:.0f} minutes" if seconds < 7200 else f"{seconds / 3600:.3g} hours"


def environment(*loaders: jinja2.BaseLoader, **filters: Callable[..., str]) -> jinja2.Environment:
    """With the tools' own templates and filters, and those given."""
    templates = jinja2.Environment(
        loader=jinja2.ChoiceLoader([*loaders, jinja2.PackageLoader("collegium.tools")]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= filters | {
        "beginning": beginning,
        "clip": _clip,
        "duration": _duration,
        "fenced": fenced,
        "figure": lambda score, digits=6: f"{score:.{digits}g}",
        "line": lambda text, characters: clip(" ".join(text.split()), characters),
    }
    return templates


_TEMPLATES = environment()


def render(name: str, templates: jinja2.Environment = _TEMPLATES, /, **values: Any) -> str:
    """Renders a template, and removes the extra blank lines of its empty parts, except in fenced code."""
    text = templates.get_template(f"{name}.md").render(values).strip()
    return re.sub(r"(?ms)(^(`{3,})\w*$.*?^\2$)|\n{3,}", lambda found: found[1] or "\n\n", text)

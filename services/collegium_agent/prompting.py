"""The templates of prompts, and the filters that they use."""

import re
from collections.abc import Mapping
from difflib import unified_diff
from functools import cache
from importlib import metadata

import jinja2

from collegium.clipping import beginning, clip

MOST_OTHER_PACKAGES = 40
_RESEARCH_LIBRARIES = frozenset(
    "python numpy scipy pandas polars pyarrow scikit-learn scikit-image statsmodels sympy mpmath networkx "  # noqa: SIM905
    "numba cython joblib torch torchvision torchaudio triton jax flax tensorflow keras transformers "
    "sentence-transformers xgboost lightgbm catboost optuna cvxpy ortools pillow opencv-python".split()
)


@jinja2.pass_context
def _clip(context: jinja2.runtime.Context, text: str, characters: int) -> str:
    """All clipped parts of a prompt shrink together."""
    return clip(text, int(characters * context["scale"]))


def _fenced(text: str, path: str = "") -> str:
    """In a fence that nothing in the text can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`{3,}", text))])
    language = "python" if path.endswith(".py") else ""
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


def _packages(installed: list[str]) -> str:
    """Research libraries with their versions, and then whatever else the image's maker added."""
    names = {package: package.partition(" ")[0].lower() for package in installed}
    known = sorted(
        (one for one in names if names[one] in _RESEARCH_LIBRARIES), key=lambda one: names[one] != "python"
    )
    others = [name for name in names.values() if name not in _RESEARCH_LIBRARIES | _own_packages()]
    more = len(others) - MOST_OTHER_PACKAGES
    return ", ".join(known + others[:MOST_OTHER_PACKAGES]) + (f", and {more} more" if more > 0 else "")


@cache
def _own_packages() -> frozenset[str]:
    """What is installed only because Collegium needs it. That is of no use to a solution."""
    found, waiting = {"pip", "setuptools", "wheel"}, [("collegium", "dev")]
    seen = set(waiting)
    while waiting:
        name, extra = waiting.pop()
        found.add(name)
        for installed in metadata.distributions(name=name):
            for line in installed.requires or ():
                if "extra ==" in line and not re.search(rf"extra == .{re.escape(extra)}['\"]", line):
                    continue
                required = re.match(r"([\w.-]+)\s*(?:\[(.*?)\])?", line)
                assert required
                needed = {
                    (required[1].lower().replace("_", "-"), one) for one in (required[2] or "").split(",")
                }
                waiting += needed - seen
                seen |= needed
    return frozenset(found)


def _compared(files: Mapping[str, str], base: Mapping[str, str]) -> str:
    """The files that differ from the base's: each whole, or as a diff if that is much shorter."""
    shown = []
    for path, text in files.items():
        if text != base.get(path):
            lines = unified_diff(base.get(path, "").splitlines(), text.splitlines(), lineterm="", n=2)
            diff = "\n".join(list(lines)[2:])
            is_short = 2 * len(diff) < len(text)
            title = f"{path}, as a diff from the one to edit" if is_short else path
            code = _fenced(clip(diff, 8000)) if is_short else _fenced(clip(text, 8000), path)
            shown.append(f"{title}\n{code}")
    return "\n".join(shown)


def _duration(seconds: float) -> str:
    if seconds < 600:
        return f"{seconds:.3g} s"
    return f"{seconds / 60:.0f} minutes" if seconds < 7200 else f"{seconds / 3600:.3g} hours"


TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("collegium_agent", "prompts"),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters |= {
    "beginning": beginning,
    "clip": _clip,
    "compared": _compared,
    "duration": _duration,
    "fenced": _fenced,
    "figure": lambda score, digits=6: f"{score:.{digits}g}",
    "packages": _packages,
}

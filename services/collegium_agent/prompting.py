"""The templates of prompts, and the filters that they use."""

import re
from collections.abc import Mapping
from difflib import unified_diff
from functools import cache, lru_cache
from importlib import metadata

import jinja2

from collegium.clipping import clip
from collegium.tools.texts import environment, fenced

MOST_OTHER_PACKAGES = 40
_RESEARCH_LIBRARIES = frozenset(
    "python numpy scipy pandas polars pyarrow scikit-learn scikit-image statsmodels sympy mpmath networkx "  # noqa: SIM905
    "numba cython joblib torch torchvision torchaudio triton jax flax tensorflow keras transformers "
    "sentence-transformers xgboost lightgbm catboost optuna cvxpy ortools pillow opencv-python".split()
)


@lru_cache(maxsize=1)
def _packages(installed: tuple[str, ...]) -> str:
    """Research libraries with their versions, and then whatever else the image's maker added."""
    names = {package: package.partition(" ")[0].lower() for package in installed}
    research = [package for package, name in names.items() if name in _RESEARCH_LIBRARIES]
    research.sort(key=lambda package: names[package] != "python")
    own = _own_packages()
    others = [name for name in names.values() if name not in _RESEARCH_LIBRARIES and name not in own]
    listed = ", ".join(research + others[:MOST_OTHER_PACKAGES])
    left_out = len(others) - MOST_OTHER_PACKAGES
    return f"{listed}, and {left_out} more" if left_out > 0 else listed


@cache
def _own_packages() -> frozenset[str]:
    """What is installed only because Collegium needs it. That is of no use to a solution."""
    waiting = [("collegium", "dev")]
    seen = set(waiting)
    while waiting:
        new = _requirements(*waiting.pop()) - seen
        waiting += new
        seen |= new
    return frozenset(name for name, _ in seen) | {"pip", "setuptools", "wheel"}


def _requirements(package: str, extra: str) -> set[tuple[str, str]]:
    """What an installed package needs with one extra, as pairs of a name and an extra ("" for none)."""
    needed = set()
    for installed in metadata.distributions(name=package):
        for line in installed.requires or ():
            if "extra ==" in line and not re.search(rf"extra == .{re.escape(extra)}['\"]", line):
                continue
            required = re.match(r"([\w.-]+)\s*(?:\[(.*?)\])?", line)
            assert required
            name = required[1].lower().replace("_", "-")
            extras = (required[2] or "").split(",")
            needed |= {(name, one) for one in extras}
    return needed


def _compared(files: Mapping[str, str], base: Mapping[str, str]) -> str:
    """The files that differ from the base's: each whole, or as a diff if that is much shorter."""
    shown = []
    for path, text in files.items():
        if text == base.get(path):
            continue
        lines = list(unified_diff(base.get(path, "").splitlines(), text.splitlines(), lineterm="", n=2))
        diff = "\n".join(lines[2:])  # Without the --- and +++ lines.
        if 2 * len(diff) < len(text):
            shown.append(f"{path}, as a diff from the one to edit\n{fenced(clip(diff, 8000))}")
        else:
            shown.append(f"{path}\n{fenced(clip(text, 8000), path)}")
    return "\n".join(shown)


TEMPLATES = environment(
    jinja2.PackageLoader("collegium_agent", "prompts"),
    compared=_compared,
    packages=lambda installed: _packages(tuple(installed)),
)

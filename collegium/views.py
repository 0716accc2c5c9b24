"""The names of the record's views. `collegium --help` lists them, so this imports nothing slow."""

from typing import Literal

ViewName = Literal[
    "leaders",
    "most-built-on",
    "leaves",
    "underexplored",
    "unverified",
    "contested",
    "open-hypotheses",
    "recent",
    "tags",
    "contributors",
    "clusters",
]

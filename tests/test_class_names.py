"""One name stands for one class, so that a reader can search for it and find one definition."""

import ast
from collections import defaultdict
from fnmatch import fnmatch
from pathlib import Path

ROOT = Path(__file__).parents[1]
SOURCES = ("collegium", "cli", "operator", "services")
LEFT_OUT = (
    # Tasks' own folders are copied into sandboxes, and are no part of a package.
    "collegium/tasks/builtin/*/*",
    "cli/collegium_cli/scaffold/*/*",
)
PUBLIC_CLASHES: set[str] = set()
"""Names that a release offered for two classes, so that neither can be renamed."""


def definitions():
    """Each class name, with the places that define it."""
    places = defaultdict(list)
    for source in SOURCES:
        for path in sorted((ROOT / source).rglob("*.py")):
            name = path.relative_to(ROOT).as_posix()
            if any(fnmatch(name, pattern) for pattern in LEFT_OUT):
                continue
            for node in ast.walk(ast.parse(path.read_bytes())):
                if isinstance(node, ast.ClassDef):
                    places[node.name].append(f"{name}:{node.lineno}")
    return places


def test_no_class_name_is_defined_twice():
    found = definitions()
    assert "Campaign" in found
    clashes = {name: places for name, places in found.items() if len(places) > 1}
    assert {name: clashes[name] for name in clashes.keys() - PUBLIC_CLASHES} == {}

"""When two solutions are the same."""

import ast
import json
import warnings
from collections.abc import Mapping
from hashlib import sha256


def fingerprint(files: Mapping[str, str]) -> str:
    """Equal for solutions that differ only in line endings or, in Python, in comments and layout."""
    essence = {path: _essence(path, text) for path, text in files.items()}
    return sha256(json.dumps(essence, sort_keys=True).encode()).hexdigest()


def _essence(path: str, text: str) -> str:
    if path.endswith(".py"):
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.dump(ast.parse(text))
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            pass
    return text.replace("\r\n", "\n").rstrip()

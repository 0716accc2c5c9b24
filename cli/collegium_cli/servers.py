"""Gives --database and --blobs to every command that takes --state."""

import inspect
import os
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

from collegium.variables import BLOBS_VARIABLE, DATABASE_VARIABLE

_OPTIONS = {
    "database": (DATABASE_VARIABLE, "PostgreSQL in place of SQLite. The state folder remembers it."),
    "blobs": (BLOBS_VARIABLE, "s3://bucket/prefix in place of a folder. The state folder remembers it."),
}


def with_servers(command: Callable[..., None]) -> Callable[..., None]:
    signature = inspect.signature(command)
    if "state" not in signature.parameters:
        return command

    @wraps(command)
    def wrapped(**arguments: Any) -> None:
        for name, (variable, _) in _OPTIONS.items():
            if url := arguments.pop(name):
                os.environ[variable] = url
        command(**arguments)

    kinds = {
        name: Annotated[str | None, typer.Option(metavar="URL", help=text)]
        for name, (_, text) in _OPTIONS.items()
    }
    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)
        for name, kind in kinds.items()
    ]
    wrapped.__signature__ = signature.replace(parameters=[*signature.parameters.values(), *added])  # type: ignore[attr-defined]
    wrapped.__annotations__ = command.__annotations__ | kinds
    return wrapped


def given() -> dict[str, str]:
    """Those that this command was told, by a flag or in its environment."""
    return {name: os.environ[name] for name in (DATABASE_VARIABLE, BLOBS_VARIABLE) if os.environ.get(name)}

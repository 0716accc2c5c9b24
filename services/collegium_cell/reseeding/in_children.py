"""Keeps a run's children reseeded when the code gives them a PYTHONPATH or an environment of its own."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from functools import wraps
from types import ModuleType
from typing import Any


def patch(reseeded: Callable[[Mapping[str, str]], dict[str, str]], module: ModuleType) -> None:
    """`reseeded` gives the variables to add to an environment."""
    plain_init = module.Popen.__init__

    @wraps(plain_init)
    def init(self: Any, *arguments: Any, env: Mapping[Any, Any] | None = None, **options: Any) -> None:
        # `env` is the eleventh parameter.
        if len(arguments) < 11:
            given = os.environ if env is None else {os.fsdecode(k): os.fsdecode(v) for k, v in env.items()}
            options["env"] = {**given, **reseeded(given)}
        plain_init(self, *arguments, **options)

    module.Popen.__init__ = init

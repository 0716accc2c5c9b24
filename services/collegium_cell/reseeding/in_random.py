"""Reseeds `random`. Its functions, `Random` and subclasses all end in one method of the C class below."""

from __future__ import annotations

from types import ModuleType
from typing import Any

from .methods import replace_method
from .mixer import Mixer

NAME = "random"
MODULES = ("_random",)


def patch(mixer: Mixer, module: ModuleType) -> None:
    plain_seed = module.Random.seed

    def seed(self: Any, value: Any = None) -> None:
        if value is None:
            plain_seed(self)
            return
        # The number that Python itself would use. It has turned text and bytes into integers by now.
        number = abs(value) if isinstance(value, int) else hash(value) % 2**64
        plain_seed(self, number << 32 | mixer.salt)
        mixer.record(NAME)

    replace_method(module.Random, "seed", seed)

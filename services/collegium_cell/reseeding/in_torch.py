"""Reseeds PyTorch. `torch.manual_seed` and each device's own all end in `Generator.manual_seed`."""

from __future__ import annotations

from types import ModuleType
from typing import Any

from .methods import replace_method
from .mixer import Mixer

NAME = "PyTorch"
MODULES = ("torch",)


def patch(mixer: Mixer, module: ModuleType) -> None:
    generator = module.Generator
    plain_manual_seed = generator.manual_seed
    plain_initial_seed = generator.initial_seed
    plain_seed = generator.seed

    def manual_seed(self: Any, seed: Any) -> Any:
        # PyTorch goes first, to refuse a bad seed and to make a negative one positive.
        plain_manual_seed(self, seed)
        number = plain_initial_seed(self)
        # The cell seeds a preloaded PyTorch, which puts off seeding a GPU until the GPU is first used.
        is_the_cells = self.device.type != "cpu" and number == mixer.run_seed
        if not is_the_cells:
            mixer.record(NAME)
        return plain_manual_seed(self, number ^ mixer.salt)

    # These two take the salt out again, so that seeding with what they return repeats the stream.
    def initial_seed(self: Any) -> int:
        return int(plain_initial_seed(self)) ^ mixer.salt

    def seed(self: Any) -> int:
        return int(plain_seed(self)) ^ mixer.salt

    for method in (manual_seed, initial_seed, seed):
        replace_method(generator, method.__name__, method)

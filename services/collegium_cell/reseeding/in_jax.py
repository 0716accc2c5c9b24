"""Reseeds JAX. `jax.random.key` and `PRNGKey` both end in `random_seed`."""

from __future__ import annotations

import importlib
from types import ModuleType
from typing import Any

from .mixer import Mixer

NAME = "JAX"
MODULES = ("jax._src.random.prng", "jax._src.prng")
"""Where newer and older versions define it."""


def patch(mixer: Mixer, module: ModuleType) -> None:
    plain_seed, fold_in = module.random_seed, module.random_fold_in
    if plain_seed.__module__ != module.__name__:
        # It is only passed on from the other module, which is patched itself.
        return
    salt = importlib.import_module("numpy").uint32(mixer.salt)

    def random_seed(*arguments: Any, **options: Any) -> Any:
        # The key is changed and not the seed, which under `jit` or `vmap` has no value yet.
        key = fold_in(plain_seed(*arguments, **options), salt)
        mixer.record(NAME)
        return key

    vars(module)["random_seed"] = random_seed

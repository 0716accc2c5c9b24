"""Reseeds NumPy, and with it the `random_state` of scikit-learn, SciPy and pandas."""

from __future__ import annotations

from types import ModuleType
from typing import Any

from .methods import replace_method
from .mixer import Mixer

NAME = "NumPy"
MODULES = ("numpy.random",)


def patch(mixer: Mixer, module: ModuleType) -> None:
    _patch_legacy_seeding(mixer, module)
    _patch_seed_sequences(mixer, module)


def _patch_legacy_seeding(mixer: Mixer, module: ModuleType) -> None:
    """For `numpy.random.seed` and `RandomState`."""
    plain_seeding = module.MT19937._legacy_seeding

    def legacy_seeding(self: Any, seed: Any) -> None:
        # NumPy goes first, to refuse a bad seed and to turn every form of a good one into a state.
        plain_seeding(self, seed)
        if seed is not None:
            plain_seeding(self, self.state["state"]["key"] ^ mixer.salt)
            mixer.record(NAME)

    replace_method(module.MT19937, "_legacy_seeding", legacy_seeding)


def _patch_seed_sequences(mixer: Mixer, module: ModuleType) -> None:
    """For `default_rng` and every bit generator, which all take their state from a `SeedSequence`."""
    sequence_class = module.SeedSequence
    plain_state = sequence_class.generate_state
    plain_entropy = module.bit_generator.randbits

    def draw_entropy(bits: int) -> int:
        """An unseeded sequence looks like a seeded one, so its entropy is made to end in the salt."""
        return int(plain_entropy(bits)) >> 32 << 32 | mixer.salt

    def is_drawn(entropy: Any) -> bool:
        return isinstance(entropy, int) and entropy % 2**32 == mixer.salt

    def generate_state(self: Any, *arguments: Any, **options: Any) -> Any:
        # Drawn entropy is mixed too, so that code which saves it and seeds with it gets the same stream.
        mixed = sequence_class([mixer.salt, *self.pool.tolist()], pool_size=self.pool_size)
        state = plain_state(mixed, *arguments, **options)
        if not is_drawn(self.entropy):
            mixer.record(NAME)
        return state

    module.bit_generator.randbits = draw_entropy
    replace_method(sequence_class, "generate_state", generate_state)

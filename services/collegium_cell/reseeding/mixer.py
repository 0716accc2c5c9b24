"""What a run mixes into seeds, and its record of the libraries in which it did."""

from __future__ import annotations

import _random
import os
import sys
from contextlib import suppress
from types import FrameType


class Mixer:
    def __init__(self, run_seed: int, folder: str) -> None:
        self.run_seed = run_seed
        self.salt = _scramble(run_seed)
        self._folder = folder
        self._recorded: set[str] = set()

    def record(self, library: str) -> None:
        """Leaves a file at once, since a process may be killed and inherits no connection to the cell."""
        if library in self._recorded or self._is_importing_a_library():
            return
        with suppress(OSError):
            os.close(os.open(mark_path(self._folder, library), os.O_WRONLY | os.O_CREAT, 0o600))
            self._recorded.add(library)

    def _is_importing_a_library(self) -> bool:
        """Whether the innermost module that is being run is neither the program nor a file of the run's."""
        frame: FrameType | None = sys._getframe()
        while frame:
            code = frame.f_code
            if code.co_name == "<module>" and code.co_filename.startswith("/"):
                is_program = frame.f_globals.get("__name__") == "__main__"
                return not is_program and not code.co_filename.startswith(f"{self._folder}/")
            frame = frame.f_back
        return False


def mark_path(folder: str, library: str) -> str:
    return f"{folder}/reseeded-{library}"


def _scramble(run_seed: int) -> int:
    """Unscrambled, it would cancel out in code that seeds with $SEED."""
    generator = _random.Random()
    # Python 3.9's constructor reads a seed otherwise than later ones, and a run may use several Pythons.
    generator.seed(run_seed)
    return generator.getrandbits(32)

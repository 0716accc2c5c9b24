"""Runs an arm on tasks and seeds, and keeps the curves, so that a benchmark can go on where it stopped."""

from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

SEEDS = range(20)
SHORT, LONG = 150, 1000
"""No tool is told its budget, so a short search is the beginning of a long one."""
Search = Callable[[str, int, int], list[float]]
"""From a task's name, a seed and a number of experiments, to the true score after each."""


@dataclass(frozen=True)
class Curves:
    folder: Path
    processes: int

    def of(self, arm: str, search: Search, task: str, seeds: range, experiments: int) -> np.ndarray:
        """A row for each seed, and a column for each experiment, after one for the start."""
        path = self._path(arm, task, seeds, experiments)
        if not path.exists():
            with ProcessPoolExecutor(self.processes) as pool:
                rows = list(pool.map(partial(search, task), seeds, [experiments] * len(seeds)))
            path.parent.mkdir(parents=True, exist_ok=True)
            np.save(path, np.array(rows))
        return self.kept(arm, task, seeds, experiments)

    def kept(self, arm: str, task: str, seeds: range, experiments: int) -> np.ndarray:
        return np.asarray(np.load(self._path(arm, task, seeds, experiments)))

    def _path(self, arm: str, task: str, seeds: range, experiments: int) -> Path:
        return self.folder / "curves" / f"{arm}, {task}, {seeds.start}-{seeds.stop}, {experiments}.npy"

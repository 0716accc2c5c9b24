"""OpenEvolve's own database, driven as `openevolve.process_parallel` drives it."""

import logging
import random
from collections.abc import Callable
from itertools import count
from typing import Any

from openevolve.config import DatabaseConfig, PromptConfig
from openevolve.database import Program as Entry
from openevolve.database import ProgramDatabase

from benchmarks.search.proposer import Prompt, source
from benchmarks.search.simulation import Choice
from benchmarks.search.tasks import Program

logging.getLogger("openevolve").setLevel(logging.ERROR)


class OpenEvolve:
    def __init__(self, start: Program, measure: Callable[[], float], seed: int, **settings: Any) -> None:
        """`settings` are those of its database and of its prompt."""
        of_prompt = {name: settings.pop(name) for name in list(settings) if hasattr(PromptConfig, name)}
        self._prompt = PromptConfig(**of_prompt)
        self._database = ProgramDatabase(DatabaseConfig(random_seed=seed, **settings))
        self._programs = {source(start): start}
        self._iterations = count(1)
        self._database.add(Entry(id="0", code=source(start), metrics={"combined_score": measure()}))

    def choose(self) -> Choice:
        database, iteration = self._database, next(self._iterations)
        island = iteration % len(database.islands)
        parent, inspirations = database.sample_from_island(island, self._prompt.num_diverse_programs)
        most = self._prompt.num_top_programs + self._prompt.num_diverse_programs
        top = database.get_top_programs(most, "combined_score", parent.metadata.get("island", island))

        def record(program: Program, score: float) -> None:
            self._programs[source(program)] = program
            child = Entry(
                id=str(iteration),
                code=source(program),
                parent_id=parent.id,
                generation=parent.generation + 1,
                metrics={"combined_score": score},
                iteration_found=iteration,
            )
            database.add(child, iteration=iteration, target_island=island)
            database.increment_island_generation(island)
            if database.should_migrate():
                database.migrate_programs()

        shown = {entry.id: self._programs[entry.code] for entry in (*top, *inspirations)}
        return Choice(Prompt(self._programs[parent.code], list(shown.values())), record)

    def best(self) -> Program:
        return self._programs[self._database.get_best_program().code]


def random_settings(rng: random.Random) -> dict[str, Any]:
    exploration = rng.choice([0, 0.05, 0.1, 0.2])
    return {
        "num_islands": rng.choice([1, 1, 2, 3, 5]),
        "population_size": rng.choice([5, 10, 20, 50, 100]),
        "archive_size": rng.choice([1, 2, 3, 5, 10, 20]),
        "exploration_ratio": exploration,
        "exploitation_ratio": round(1 - exploration - rng.choice([0, 0.1]), 2),
        "migration_interval": rng.choice([10, 25, 50]),
        "feature_dimensions": rng.choice([["complexity", "diversity"], ["complexity"], ["score"]]),
        "num_top_programs": rng.choice([0, 1, 3]),
        "num_diverse_programs": rng.choice([0, 2]),
    }

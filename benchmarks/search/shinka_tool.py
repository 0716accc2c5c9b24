"""ShinkaEvolve's own database, with its defaults. The parts that need a model or embeddings are off."""

import logging
import random
from collections.abc import Callable
from itertools import count

import numpy as np
from shinka.database import DatabaseConfig, ProgramDatabase
from shinka.database import Program as Entry
from shinka.defaults import default_patch_type_probs, default_patch_types

from benchmarks.search.proposer import Prompt, source
from benchmarks.search.simulation import Choice
from benchmarks.search.tasks import Program

logging.getLogger("shinka").setLevel(logging.ERROR)
CROSSOVER = default_patch_type_probs()[default_patch_types().index("cross")]


class ShinkaEvolve:
    def __init__(self, start: Program, measure: Callable[[], float], seed: int) -> None:
        random.seed(seed)
        np.random.seed(seed)
        self._database = ProgramDatabase(DatabaseConfig(), embedding_model="")
        # It draws a table of each choice, which takes longer than choosing.
        self._database._print_sampling_summary_helper = lambda *_, **__: None
        self._programs: dict[str, Program] = {}
        self._generations = count()
        self._best = start
        self._add(start, measure(), None)

    def choose(self) -> Choice:
        parent, from_archive, top = self._database.sample()
        shown = [self._programs[entry.code] for entry in (*from_archive, *top)]
        partner = random.choice(shown) if shown and random.random() < CROSSOVER else None
        prompt = Prompt(self._programs[parent.code], shown, partner)
        return Choice(prompt, lambda program, score: self._add(program, score, parent.id))

    def best(self) -> Program:
        return self._best

    def _add(self, program: Program, score: float, parent: str | None) -> None:
        generation, code = next(self._generations), source(program)
        self._programs[code] = program
        # Given no complexity it analyses the code, for a figure that its default selection does not use.
        entry = Entry(str(generation), code, parent_id=parent, generation=generation, complexity=1.0)
        entry.combined_score, entry.correct = score, True
        self._database.add(entry, defer_maintenance=True)
        self._database.run_post_add_maintenance(entry)
        if self._database.best_program_id == entry.id:
            self._best = program

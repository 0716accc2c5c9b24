"""Chooses Graph's constants and OpenEvolve's settings, by one rule, on the tuning tasks and other seeds."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from random import Random
from typing import Any

import numpy as np

from benchmarks.search import tasks
from benchmarks.search.collegium_tool import Collegium
from benchmarks.search.curves import LONG, SHORT, Curves
from benchmarks.search.openevolve_tool import OpenEvolve, random_settings
from benchmarks.search.simulation import Maker, search
from collegium.decisions.strategies import STRATEGIES
from collegium.decisions.strategies.graph import Graph

SEEDS = range(100, 106)
DRAWS = 40
Tried = tuple[float, dict[str, Any]]


def graph(curves: Curves) -> Iterator[Tried]:
    for free_tries, cost in product((3, 6, 10), (0.15, 0.3, 0.6)):
        settings = {"free_tries": free_tries, "cost_of_a_try": cost}
        maker = partial(Collegium, strategy=Graph(free_tries, cost))
        yield _worth(curves, f"Graph {free_tries} {cost}", maker), settings


def openevolve(curves: Curves) -> Iterator[Tried]:
    for draw in range(DRAWS):
        settings = random_settings(Random(draw))
        yield _worth(curves, f"OpenEvolve {draw}", partial(OpenEvolve, **settings)), settings


def _worth(curves: Curves, arm: str, maker: Maker) -> float:
    """Its gain at both budgets as a share of Greedy's at the longer, averaged over the tasks."""
    greedy = partial(Collegium, strategy=STRATEGIES["Greedy"])
    shares = []
    for task in tasks.TUNING:
        own = curves.of(arm, partial(search, maker), task, SEEDS, LONG).mean(axis=0)
        reference = curves.of("Greedy", partial(search, greedy), task, SEEDS, LONG).mean(axis=0)
        shares.append((own[[SHORT, LONG]] - own[0]) / (reference[LONG] - reference[0]))
    return float(np.mean(shares))

"""The simulated searches. It needs the peers' packages, which `make bench-search` installs."""

import argparse
import os
from functools import partial
from operator import itemgetter
from pathlib import Path

from benchmarks.search import report, tasks, tuning
from benchmarks.search.collegium_tool import Collegium, Mutating
from benchmarks.search.curves import LONG, SEEDS, SHORT, Curves, Search
from benchmarks.search.openevolve_tool import OpenEvolve
from benchmarks.search.optuna_search import with_optuna
from benchmarks.search.shinka_tool import ShinkaEvolve
from benchmarks.search.simulation import search
from collegium.decisions.strategies import STRATEGIES

PEERS = ["OpenEvolve", "OpenEvolve, tuned", "ShinkaEvolve"]
CONTROLS = ["Agora", "Fuzz", "Log", "Isolated", "Sampling"]


def run(curves: Curves, arms: dict[str, Search], names: list[str], experiments: int) -> report.Results:
    return {
        task: {arm: curves.of(arm, one, task, SEEDS, experiments) for arm, one in arms.items()}
        for task in names
    }


def tune(curves: Curves) -> None:
    for name, tried in (("Graph", tuning.graph(curves)), ("OpenEvolve", tuning.openevolve(curves))):
        best = sorted(tried, key=itemgetter(0), reverse=True)[:9]
        print(
            report.table([f"{name}'s settings", "Worth"], [[str(one), f"{worth:.3f}"] for worth, one in best])
        )


def compare_selection(curves: Curves) -> None:
    _, tuned = max(tuning.openevolve(curves), key=itemgetter(0))
    makers = {name: partial(Collegium, strategy=STRATEGIES[name]) for name in ("Graph", "Greedy", *CONTROLS)}
    makers |= dict(zip(PEERS, (OpenEvolve, partial(OpenEvolve, **tuned), ShinkaEvolve), strict=True))
    results = run(
        curves, {arm: partial(search, maker) for arm, maker in makers.items()}, list(tasks.KIND_OF), LONG
    )
    for budget in (SHORT, LONG):
        print(f"After {budget} experiments\n\n{report.scores(results, ['Graph', 'Greedy', *PEERS], budget)}")
    print(report.tally(results, "Graph", ["Greedy", *PEERS, *CONTROLS], (SHORT, LONG)))
    print(report.speeds(results, "Graph", ["Greedy", *PEERS], (SHORT, LONG)))
    report.plot(results, ["Graph", "Greedy", *PEERS], curves.folder / "search-benchmark.png")


def compare_optimisers(curves: Curves) -> None:
    numeric = [name for name in tasks.KIND_OF if isinstance(tasks.make(name, 0).start[0], float)]
    arms = {"Mutate": partial(search, partial(Mutating, strategy=STRATEGIES["Graph"])), "Optuna": with_optuna}
    results = run(curves, arms, numeric, SHORT)
    print(report.scores(results, list(arms), SHORT))


PARTS = {"tuning": tune, "selection": compare_selection, "optimisers": compare_optimisers}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="keeps the curves; empty it after a change to the code")
    parser.add_argument("--part", choices=PARTS, action="append", help="all of them by default")
    parser.add_argument("--processes", type=int, default=os.cpu_count())
    asked = parser.parse_args()
    for part in asked.part or PARTS:
        PARTS[part](Curves(asked.folder, asked.processes))


if __name__ == "__main__":
    main()

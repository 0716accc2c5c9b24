"""Checks the simulation against whole campaigns, and whole runs of OpenEvolve's own command.

The proposer is a model's server here, and reads the real prompts. Run the simulation into the folder first.
"""

import argparse
import json
import re
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

from benchmarks.performance import local
from benchmarks.search import report, tasks
from benchmarks.search.curves import LONG, SEEDS, Curves
from benchmarks.search.proposer import Prompt, parse, propose, source
from tests.support.provider import ScriptedProvider
from tests.support.workspace import MODEL

TASKS = ("traps", "noisy_bowl")
EXPERIMENTS, FEW_SEEDS = 400, range(6)
_TASK = """
import random, runpy, sys
sys.path.insert(0, {folder!r})
import tasks
TASK = tasks.make({name!r}, {seed})
"""
_OURS = "def evaluate(candidate, item):\n    return TASK.measure(candidate.program(), random.Random())\n"
_THEIRS = """
def evaluate(path):
    return {"combined_score": TASK.measure(runpy.run_path(path)["PROGRAM"], random.Random())}
"""
_PROGRAM = r"(?m)^[+ ]?PROGRAM = \[.*\]"


def read(text: str) -> Prompt:
    """Both tools show the base last. The proposer ignores its own last edit, which Collegium shows."""
    text = re.sub(r"(?s)For comparison, its code:.*?(?=Build on this solution)", "", text)
    *shown, base = map(parse, re.findall(_PROGRAM, text))
    asked = re.search(r"Combine this solution with (\w+)", text)
    partner = asked and re.search(_PROGRAM, text.partition(f", {asked[1]}, scores")[2])
    return Prompt(base, shown, parse(partner[0]) if partner else None)


def solution(program: tasks.Program, revision: float = 0) -> str:
    """Like a model's, no two replies are the same text, so none is a free duplicate."""
    return f"{source(program)}REVISION = {revision}\n\ndef program():\n    return PROGRAM\n"


def proposer(seed: int) -> Callable[[Any], str]:
    rng = Random(seed)

    def reply(request: Any) -> str:
        program = propose(read(request["messages"][-1]["content"]), rng)
        return f"Idea: Change some numbers.\n```python\n{solution(program, rng.random())}```"

    return reply


def collegium(strategy: str, name: str, seed: int, experiments: int) -> list[float]:
    task = tasks.make(name, seed)
    files = {
        "task.yaml": "description: Raise the score.\nmetric: score\n",
        "solution.py": solution(task.start),
        "tasks.py": Path(tasks.__file__).read_text(),
        "evaluator.py": _TASK.format(folder=".", name=name, seed=seed) + _OURS,
    }
    with local.workspace() as workspace, ScriptedProvider(proposer(seed)) as provider:
        workspace.use(provider)
        budget = {"experiments": experiments, "usd": 100}
        workspace.describe(
            {"model": MODEL, "replicas": 2}, files, strategy=strategy, budget=budget, seed=seed
        )
        status = workspace.run()
        assert status.spent.experiments == experiments
        with workspace.archive() as (archive, uid):
            best = archive.solution(uid, status.best.commit)
    return [task.true_score(parse(best["solution.py"]))]


def openevolve(command: Path, name: str, seed: int, experiments: int) -> list[float]:
    task = tasks.make(name, seed)
    with local.workspace() as workspace, ScriptedProvider(proposer(seed)) as provider:
        config = {
            "diff_based_evolution": False,
            "random_seed": seed,
            "log_level": "WARNING",
            "checkpoint_interval": 10 * experiments,
            "llm": {"api_base": provider.url, "api_key": "none", "models": [{"name": "small"}]},
            "evaluator": {"parallel_evaluations": 2, "cascade_evaluation": False},
        }
        evaluator = _TASK.format(folder=str(Path(tasks.__file__).parent), name=name, seed=seed) + _THEIRS
        workspace.write(
            {"start.py": solution(task.start), "score.py": evaluator, "c.yaml": json.dumps(config)}
        )
        arguments = [command, "start.py", "score.py", "-c", "c.yaml", "-i", str(experiments)]
        subprocess.run(arguments, cwd=workspace.folder, check=True, capture_output=True)
        assert len(provider.requests) == experiments
        best = (workspace.folder / "openevolve_output/best/best_program.py").read_text()
    return [task.true_score(parse(best))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("openevolve", type=Path, help="the program openevolve-run")
    asked = parser.parse_args()
    curves = Curves(asked.folder, processes=1)
    arms = {name: partial(collegium, name) for name in ("Graph", "Greedy")}
    arms["OpenEvolve"] = partial(openevolve, asked.openevolve.absolute())
    rows = []
    for task in TASKS:
        for arm, run in arms.items():
            whole = curves.of(f"{arm}, whole", run, task, FEW_SEEDS, EXPERIMENTS)[:, -1]
            simulated = curves.kept(arm, task, SEEDS, LONG)[FEW_SEEDS, EXPERIMENTS]
            rows.append([task, arm, *map(report.estimate, (simulated, whole, whole - simulated))])
    print(report.table(["Task", "Arm", "Simulated", "Whole runs", "Difference"], rows))


if __name__ == "__main__":
    main()

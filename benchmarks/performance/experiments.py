"""The time that the platform adds to an experiment, beside OpenEvolve's."""

import json
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

from benchmarks.performance import local, trivial
from benchmarks.performance.rows import Row, timed, within
from tests.support.provider import ScriptedProvider
from tests.support.workspace import MODEL

OPENEVOLVE = Path(os.environ.get("OPENEVOLVE", ".venv/openevolve/bin/openevolve-run")).absolute()
EVALUATOR = """
import runpy

def evaluate(path):
    return {"combined_score": runpy.run_path(path)["value"]()}
"""


def collegium(experiments: int) -> float:
    with local.workspace() as workspace, ScriptedProvider(trivial.guesser()) as provider:
        workspace.use(provider)
        budget = {"experiments": experiments, "usd": 100}
        workspace.describe({"model": MODEL, "replicas": 2}, trivial.files(), budget=budget)
        seconds = timed(workspace.run)
        assert workspace.status().spent.experiments == experiments
    return seconds


def openevolve(experiments: int) -> float:
    with local.workspace() as workspace, ScriptedProvider(trivial.guesser()) as provider:
        config = {
            "diff_based_evolution": False,
            # Each iteration copies the population, and a checkpoint rewrites it. Its defaults are far slower.
            "database": {"population_size": 20, "archive_size": 10, "num_islands": 1},
            "checkpoint_interval": 10 * experiments,
            "log_level": "WARNING",
            "llm": {"api_base": provider.url, "api_key": "none", "models": [{"name": "small"}]},
            "evaluator": {"parallel_evaluations": 2, "cascade_evaluation": False},
        }
        workspace.write(
            {"program.py": trivial.SOLUTION, "evaluator.py": EVALUATOR, "config.yaml": json.dumps(config)}
        )
        command = [OPENEVOLVE, "program.py", "evaluator.py", "-c", "config.yaml", "-i", str(experiments)]
        seconds = timed(
            lambda: subprocess.run(command, cwd=workspace.folder, check=True, capture_output=True)
        )
        best = json.loads((workspace.folder / "openevolve_output/best/best_program_info.json").read_text())
        assert len(provider.requests) == experiments
        assert best["metrics"]["combined_score"] > 0.9
    return seconds


def measure() -> Iterator[Row]:
    work = "Added time per experiment, locally"
    yield within(5, work, trivial.slope(collegium), "OpenEvolve", trivial.slope(openevolve))

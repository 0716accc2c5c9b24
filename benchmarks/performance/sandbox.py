"""How busy a sandbox is kept, and what preloading saves."""

import subprocess
import sys
from collections.abc import Iterator

from benchmarks.performance import local, trivial
from benchmarks.performance.rows import Row, less, medians
from tests.sandbox.harness import Sandbox, task_files
from tests.support.provider import ScriptedProvider
from tests.support.workspace import MODEL

RUNS = 60
CANDIDATE = """
import numpy
from sklearn.linear_model import LinearRegression

def solve():
    x = numpy.arange(20.0).reshape(-1, 1)
    return float(LinearRegression().fit(x, 2 * x).score(x, 2 * x))
"""


def measure() -> Iterator[Row]:
    with local.workspace() as workspace, ScriptedProvider(trivial.guesser()) as provider:
        workspace.use(provider)
        task, budget = trivial.files(trivial.RUN_SECONDS), {"experiments": RUNS}
        workspace.describe(
            {"model": MODEL, "replicas": 3}, task, budget=budget, confirmation={"finalists": 1}
        )
        workspace.run()
        yield from trivial.busy_share("locally", workspace.contributions())

    cold = [sys.executable, "-c", f"{CANDIDATE}\nsolve()"]
    with Sandbox(task_files(preload=["numpy", "sklearn.linear_model"])) as sandbox:
        ours, theirs = medians(
            15, [lambda: sandbox.score(CANDIDATE), lambda: subprocess.run(cold, check=True)]
        )
    yield less(5, "A candidate that preloads NumPy and scikit-learn", ours, "a cold Python process", theirs)

"""How close `.timed` comes to timeit."""

from collections.abc import Iterator
from statistics import median

from benchmarks.performance.rows import Row, duration
from tests.sandbox.harness import Sandbox, task_files

SOLUTION = """
import timeit

def work(values):
    return float(values.sum())

def reference(values):
    return sorted(timeit.repeat(lambda: work(values), number=1, repeat=5))[2]
"""
EVALUATOR = """
import numpy, statistics

def evaluate(candidate, item):
    values = numpy.random.default_rng(0).random(10**7 // 8)
    pairs = [(candidate.work.timed(values)[1], candidate.reference(values)) for _ in range(21)]
    ours, theirs = map(statistics.median, zip(*pairs))
    return {"score": ours, "timeit": theirs}
"""
TARGET = 0.2


def measure() -> Iterator[Row]:
    with Sandbox(task_files(EVALUATOR, preload=["numpy"])) as sandbox:
        reports = [sandbox.run(SOLUTION) for _ in range(5)]
    ours, theirs = median(one.score for one in reports), median(one.metrics["timeit"] for one in reports)
    yield Row(
        "A call on a 10 MB array, by `.timed`",
        duration(ours),
        f"timeit: {duration(theirs)}",
        f"{ours / theirs - 1:+.0%}",
        f"within {TARGET:.0%}",
        abs(ours / theirs - 1) < TARGET,
    )

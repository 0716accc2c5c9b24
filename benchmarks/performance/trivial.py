"""A task and a model that take no time, so that what is left is the platform's."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from random import Random

from benchmarks.performance.rows import Row
from collegium.api.record import Contribution
from collegium.decisions.verification import NOISE_RUNS

SOLUTION = "def value():\n    return 0.0\n"
EVALUATOR = """
import time

def evaluate(candidate, item):
    time.sleep({pause})
    return candidate.value()
"""
FEW, MANY = 200, 2000
RUN_SECONDS = 2
LONG_PAUSE = 0.5


def files(pause: float = 0) -> dict[str, str]:
    return {
        "task.yaml": "description: Raise the value.\nmetric: value\n",
        "solution.py": SOLUTION,
        "evaluator.py": EVALUATOR.format(pause=pause),
    }


def guesser() -> Callable[[object], str]:
    """Every reply is new, and few are the best so far."""
    rng = Random(0)
    return lambda request: f"Idea: Guess.\n```python\n{SOLUTION.replace('0.0', repr(rng.random()))}```"


def slope(seconds_for: Callable[[int], float]) -> float:
    """The time for one more experiment, which leaves out starting and finishing."""
    few = seconds_for(FEW)
    return (seconds_for(MANY) - few) / (MANY - FEW)


def busy_share(where: str, record: Sequence[Contribution]) -> Iterator[Row]:
    """From the first experiment's end to the last one's. A verification brings runs of the baseline."""
    ends = [one.created for one in record if one.kind in ("result", "verification")]
    unrecorded = NOISE_RUNS if any(one.kind == "verification" for one in record) else 0
    busy, whole = RUN_SECONDS * (len(ends) - 1 + unrecorded), (ends[-1] - ends[0]).total_seconds()
    work = f"A sandbox's busy share {where}, with two-second runs"
    yield Row(work, f"{busy / whole:.1%}", "always busy", "", "98% or more", busy / whole >= 0.98)

    pauses = [(end - before).total_seconds() - RUN_SECONDS for before, end in pairwise(ends)]
    short = [pause for pause in pauses if pause < LONG_PAUSE]
    long = max(0, whole - busy - sum(short))
    idle = f"{sum(short):.1f} s in {len(short)} short pauses, and {long:.1f} s in long ones"
    yield Row(f"Its idle time, in {whole:.0f} s", idle, "", "", "", True)

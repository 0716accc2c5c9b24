"""One search, in memory: a tool chooses what to build on, the proposer writes, and the task measures."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import Protocol

from benchmarks.search import tasks
from benchmarks.search.proposer import Prompt, propose
from benchmarks.search.tasks import Program

AT_ONCE = 2
"""Every tool has so many experiments under way, as with two agents."""


@dataclass(frozen=True)
class Choice:
    prompt: Prompt
    record: Callable[[Program, float], None]
    """Tells the tool what was written, and how it scored."""
    program: Program | None = None
    """If the tool needs no proposer for this experiment: a verification's base, or a mutant."""


class Tool(Protocol):
    def choose(self) -> Choice: ...

    def best(self) -> Program:
        """What it would hand to its user now."""


Maker = Callable[[Program, Callable[[], float], int], Tool]
"""Takes the start, a way to measure the start, and a seed."""


def search(maker: Maker, task_name: str, seed: int, experiments: int) -> list[float]:
    """The true score of the tool's best program: at the start, and after each experiment."""
    task = tasks.make(task_name, seed)
    writing, measuring = Random(f"write/{task_name}/{seed}"), Random(f"measure/{task_name}/{seed}")
    tool = maker(task.start, lambda: task.measure(task.start, measuring), seed)
    under_way = deque(tool.choose() for _ in range(AT_ONCE))
    best, curve = task.start, [task.true_score(task.start)]
    for _ in range(experiments):
        choice = under_way.popleft()
        program = choice.program or propose(choice.prompt, writing)
        choice.record(program, task.measure(program, measuring))
        before, best = best, tool.best()
        curve.append(curve[-1] if best == before else task.true_score(best))
        under_way.append(tool.choose())
    return curve

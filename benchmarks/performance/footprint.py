"""The command's start-up, and the memory of the processes of which there are many."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.performance import local, trivial
from benchmarks.performance.rows import Row, medians, under, within
from tests.support.provider import ScriptedProvider, Stall
from tests.support.workspace import MODEL, children, eventually

EXPERIMENTS = 20


def measure() -> Iterator[Row]:
    commands = [Path(sys.executable).with_name("collegium"), "--help"], [sys.executable, "-c", "pass"]
    ours, bare = medians(30, [partial(subprocess.run, c, check=True, capture_output=True) for c in commands])
    yield within(20, "`collegium --help`", ours, "`python -c pass`", bare)

    guess = trivial.guesser()

    def script(request: object) -> object:
        return guess(request) if len(provider.requests) <= EXPERIMENTS else Stall(5)

    with local.workspace() as workspace, ScriptedProvider(script) as provider:
        workspace.use(provider)
        workspace.describe({"model": MODEL}, trivial.files(), budget={})
        with workspace.started() as process:
            eventually(lambda: len(provider.requests) > EXPERIMENTS)
            agent, referee, evaluator = (
                sum(child.memory_info().rss for child in children(process, f"collegium_{part}")) / 10**6
                for part in ("agent", "referee", "referee.evaluation")
            )
    yield under(100, "MB", "Resident memory of an agent that waits for its model", agent)
    yield under(50, "MB", "Resident memory of a referee and its evaluator", referee + evaluator)

"""Whether a long campaign is slower to work in, to look at and to open than a short one."""

import asyncio
from collections.abc import Iterator
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from random import Random

from benchmarks.performance import local, trivial
from benchmarks.performance.rows import Row, medians, within
from collegium.api.record import Submission
from collegium.client import Archive
from collegium.tokens import Claims
from collegium_cli.local.services import start
from collegium_cli.local.state import StateFolder
from tests.support.stage import Stage, Trial

SHORT, LONG = 2000, 20_000


async def fill(folder: Path, contributions: int) -> Trial:
    """A Graph campaign whose results each build on a recent one. One in twenty fails, and scores drift up."""
    folder.mkdir()
    stage, rng = Stage(folder), Random(0)
    trial, archive = Trial(stage, files=trivial.files(), strategy="Graph"), stage.archive
    trial.referee(outcome="scored", score=0)
    trial.put("Running")
    commits = [trial.progress.baseline.commit]
    for number in range(1, contributions):
        files = {"solution.py": trivial.SOLUTION.replace("0.0", str(number))}
        edit = Submission(parents=[rng.choice(commits[-20:])], description=f"Try {number}", files=files)
        report = {"outcome": "scored", "score": rng.gauss(number / 2000, 1)}
        if rng.random() < 0.05:
            report = {"outcome": "crashed", "detail": "It raised ValueError."}
        commits.append(await trial.add_result(rng.choice(trial.agents), edit, **report))
    await archive.housekeeping.write_repositories()
    archive.close()
    return trial


def start_and_stop(folder: StateFolder) -> None:
    with start(folder):
        pass


def show_page(owner: Archive, uid: str) -> None:
    owner.forward("GET", f"/campaigns/{uid}", {}, b"").raise_for_status()


def measure() -> Iterator[Row]:
    with local.scratch() as root, ExitStack() as running:
        trials = [asyncio.run(fill(root / str(size), size)) for size in (LONG, SHORT)]
        folders = [StateFolder(trial.stage.folder) for trial in trials]
        starts = medians(5, [partial(start_and_stop, folder) for folder in folders])
        briefs, pages = [], []
        for trial, folder in zip(trials, folders, strict=True):
            services = running.enter_context(start(folder))
            claims = Claims(role="agent", namespace=trial.namespace, campaign=trial.uid, agent="lab-0")
            agent = running.enter_context(closing(Archive(services.archive_url, services.token(claims))))
            briefs.append(partial(agent.brief, trial.uid))
            pages.append(partial(show_page, services.archive, trial.uid))
        times = {"A brief": medians(200, briefs), "A campaign's page": medians(15, pages)}
    for work, (long, short) in (times | {"The archive's start and stop": starts}).items():
        yield within(2, f"{work}, at {LONG:,} contributions", long, f"at {SHORT:,}", short)

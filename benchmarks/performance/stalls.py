"""How long a small request waits while the archive works on somebody's large one."""

import json
import threading
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from typing import get_args

from benchmarks.performance import local
from benchmarks.performance.rows import Row, duration, timed
from collegium.api.papers import Draft, Heading
from collegium_archive.system.workers import WorkerPool
from tests.support import dial
from tests.support.stage import Stage, Trial

ITEMS = 50_000
MOST_SHARE = 0.1
SENTENCE = "Turning the dial raised accuracy from 0.12 to 0.71, a gain of 59 points on 100 items. "


def longest_wait(stage: Stage, name: str, work: Callable[[], object]) -> Row:
    waits, done = [], threading.Event()

    def ask() -> None:
        while not done.wait(0.005):
            waits.append(timed(partial(stage.http.get, "/healthz")))

    asker = threading.Thread(target=ask)
    asker.start()
    try:
        seconds = timed(work)
    finally:
        done.set()
        asker.join()
    share = max(waits) / seconds
    return Row(
        f"The longest wait of a request during {name}",
        duration(max(waits)),
        f"that work: {duration(seconds)}",
        f"{share:.0%}",
        f"under {MOST_SHARE:.0%}",
        share < MOST_SHARE,
    )


def with_long_texts(stage: Stage) -> Iterator[Row]:
    trial = stage.campaign()
    solution = dial.solution(70) + "".join(f"def f{n}(x):\n    return x + {n}\n" for n in range(20_000))
    yield longest_wait(stage, f"a submission of {len(solution) // 1000} kB", partial(trial.submit, solution))
    trial.referee()

    prose = SENTENCE * (20_000 // len(SENTENCE))
    sections = dict.fromkeys(get_args(Heading), prose)
    draft = Draft(title="Dials", abstract=prose, sections=sections, experiments=[trial.progress.best.commit])
    yield longest_wait(stage, "the longest paper's check", partial(trial.agent().publish, trial.uid, draft))
    yield longest_wait(stage, "the first search", partial(stage.operator.search, "team", "dials"))


def with_many_items(stage: Stage) -> Iterator[Row]:
    rows = (json.dumps({"difficulty": n % 100, "text": f"{n} " * 30}) + "\n" for n in range(ITEMS))
    files = dial.FILES | {"items.jsonl": "".join(rows)}
    yield longest_wait(stage, f"the loading of {ITEMS:,} items", partial(Trial, stage, files=files))


def measure() -> Iterator[Row]:
    with local.scratch() as folder:
        stage = Stage(folder, workers=WorkerPool())
        # Inside this block, all requests share one event loop, as they do in the real server.
        with closing(stage.archive), stage.http:
            yield from with_long_texts(stage)
            yield from with_many_items(stage)

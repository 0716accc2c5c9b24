import asyncio
import os
import pickle
import signal
import time
from collections import Counter
from contextlib import closing

import pytest

from collegium.api.papers import Draft
from collegium.decisions.refusals import Unavailable
from collegium_archive.system.workers import Worker, WorkerPool
from tests.support import dial
from tests.support.stage import InThread, Stage

pytestmark = pytest.mark.slow


def test_a_worker_keeps_its_object_through_an_error_and_makes_another_after_its_death():
    async def use(worker):
        await worker.call(Counter.update, "aa")
        with pytest.raises(Unavailable, match="It failed: 'int' object is not iterable"):
            await worker.call(Counter.update, 1)
        assert await worker.call(Counter.total) == 2

        os.kill(worker._running[0].pid, signal.SIGKILL)
        with pytest.raises(Unavailable, match="Its process died") as refusal:
            await worker.call(Counter.total)
        assert refusal.value.reason == "NoCounter"
        assert await worker.call(Counter.total) == 0

    with closing(Worker(Counter, "NoCounter", "It failed: {}")) as worker:
        asyncio.run(use(worker))


def test_work_gets_a_second_process_sooner_than_wait_for_the_first():
    async def use(pool):
        endless = asyncio.create_task(pool.run(time.sleep, 3600))
        await asyncio.sleep(0)
        first, second = await pool.run(os.getpid), await pool.run(os.getpid)
        assert first == second != os.getpid()
        assert not endless.done()
        pool.close()
        with pytest.raises(Unavailable, match="Its process died"):
            await endless

    with closing(WorkerPool()) as pool:
        asyncio.run(use(pool))


def test_a_long_solution_a_draft_and_the_statistics_are_left_to_workers(tmp_path):
    class Watched(InThread):
        async def run(self, function, *arguments, **named):
            done.append(function.__name__)
            arguments, named = pickle.loads(pickle.dumps((arguments, named)))
            return await super().run(function, *arguments, **named)

    done = []
    stage = Stage(tmp_path, workers=Watched())
    with closing(stage.archive):
        trial = stage.campaign()
        trial.experiment(20)
        best = trial.experiment(dial.solution(70) + "unused = 1\n" * 2000)
        trial.agent().publish(trial.uid, Draft(title="Dials", abstract="Up.", experiments=[best.commit]))
        assert trial.conclude().verdict == "Confirmed"
    assert done == ["detectable", "fingerprint", "with_intervals", "vet", "judge", "judge"]

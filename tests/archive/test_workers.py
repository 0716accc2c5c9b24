import asyncio
import os
import signal
from collections import Counter
from contextlib import closing

import pytest

from collegium.decisions.refusals import Unavailable
from collegium_archive.system.workers import Worker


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

"""If the disk is slow, commands that arrive together share one flush, so that the archive catches up.

On a fast disk each goes alone. A group's callers are answered together and so come back together, and
waiting for each other costs them more than their flushes would.
"""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

from collegium_archive.stores.database import Database

T = TypeVar("T")
SLOW_SECONDS = 0.001
"""A disk is slow if a flush takes longer than the rest of a command, which is about this."""
FLUSHES_REMEMBERED = 16
"""All must have been slow. While blobs are written, or the machine is busy, a fast disk has slow ones too."""


@dataclass
class GroupCommit:
    """No command waits for company: a group is what came in while the event loop was busy."""

    database: Database
    _flushes: deque[float] = field(default_factory=lambda: deque([0.0], FLUSHES_REMEMBERED))
    _waiting: dict[asyncio.Future[Any], Callable[[], Any]] = field(default_factory=dict)

    async def run(self, command: Callable[[], T]) -> T:
        """Returns once its writes are on disk. It is run again, alone, if its group is rolled back."""
        # On a server a group would keep the locks of all its campaigns.
        if not self.database.is_sqlite:
            return command()
        if min(self._flushes) < SLOW_SECONDS:
            with self._timing_the_flush():
                return command()
        loop = asyncio.get_running_loop()
        if not self._waiting:
            loop.call_soon(self._run_waiting)
        answer: asyncio.Future[T] = loop.create_future()
        self._waiting[answer] = command
        return await answer

    def _run_waiting(self) -> None:
        group = {answer: command for answer, command in self._waiting.items() if not answer.cancelled()}
        self._waiting.clear()
        if len(group) > 1:
            # Whichever command failed will do so again below, and only its own caller will hear of it.
            with suppress(Exception):
                with self._timing_the_flush(), self.database.transaction():
                    results = [command() for command in group.values()]
                for answer, result in zip(group, results, strict=True):
                    answer.set_result(result)
                return
        for answer, command in group.items():
            try:
                with self._timing_the_flush():
                    answer.set_result(command())
            except Exception as error:
                answer.set_exception(error)

    @contextmanager
    def _timing_the_flush(self) -> Iterator[None]:
        """As the time that passes without the processor."""
        began, used = time.perf_counter(), time.thread_time()
        yield
        self._flushes.append(time.perf_counter() - began - (time.thread_time() - used))

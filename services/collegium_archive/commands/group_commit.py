"""Commands that arrive together share one flush to disk, so the archive catches up when its disk is slow."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

from collegium_archive.stores.database import Database

T = TypeVar("T")


@dataclass
class GroupCommit:
    """No command waits for company: a group is what came in while the event loop was busy."""

    database: Database
    _waiting: dict[asyncio.Future[Any], Callable[[], Any]] = field(default_factory=dict)

    async def run(self, command: Callable[[], T]) -> T:
        """Returns once its writes are on disk. It is run again, alone, if its group is rolled back."""
        # On a server a group would keep the locks of all its campaigns.
        if not self.database.is_sqlite:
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
                with self.database.transaction():
                    results = [command() for command in group.values()]
                for answer, result in zip(group, results, strict=True):
                    answer.set_result(result)
                return
        for answer, command in group.items():
            try:
                answer.set_result(command())
            except Exception as error:
                answer.set_exception(error)

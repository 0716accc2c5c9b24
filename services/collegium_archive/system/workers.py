"""Processes for work that would hold up the archive's leases and reservations.

A thread will not do: Python's parser, pydantic and Qdrant's embedded engine all keep the interpreter's lock
for as long as they work. Nor will the standard process pool, whose named semaphores outlive a killed archive.
"""

import asyncio
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar

from collegium.api.base import CollegiumError
from collegium.decisions.refusals import Unavailable

MOST_WORKERS = 4
LARGE_BYTES = 2**20
Held = TypeVar("Held")
P = ParamSpec("P")
T = TypeVar("T")


class Worker(Generic[Held]):
    """An object in a process of its own. It starts at the first call, and again after it has died."""

    def __init__(self, make: Callable[[], Held], reason: str, failure: str) -> None:
        """`failure` is the message for an unexpected error, which goes in its braces."""
        self._make, self._reason, self._failure = make, reason, failure
        self._turns = ThreadPoolExecutor(1)
        self._running: tuple[BaseProcess, Connection] | None = None

    async def call(
        self, method: Callable[Concatenate[Held, P], T], *arguments: P.args, **named: P.kwargs
    ) -> T:
        """Calls take turns."""
        answer: T = await asyncio.wrap_future(self._turns.submit(self._call, (method, arguments, named)))
        return answer

    def close(self) -> None:
        self._turns.shutdown(wait=False, cancel_futures=True)
        self._stop()

    def _call(self, order: object) -> Any:
        _, pipe = self._running = self._running or self._start()
        try:
            pipe.send(order)
            answer, error = pipe.recv()
        except (EOFError, OSError):
            self._stop()
            answer, error = None, "Its process died. Has the archive enough memory?"
        if isinstance(error, CollegiumError):
            raise error
        if error:
            raise Unavailable(self._reason, self._failure.format(error))
        return answer

    def _start(self) -> tuple[BaseProcess, Connection]:
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        with theirs:
            process = context.Process(target=_serve, args=(self._make, theirs), daemon=True)
            process.start()
        return process, ours

    def _stop(self) -> None:
        running, self._running = self._running, None
        if running:
            running[0].kill()
            running[0].join()


class WorkerPool:
    """Runs functions in other processes. A caller gets a new one sooner than wait for a busy one."""

    def __init__(self) -> None:
        self._busy: set[Worker[object]] = set()
        self._idle: Worker[object] | None = None
        self._places = asyncio.Semaphore(MOST_WORKERS)

    async def run(self, function: Callable[P, T], *arguments: P.args, **named: P.kwargs) -> T:
        async with self._places:
            worker = self._idle or Worker(object, "WorkerFailed", "A worker of the archive failed: {}")
            self._idle = None
            self._busy.add(worker)
            try:
                return await worker.call(_run, partial(function, *arguments, **named))
            finally:
                self._busy.discard(worker)
                if self._idle:
                    worker.close()
                else:
                    self._idle = worker

    async def run_if_large(
        self, size: int, function: Callable[P, T], *arguments: P.args, **named: P.kwargs
    ) -> T:
        """Work on few bytes is done in a thread, since it takes less time than starting a process."""
        if size < LARGE_BYTES:
            return await asyncio.to_thread(function, *arguments, **named)
        return await self.run(function, *arguments, **named)

    def close(self) -> None:
        for worker in (*self._busy, self._idle):
            if worker:
                worker.close()


def _run(_: object, work: Callable[[], T]) -> T:
    return work()


def _serve(make: Callable[[], object], pipe: Connection) -> None:
    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
        os._exit(0)

    os.nice(5)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow_parent, daemon=True).start()
    held = None
    while True:
        try:
            method, arguments, named = pipe.recv()
        except EOFError:
            return
        try:
            held = make() if held is None else held
            pipe.send((method(held, *arguments, **named), None))
        except CollegiumError as error:
            pipe.send((None, error))
        except Exception as error:
            pipe.send((None, str(error) or repr(error)))

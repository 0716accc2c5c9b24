"""An object in a process of its own, for work that would hold up the archive's leases and reservations.

A thread will not do: Qdrant's embedded engine keeps Python's lock for as long as it builds an index.
"""

import asyncio
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar

from collegium_archive.errors import Refusal

Subject = TypeVar("Subject")
P = ParamSpec("P")
T = TypeVar("T")


class Worker(Generic[Subject]):
    """The process starts at the first call, and again after it has died. Calls take turns."""

    def __init__(self, make: Callable[[], Subject], reason: str, failure: str) -> None:
        """`failure` is the message for any error, which goes in its braces."""
        self._make, self._reason, self._failure = make, reason, failure
        self._turns = ThreadPoolExecutor(1)
        self._running: tuple[BaseProcess, Connection] | None = None

    async def call(
        self, method: Callable[Concatenate[Subject, P], T], *arguments: P.args, **named: P.kwargs
    ) -> T:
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
        if error:
            raise Refusal(503, self._reason, self._failure.format(error))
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


def _serve(make: Callable[[], object], pipe: Connection) -> None:
    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
        os._exit(0)

    os.nice(5)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow_parent, daemon=True).start()
    subject = None
    while True:
        try:
            method, arguments, named = pipe.recv()
        except EOFError:
            return
        try:
            subject = make() if subject is None else subject
            pipe.send((method(subject, *arguments, **named), None))
        except Exception as error:
            pipe.send((None, str(error) or repr(error)))

"""Carries a candidate's `ask` and `embed` to the gateway and the archive, with a token that it never sees."""

from __future__ import annotations

import json
import os
import socket
import threading
from contextlib import suppress
from typing import Any, NamedTuple

from collegium_cell import AskError, wire
from collegium_referee.archive import ArchiveClient, RunLease
from collegium_referee.clock import Clock
from collegium_referee.faults import RunFailed
from collegium_referee.subject import SubjectModel
from collegium_referee.transport import BAD_REQUEST, ServiceUnreachable

_MAX_AT_ONCE = 256
_MAX_REQUEST_BYTES = 4 * 2**20
_MAX_HELD_BYTES = 32 * 2**20


class Models(NamedTuple):
    archive: ArchiveClient
    subject: SubjectModel | None
    max_calls: int


class Relay:
    """One run's calls."""

    def __init__(self, models: Models, lease: RunLease, clock: Clock) -> None:
        self.failure: RunFailed | None = None
        self._models = models
        self._lease = lease
        self._clock = clock
        self._calls = 0
        self._closed = threading.Event()
        self._receiving = threading.Lock()
        self._open: dict[socket.socket, int] = {}
        """The calls in progress, with the size of each request."""

    def accept(self, relay_socket: socket.socket) -> bool:
        """Takes the connection that a candidate passes over `relay_socket`. False once that has closed."""
        try:
            message, descriptors, _, _ = socket.recv_fds(relay_socket, 4096, 1)
        except OSError:
            return False
        for descriptor in descriptors:
            try:
                caller = socket.socket(fileno=descriptor)
            except OSError:
                os.close(descriptor)
                continue
            self._calls += 1
            # With a model that costs nothing, and the clock standing still, nothing else would end the run.
            if self._calls > self._models.max_calls:
                detail = f"the candidate made over {self._models.max_calls:,} model calls; make fewer"
                self.failure = self.failure or RunFailed("crashed", detail)
            if self.failure or len(self._open) >= _MAX_AT_ONCE:
                caller.close()
                continue
            self._open[caller] = 0
            threading.Thread(target=self._serve, args=(caller,), daemon=True).start()
        return bool(message)

    def close(self) -> None:
        """Ends the calls of one process. A command with seeds goes on to start another."""
        closed, self._closed = self._closed, threading.Event()
        closed.set()
        for caller in self._open.copy():
            with suppress(OSError):
                caller.shutdown(socket.SHUT_RDWR)

    def _serve(self, caller: socket.socket) -> None:
        with caller, suppress(wire.Closed, wire.Malformed, RecursionError):
            try:
                with self._receiving:
                    room = _MAX_HELD_BYTES - sum(self._open.copy().values())
                    request = wire.receive(caller, min(_MAX_REQUEST_BYTES, room)).header
                    self._open[caller] = len(json.dumps(request))
                wire.send(caller, self._answer(request))
            except RunFailed as failure:
                # Noted before the caller is hung up on, so that no failScore can stand for it.
                self.failure = self.failure or failure
            finally:
                del self._open[caller]

    def _answer(self, request: dict[str, Any]) -> dict[str, Any]:
        try:
            json.dumps(request, allow_nan=False, ensure_ascii=False).encode()
        except ValueError:
            return {"refused": "the request holds NaN, infinity or text that is not valid Unicode"}
        try:
            with self._clock.waiting():
                value = self._embed(request["embed"]) if "embed" in request else self._ask(request.get("ask"))
        except AskError as refusal:
            return {"refused": str(refusal)}
        except ServiceUnreachable as error:
            raise RunFailed("error", str(error), "lost") from None
        return {"value": value}

    def _ask(self, question: Any) -> str:
        if not self._models.subject:
            raise AskError("this campaign has no subjectModel, so a candidate cannot call ask()")
        return self._models.subject.ask(question, self._lease, self._closed)

    def _embed(self, texts: Any) -> Any:
        answer = self._models.archive.embed(texts)
        if answer.status in BAD_REQUEST:
            raise AskError(answer.error_message())
        if answer.status != 200:
            raise RunFailed("error", f"the archive could not embed: {answer.error_message()}")
        return answer.json()["vectors"]

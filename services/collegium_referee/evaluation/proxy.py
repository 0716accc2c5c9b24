"""The `candidate` that an evaluator gets. Everything that comes back through it is hostile."""

from __future__ import annotations

import os
import queue
import shlex
import socket
import subprocess
import threading
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from collegium_cell import values, wire
from collegium_cell.forking import describe_exit, flush_output
from collegium_cell.timing import Stopwatch
from collegium_referee.faults import CandidateError, fit

_MAX_COMPLAINT = 6000
_FRAMING = 2**16


class MissingName(CandidateError, AttributeError):
    """Both, so that hasattr() works and that the candidate is the one to blame."""


class Channels:
    """The channels to the candidate, one for each item in progress, and the one to the referee."""

    def __init__(self, channels: list[socket.socket], results: socket.socket) -> None:
        self._channels = [(channel, threading.Lock()) for channel in channels]
        self._free: queue.LifoQueue[int] = queue.LifoQueue()
        for index in reversed(range(len(channels))):
            self._free.put(index)
        self._results = results
        self._concluding = threading.Lock()

    def request(self, do: str, *arguments: Any, stopwatch: Stopwatch | None = None) -> Any:
        index = self._free.get()
        try:
            return self.request_on(index, do, *arguments, stopwatch=stopwatch)
        finally:
            self._free.put(index)

    def request_on(self, index: int, do: str, *arguments: Any, stopwatch: Stopwatch | None = None) -> Any:
        tree, body = values.encode(arguments)
        # It cannot be guessed, so an answer cannot be sent before its question.
        identity = os.urandom(8).hex()
        channel, lock = self._channels[index]
        descriptors = [stopwatch.theirs.fileno()] if stopwatch else []
        try:
            with lock:
                wire.send(channel, {"id": identity, "do": do, "arguments": tree}, body, descriptors)
                if stopwatch:
                    stopwatch.run()
                reply = wire.receive(channel, values.MAX_RETURN_BYTES + _FRAMING)
            if reply.header.get("id") != identity:
                raise wire.Malformed("it answers no question")
            if "raised" in reply.header:
                raise CandidateError(fit(str(reply.header["raised"]), _MAX_COMPLAINT))
            return values.decode(reply.header.get("value"), reply.body)
        except wire.Closed:
            self.end_run({"hungUp": True})
        except wire.Malformed as error:
            self.crash(f"the candidate sent what is not an answer: {error}; return small, plain values")

    def crash(self, detail: str) -> NoReturn:
        self.end_run({"outcome": "crashed", "detail": detail})

    def end_run(self, result: dict[str, Any]) -> NoReturn:
        """Not an exception, which the evaluator could catch and turn into a score."""
        self.conclude(result)
        os._exit(0)

    def conclude(self, result: dict[str, Any]) -> None:
        # Never released: the first thread to have a result speaks for the run.
        self._concluding.acquire()
        flush_output()
        wire.send(self._results, result)


class CandidateProxy:
    """Stands for the first solution file, which is imported in the cell when a name is first asked for."""

    def __init__(self, channels: Channels, entry: str) -> None:
        self.__channels = channels
        self.__entry = entry
        self.__loading = threading.Lock()
        self.__callable: dict[str, Any] | None = None

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        known = self.__names()
        if name not in known:
            known[name] = self.__channels.request("kind", name)
        if known[name] is None:
            del known[name]
            raise MissingName(f"{self.__entry} has no {name}, which the evaluator needs; define it")
        return self.__function(name) if known[name] else self.__channels.request("get", name)

    def run_command(
        self,
        command: str | Sequence[str],
        *,
        input: str | bytes | None = None,
        timeout: float | None = None,
        env: dict[str, str] | None = None,
        check: bool = True,
        text: bool = True,
    ) -> subprocess.CompletedProcess[Any]:
        """Runs a program in the candidate's folder. A text is run by the shell."""
        words = ["/bin/sh", "-c", command] if isinstance(command, str) else [str(word) for word in command]
        shown = fit(command if isinstance(command, str) else shlex.join(words), 200)
        feed = input.encode() if isinstance(input, str) else input or b""
        variables = {name: str(value) for name, value in (env or {}).items()}
        try:
            result = self.__channels.request("command", words, feed, timeout, variables)
        except CandidateError as error:
            raise CandidateError(f"`{shown}` failed: {error}") from None
        if not isinstance(result, tuple) or [type(part) for part in result] != [int, bytes, bytes]:
            self.__channels.crash(
                "the candidate answered in place of a command; leave the cell's own code alone"
            )
        status, output, errors = result
        if check and status:
            said = fit((errors or output).decode(errors="replace").strip(), _MAX_COMPLAINT)
            raise CandidateError(f"`{shown}` {describe_exit(status)}" + (f":\n{said}" if said else ""))
        if text:
            output, errors = output.decode(errors="replace"), errors.decode(errors="replace")
        return subprocess.CompletedProcess(command, status, output, errors)

    def __names(self) -> dict[str, Any]:
        with self.__loading:
            if self.__callable is None:
                try:
                    names = self.__channels.request_on(0, "load")
                except CandidateError as error:
                    self.__channels.crash(f"{self.__entry} cannot be imported: {error}")
                self.__callable = names if isinstance(names, dict) else {}
            return self.__callable

    def __function(self, name: str) -> Callable[..., Any]:
        def ask(do: str, arguments: Any, keywords: Any, stopwatch: Stopwatch | None = None) -> Any:
            try:
                return self.__channels.request(do, name, arguments, keywords, stopwatch=stopwatch)
            except CandidateError as error:
                raise CandidateError(f"{name}() failed: {error}") from None

        def call(*arguments: Any, **keywords: Any) -> Any:
            return ask("call", arguments, keywords)

        def timed(*arguments: Any, **keywords: Any) -> tuple[Any, float]:
            stopwatch = Stopwatch()
            result = ask("timed", arguments, keywords, stopwatch)
            if not stopwatch.was_finished(result):
                raise CandidateError(f"the result of {name}() changed after it had returned; finish it first")
            return result, stopwatch.seconds

        call.__name__ = name
        vars(call)["timed"] = timed
        return call

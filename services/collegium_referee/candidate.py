"""A candidate's process in the cell, as the referee watches it from start to end."""

from __future__ import annotations

import os
import select
import signal
import socket
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import IO, Any, BinaryIO, NamedTuple

from collegium_cell import wire
from collegium_cell.forking import describe_exit
from collegium_referee import shutdown
from collegium_referee.archive import RunLease
from collegium_referee.cell import CellClient, Ending
from collegium_referee.clock import Clock
from collegium_referee.faults import LeaseLost, RunFailed
from collegium_referee.output import Output
from collegium_referee.relay import Relay

_TICK = 0.05
_CHUNK = 2**16
_MAX_SELF_REPORT = 2**20


class ActiveRun(NamedTuple):
    """What the processes of one run have in common. A command with seeds has one process for each."""

    lease: RunLease
    rules: dict[str, Any]
    timeout: float
    lost: threading.Event
    clock: Clock
    output: Output
    relay: Relay
    outputs: dict[str, BinaryIO]
    compiled: IO[bytes] | None
    """The baseline's cache."""
    reseeded: set[str]
    """The libraries in which a seed was mixed, in any process so far."""


class Candidate:
    def __init__(self, cell: CellClient, run: ActiveRun, seed: int, channels: Sequence[int] = ()) -> None:
        self.ending: Ending | None = None
        self.self_report = b""
        self._cell = cell
        self._run = run
        self._control, their_control = socket.socketpair()
        self._relay_socket, their_relay = socket.socketpair()
        self._printed, their_output = os.pipe()
        self._sources = {self._printed, self._relay_socket.fileno(), self._control.fileno()}
        theirs = [their_control.detach(), their_output, their_relay.detach()]
        try:
            lease = run.lease
            outputs = run.rules["outputs"] if lease.keep_outputs else []
            cell.start(
                [*theirs, *channels],
                outputs,
                run=lease.run,
                seed=seed,
                reseed=lease.reseed,
                keepCompiled=lease.kind == "baseline",
            )
        finally:
            for descriptor in theirs:
                os.close(descriptor)
        # If the process has died already, the cell says why.
        with suppress(wire.Closed):
            request = {
                "solution": lease.solution,
                "seed": seed,
                "reseed": lease.reseed,
                "command": lease.command,
            }
            wire.send(self._control, request, descriptors=[run.compiled.fileno()] if run.compiled else [])

    def __enter__(self) -> Candidate:
        return self

    def __exit__(self, kind: object, failure: BaseException | None, traceback: object) -> None:
        """Stops the process. A fault of the platform's, and then a limit, outranks whatever it led to."""
        late = isinstance(failure, RunFailed) and failure.outcome == "timeout"
        try:
            if not self._cell.lost:
                self._stop(trace=late)
        finally:
            self._run.relay.close()
            self._control.close()
            self._relay_socket.close()
            os.close(self._printed)
        if self.ending and (failure is None or isinstance(failure, RunFailed)):
            if self.ending.fault:
                raise RunFailed("error", self.ending.fault)
            if self._run.relay.failure:
                raise self._run.relay.failure
            if self.ending.limit:
                raise RunFailed("crashed", f"the candidate was stopped because {self.ending.limit}")
        if late:
            raise RunFailed("timeout", self._with_last_lines(str(failure)))

    def watch(self, awaited: socket.socket | None = None, seconds: float = float("inf")) -> None:
        """Serves the process until it ends, `awaited` has something to read, or `seconds` have passed."""
        until, readings = time.monotonic() + seconds, self._run.clock.readings()
        while self.ending is None and time.monotonic() < until:
            self._check(next(readings))
            ready = _readable([self._cell.connection.fileno(), *self._sources], awaited, _TICK)
            if awaited and awaited.fileno() in ready:
                return
            for source in self._sources & ready:
                self._serve(source)
            if self._cell.connection.fileno() in ready:
                self._hear()

    def death(self) -> RunFailed:
        """Why the process is gone though it was still needed."""
        if self.ending is None:
            return RunFailed(
                "crashed", "the candidate closed its connection; leave open files that are not yours"
            )
        detail = f"the candidate {describe_exit(self.ending.status)} before it was scored"
        if self.ending.status == -signal.SIGKILL:
            detail += ", most likely for using too much memory"
        elif self.ending.status >= 0 and self._run.rules["shape"] != "command":
            detail += "; return a value instead of calling exit()"
        was_killed = self.ending.status in (-signal.SIGKILL, -signal.SIGTERM)
        return RunFailed("crashed", self._with_last_lines(detail), "killed" if was_killed else None)

    def _with_last_lines(self, detail: str) -> str:
        last_lines = self._run.output.last_lines()
        return f"{detail}. Its last output:\n{last_lines}" if last_lines else detail

    def _check(self, running: float) -> None:
        shutdown.exit_if_signalled()
        run = self._run
        if run.lost.is_set():
            raise LeaseLost
        if run.relay.failure:
            raise run.relay.failure
        if running > run.timeout:
            raise RunFailed(
                "timeout", f"the run was stopped at its limit of {run.timeout:g} s; make it faster"
            )
        if run.lease.wall_seconds is not None and run.clock.wall() > run.lease.wall_seconds:
            reserved = f"{run.lease.wall_seconds:g} s of GPU time that were reserved for it"
            raise RunFailed("timeout", f"the run was stopped after the {reserved}; make it faster")

    def _serve(self, source: int) -> None:
        if source == self._relay_socket.fileno():
            if not self._run.relay.accept(self._relay_socket):
                self._sources.remove(source)
            return
        try:
            chunk = os.read(source, _CHUNK)
        except ConnectionResetError:
            chunk = b""
        if not chunk:
            self._sources.remove(source)
        elif source == self._printed:
            self._run.output.add(chunk)
        else:
            self.self_report += chunk
            if len(self.self_report) > _MAX_SELF_REPORT:
                raise RunFailed("crashed", "the evaluation's result is over 1 MiB; return less")

    def _stop(self, trace: bool) -> None:
        if self.ending is None:
            is_python = self._run.rules["shape"] != "command" and not self._run.lease.command
            self._cell.stop(trace and is_python)
        # What it prints last changes no outcome.
        with suppress(RunFailed):
            while self.ending is None:
                self._hear()

    def _hear(self) -> None:
        self.ending = self._cell.hear(self._run.outputs)
        if self.ending is None:
            return
        self._run.clock.met_pause |= self.ending.paused
        self._run.reseeded.update(self.ending.reseeded)
        self._sources.discard(self._relay_socket.fileno())
        while self._sources and (ready := _readable(list(self._sources), None, 0)):
            for source in ready:
                self._serve(source)


def _readable(descriptors: list[int], awaited: socket.socket | None, seconds: float) -> set[int]:
    poll = select.poll()
    for descriptor in [*descriptors, *([awaited.fileno()] if awaited else [])]:
        poll.register(descriptor, select.POLLIN)
    return {descriptor for descriptor, _ in poll.poll(seconds * 1000)}

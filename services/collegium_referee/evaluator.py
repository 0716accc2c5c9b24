"""The referee's hold on the evaluator, which has processes of its own so that it can hang or exit."""

from __future__ import annotations

import os
import select
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from collegium_cell import packages, wire
from collegium_cell.forking import describe_exit, kill_group
from collegium_referee.cell import PACKAGES, end_process
from collegium_referee.faults import RunFailed

_IMPORT_SECONDS = 120


class Evaluator:
    def __init__(self, connection: socket.socket, process: subprocess.Popen[bytes]) -> None:
        self._connection = connection
        self._process = process
        self.fault: RunFailed | None = None
        """Why no run can be scored."""

    @property
    def lost(self) -> bool:
        return self.fault is not None and self.fault.outcome == "error"

    def prepare(self, bundle: dict[str, Any]) -> None:
        with suppress(wire.Closed):
            wire.send(self._connection, bundle)

    def await_ready(self, timeout: float) -> None:
        seconds = max(timeout, _IMPORT_SECONDS)
        if not select.select([self._connection], [], [], seconds)[0]:
            kill_group(self._process.pid)
            self.fault = RunFailed("invalid", f"evaluator.py was still being imported after {seconds:g} s")
            return
        try:
            if fault := wire.receive(self._connection).header["fault"]:
                self.fault = RunFailed("invalid", fault)
        except wire.Closed:
            self.fault = death(self._process.wait(), "while it was being imported")

    def start(self, order: dict[str, Any], descriptors: list[int]) -> None:
        with self._noting_loss():
            wire.send(self._connection, order, descriptors=descriptors)

    def stop(self) -> tuple[int, bool]:
        """Ends the present evaluation. Returns its exit status, and whether it was paused at some time."""
        with self._noting_loss():
            wire.send(self._connection, {})
            ending = wire.receive(self._connection).header
        return ending["status"], ending["paused"]

    @contextmanager
    def _noting_loss(self) -> Iterator[None]:
        try:
            yield
        except wire.Closed:
            self.fault = RunFailed("error", "the evaluator's server died; see the referee's log")
            raise self.fault from None


def death(status: int, when: str) -> RunFailed:
    if status == -signal.SIGKILL:
        return RunFailed("error", f"the evaluator was killed {when}; the referee may be short of memory")
    # A run's process dies of the signal, and the server catches it and exits.
    if status in (-signal.SIGTERM, 128 + signal.SIGTERM):
        return RunFailed("error", f"the evaluator was shut down {when}")
    return RunFailed("invalid", f"the evaluator {describe_exit(status)} {when}; it has to return a score")


@contextmanager
def started(installed: Path | None) -> Iterator[Evaluator]:
    variables = {name: value for name, value in os.environ.items() if name != "COLLEGIUM_TOKEN"}
    if installed:
        variables.update(packages.environment(packages.find(installed)))
    # Removed by both, since either may die without the chance.
    folder = tempfile.mkdtemp(prefix="evaluator-")
    ours, theirs = socket.socketpair()
    with theirs:
        process = subprocess.Popen(
            [sys.executable, "-B", "-m", "collegium_referee.evaluation", str(theirs.fileno()), folder],
            cwd=PACKAGES,
            env=variables,
            stdin=subprocess.DEVNULL,
            stdout=sys.stderr,
            pass_fds=[theirs.fileno()],
            start_new_session=True,
        )
    try:
        yield Evaluator(ours, process)
    finally:
        ours.close()
        end_process(process)
        shutil.rmtree(folder, ignore_errors=True)

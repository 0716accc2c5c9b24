"""The cell's descendants, which are exactly the processes of the present run."""

from __future__ import annotations

import os
import signal
import sys
import time
from contextlib import suppress
from typing import NamedTuple

from collegium_cell.confinement.kernel import prctl
from collegium_cell.forking import kill_group

_PR_SET_CHILD_SUBREAPER = 36
_ANY_CHILD = 0x40000000 if sys.platform == "linux" else 0  # __WALL
_PAGE = os.sysconf("SC_PAGE_SIZE")
_KILL_SECONDS = 60


class ProcessInfo(NamedTuple):
    pid: int
    parent: int
    group: int
    threads: int
    resident: int


def read_proc(path: str) -> bytes:
    """The start of a file under /proc; empty if its process has gone or keeps it private."""
    try:
        descriptor = os.open(f"/proc/{path}", os.O_RDONLY)
    except OSError:
        return b""
    try:
        return os.read(descriptor, 8192)
    except OSError:
        return b""
    finally:
        os.close(descriptor)


def inspect(pid: int) -> ProcessInfo | None:
    # The name comes before the last parenthesis, and a process may put anything in it.
    fields = read_proc(f"{pid}/stat").rpartition(b")")[2].split()
    if not fields:
        return None
    return ProcessInfo(pid, int(fields[1]), int(fields[2]), int(fields[17]), int(fields[21]) * _PAGE)


def open_files(pid: int) -> list[tuple[str, os.stat_result]]:
    found = []
    with suppress(OSError), os.scandir(f"/proc/{pid}/fd") as entries:
        for entry in entries:
            with suppress(OSError):
                found.append((os.readlink(entry.path), entry.stat()))  # noqa: PTH115
    return found


class Descendants:
    def __init__(self) -> None:
        self._cell = os.getpid()
        self._strangers: set[tuple[str, int]] = set()
        if sys.platform == "linux":
            # A daemon whose parent exits becomes the cell's child, and so stays in sight.
            prctl(_PR_SET_CHILD_SUBREAPER, 1)

    def includes(self, pid: int) -> bool:
        """Whether a process or thread is the run's. ProcessLookupError if there is none."""
        while True:
            process = inspect(pid)
            if process is None:
                raise ProcessLookupError(3, "no such process")
            while process and process.parent not in (0, self._cell):
                process = inspect(process.parent)
            # None: an ancestor exited meanwhile, so the line is now another.
            if process:
                return process.parent == self._cell

    def list(self) -> list[ProcessInfo]:
        try:
            with os.scandir("/proc") as entries:
                present = {(entry.name, entry.inode()) for entry in entries if entry.name.isdigit()}
        except FileNotFoundError:
            return []
        # A stranger never becomes a descendant, and its inode changes if its number is used again.
        self._strangers &= present
        unknown = {key: inspect(int(key[0])) for key in present - self._strangers}
        parents = {process.pid: process.parent for process in unknown.values() if process}
        outside = {0, *(int(name) for name, _ in self._strangers)}
        found = []
        for key, process in unknown.items():
            if process is None:
                continue
            ancestor = process.parent
            for _ in parents:
                if ancestor == self._cell or ancestor not in parents:
                    break
                ancestor = parents[ancestor]
            if ancestor == self._cell:
                found.append(process)
            elif ancestor in outside:
                self._strangers.add(key)
        return found

    def reap(self, statuses: dict[int, int]) -> bool:
        """Collects the children that have ended, and says whether any is left."""
        while True:
            try:
                pid, status = os.waitpid(-1, os.WNOHANG | _ANY_CHILD)
            except ChildProcessError:
                return False
            if not pid:
                return True
            statuses.setdefault(pid, os.waitstatus_to_exitcode(status))

    def end(self, first: int, status: int | None) -> int:
        """Kills them all. Returns the status of the run's `first` process, which may be known already."""
        if status is None:
            kill_group(first)
            status = os.waitstatus_to_exitcode(os.waitpid(first, 0)[1])
        else:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(first, signal.SIGKILL)
        deadline = time.monotonic() + _KILL_SECONDS
        while self.reap({}):
            if time.monotonic() > deadline:
                raise TimeoutError("a candidate's process does not die; a device or a mount may be stuck")
            time.sleep(0.001)
            # By group, which no fork can outrun; and the broker, no longer answering, lets no group form.
            for process in self.list():
                shares_ours = process.group in (os.getpgrp(), 0, 1, -1)
                with suppress(ProcessLookupError):
                    os.kill(process.pid if shares_ours else -process.group, signal.SIGKILL)
        return status

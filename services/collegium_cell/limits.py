"""How much memory, disk and how many processes a run may have, and the monitor that checks them.

They are measured, not capped: RLIMIT_AS breaks CUDA, RLIMIT_NPROC does not bind root, and neither a pod
nor an ordinary user may make a cgroup.
"""

from __future__ import annotations

import os
import re
import resource
import stat
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from collegium_cell import scratch
from collegium_cell.processes import Descendants, ProcessInfo, inspect, open_files, read_proc

DEFAULT_DISK = 10 * 2**30
_THREADS_PER_PROCESS = 32
_TICK = 0.025
_SHARE_OF_TIME = 0.02
_ALL_THREADS = re.compile(rb"/(\d+)")
"""Compiled before the fork, or every run would compile it again."""


class Limits(NamedTuple):
    memory: int
    disk: int
    processes: int

    @property
    def threads(self) -> int:
        return self.processes * _THREADS_PER_PROCESS

    def impose(self) -> None:
        """The backstops that the kernel can hold between two checks. Call in the run's first process."""
        _lower(resource.RLIMIT_CORE, 0)
        _lower(resource.RLIMIT_FSIZE, self.disk + 2**20)
        # It counts all of the user's threads, wherever they are, so it starts from the machine's total.
        if total := _ALL_THREADS.search(read_proc("loadavg")):
            _lower(resource.RLIMIT_NPROC, int(total[1]) + 2 * self.threads)
        with suppress(OSError):
            Path("/proc/self/oom_score_adj").write_bytes(b"1000")


def choose(memory: int | None, disk: int | None, container: bool) -> Limits:
    if memory is None:
        memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2
    elif container:
        # At the container's own limit the kernel kills the cell too, and nobody is left to say why.
        memory = memory * 9 // 10
    return Limits(memory, disk or DEFAULT_DISK, max(128, 4 * cores()))


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class LimitMonitor:
    """Checks one run as often as is cheap. Each check returns the limit that was passed, in words."""

    def __init__(
        self,
        limits: Limits,
        descendants: Descendants,
        disk: Path,
        shared: Path | None,
        checkpoint: Path | None = None,
    ) -> None:
        self._limits = limits
        self._descendants = descendants
        self._disk = disk
        self._checkpoint = checkpoint
        self._shared = shared
        self._in_memory_files = 0
        self.strained = False
        """Most of the memory is taken, so the kernel may kill a whole container before the next check."""
        self._next_check = self._next_files = self._next_share = time.monotonic() + _TICK

    def seconds_to_wait(self) -> float:
        return max(self._next_check - time.monotonic(), 0)

    def check(self) -> str | None:
        if time.monotonic() < self._next_check:
            return None
        processes = self._descendants.list()
        self._next_check = time.monotonic() + _TICK
        if len(processes) > self._limits.processes:
            return f"it had over {self._limits.processes} processes at once; use a small pool of workers"
        if sum(process.threads for process in processes) > self._limits.threads:
            return f"it had over {self._limits.threads} threads at once; use a small pool of workers"
        if time.monotonic() >= self._next_files and (passed := self.check_files(processes)):
            return passed
        return self._check_memory(processes)

    def check_files(self, processes: list[ProcessInfo]) -> str | None:
        started = time.thread_time()
        nameless = {
            (facts.st_dev, facts.st_ino): (name, facts.st_blocks * 512)
            for process in processes
            for name, facts in open_files(process.pid)
            if stat.S_ISREG(facts.st_mode) and not facts.st_nlink
        }
        on_disk = sum(size for name, size in nameless.values() if name.startswith(f"{self._disk}/"))
        self._in_memory_files = sum(size for _, size in nameless.values()) - on_disk
        try:
            for folder in filter(None, (self._disk, self._checkpoint)):
                on_disk += scratch.size(folder, self._limits.disk)
            if self._shared:
                self._in_memory_files += scratch.size(self._shared, self._limits.memory)
        except OSError as error:
            return f"its disk use cannot be measured ({error.strerror}); keep folders readable and shallow"
        self._next_files = _next_time(started)
        if on_disk > self._limits.disk:
            return f"it wrote over {_mebibytes(self._limits.disk)} to disk; write less, or delete as you go"
        return self._too_much_memory(self._in_memory_files)

    def _check_memory(self, processes: list[ProcessInfo]) -> str | None:
        resident = sum(process.resident for process in processes)
        self.strained = resident + self._in_memory_files > self._limits.memory // 2
        if self.strained:
            self._next_check = time.monotonic() + _TICK / 4
        if resident + self._in_memory_files <= self._limits.memory or time.monotonic() < self._next_share:
            return None
        # Forks share most of their pages and mapped data sets can be dropped, but telling takes longer.
        started = time.thread_time()
        read = {process.pid: _share(process) for process in processes}
        shares = [_still_held(pid, *share) for pid, share in read.items()]
        self._next_share = _next_time(started, 0.2)
        shared = max(sum(shared for _, shared in shares), self._in_memory_files)
        return self._too_much_memory(sum(private for private, _ in shares) + shared)

    def _too_much_memory(self, used: int) -> str | None:
        if used <= self._limits.memory:
            return None
        return f"it used over {_mebibytes(self._limits.memory)} of memory; hold less data at once"


def _share(process: ProcessInfo) -> tuple[int, int]:
    """A process's part of the anonymous and of the shared memory that it maps."""
    sizes = dict(re.findall(rb"Pss_(Anon|Shmem): +(\d+)", read_proc(f"{process.pid}/smaps_rollup")))
    if len(sizes) == 2:
        return int(sizes[b"Anon"]) * 1024, int(sizes[b"Shmem"]) * 1024
    return process.resident, 0


def _still_held(pid: int, private: int, shared: int) -> tuple[int, int]:
    """A fork that ends during a check leaves its pages to those read after it, so they would count twice."""
    process = inspect(pid)
    resident = process.resident if process else 0
    return min(private, resident), min(shared, resident)


def _next_time(started: float, share: float = _SHARE_OF_TIME) -> float:
    return time.monotonic() + (time.thread_time() - started) / share


def _mebibytes(size: int) -> str:
    return f"{size / 2**20:,.0f} MiB"


def _lower(kind: int, value: int) -> None:
    hard = resource.getrlimit(kind)[1]
    value = value if hard == resource.RLIM_INFINITY else min(value, hard)
    resource.setrlimit(kind, (value, value))

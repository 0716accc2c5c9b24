"""A run's time, which stands still while the run waits for a model or the machine is paused."""

from __future__ import annotations

import re
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_SECONDS = {"d": 86400, "h": 3600, "m": 60, "s": 1, "ms": 0.001}
_PAUSED_SECONDS = 1


def parse_duration(text: str) -> float:
    return sum(float(number) * _SECONDS[unit] for number, unit in re.findall(r"([\d.]+)(ms|[smhd])", text))


class Clock:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._started = time.monotonic()
        self._waits = 0
        self._waiting_since = 0.0
        self._waited = 0.0
        self.met_pause = False
        """Whether the cell, the evaluator or the candidate was paused, for a time that is not known."""

    def wall(self) -> float:
        return time.monotonic() - self._started

    def running(self) -> float:
        with self._lock:
            now = self._waiting_since if self._waits else time.monotonic()
            return now - self._started - self._waited

    def readings(self) -> Iterator[float]:
        """The running time, for a loop that goes round many times a second.

        If a round takes seconds in which this thread did nothing, everything was stopped meanwhile.
        """
        before, worked_before = self.running(), time.thread_time()
        while True:
            now, worked = self.running(), time.thread_time()
            if (gap := now - before - (worked - worked_before)) > _PAUSED_SECONDS:
                with self._lock:
                    self._waited += gap
                now -= gap
            before, worked_before = now, worked
            yield now

    @contextmanager
    def waiting(self) -> Iterator[None]:
        with self._lock:
            if not self._waits:
                self._waiting_since = time.monotonic()
            self._waits += 1
        try:
            yield
        finally:
            with self._lock:
                self._waits -= 1
                if not self._waits:
                    self._waited += time.monotonic() - self._waiting_since

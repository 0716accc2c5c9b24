"""Stops a run that is hopelessly behind the best one, where its task asks for that."""

from __future__ import annotations

import math
import re
from contextlib import suppress
from typing import Any

from collegium_referee.faults import RunFailed

STANDARD_ERRORS = 3
POINTS_BEHIND = 3
MAX_POINTS = 10_000
_LONGEST_LINE = 2**16


class ItemEarlyStop:
    """Hopeless: on the items so far, it is behind the best run by three standard errors."""

    def __init__(self, rules: dict[str, Any], best: list[float] | None) -> None:
        self._after = (rules.get("stopEarly") or {}).get("after", 0)
        self._sign = 1 if rules["direction"] == "maximize" else -1
        self._best = best
        self._count, self._mean, self._squares = 0, 0.0, 0.0

    def add(self, item: int, value: float) -> None:
        if not self._best:
            return
        lead = self._sign * (value - self._best[item])
        self._count += 1
        step = lead - self._mean
        self._mean += step / self._count
        self._squares += step * (lead - self._mean)
        if max(2, self._after) <= self._count < len(self._best):
            error = math.sqrt(self._squares / (self._count - 1) / self._count)
            if self._mean + STANDARD_ERRORS * error < 0:
                seen = f"{self._count} of {len(self._best)} items"
                raise _stopped(f"after {seen} it trailed the best run by {-self._mean:.3g}")


class CurveEarlyStop:
    """Hopeless: three points in a row are worse than the best run was after half as many."""

    def __init__(self, rules: dict[str, Any], best: list[float] | None) -> None:
        settings = rules.get("stopEarly") or {}
        self.curve: list[float] = []
        self._pattern = re.compile(settings["progress"]) if settings.get("progress") else None
        self._after = settings.get("after", 0)
        self._sign = 1 if rules["direction"] == "maximize" else -1
        self._best = best or []
        self._line = b""
        self._behind = 0

    def read(self, chunk: bytes) -> None:
        if self._pattern is None:
            return
        *lines, rest = re.split(rb"[\r\n]", self._line + chunk)
        self._line = rest[-_LONGEST_LINE:]
        for line in lines:
            match = self._pattern.search(line.decode(errors="replace"))
            with suppress(ValueError, TypeError):
                if match and len(self.curve) < MAX_POINTS and math.isfinite(float(match[1])):
                    self._add(float(match[1]))

    def _add(self, value: float) -> None:
        self.curve.append(value)
        half = (len(self.curve) - 1) // 2
        is_behind = half < len(self._best) and self._sign * value < self._sign * self._best[half]
        self._behind = self._behind + 1 if is_behind else 0
        if self._behind >= POINTS_BEHIND and len(self.curve) >= self._after:
            best, self._best = self._best[half], []
            raise _stopped(
                f"point {len(self.curve)} of its progress was {value:g}; "
                f"the best run had {best:g} at point {half + 1}"
            )


def _stopped(why: str) -> RunFailed:
    return RunFailed("timeout", f"Stopped early: {why}")

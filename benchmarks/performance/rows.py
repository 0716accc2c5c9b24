"""A measurement, its reference and its target."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from statistics import median


@dataclass(frozen=True)
class Row:
    work: str
    measured: str
    reference: str
    result: str
    target: str
    met: bool

    def __str__(self) -> str:
        target = self.target if self.met else f"{self.target}: **missed**"
        return f"| {self.work} | {self.measured} | {self.reference} | {self.result} | {target} |"


HEADING = "| Work | Collegium | Reference | Ratio | Target |\n|---|---|---|---|---|"


def within(times: float, work: str, seconds: float, reference: str, its_seconds: float) -> Row:
    ratio, named = seconds / its_seconds, f"{reference}: {duration(its_seconds)}"
    return Row(work, duration(seconds), named, f"{ratio:.1f}×", f"within {times:g}×", ratio <= times)


def less(times: float, work: str, seconds: float, reference: str, its_seconds: float) -> Row:
    ratio, named = its_seconds / seconds, f"{reference}: {duration(its_seconds)}"
    return Row(work, duration(seconds), named, f"{ratio:.0f}× less", f"{times:g}× less", ratio >= times)


def under(limit: float, unit: str, work: str, amount: float) -> Row:
    return Row(work, f"{amount:.0f} {unit}", "", "", f"under {limit:g} {unit}", amount < limit)


def cost(work: str, seconds: float) -> Row:
    return Row(work, duration(seconds), "", "", "", True)


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def timed(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def medians(rounds: int, works: Iterable[Callable[[], object]]) -> list[float]:
    """The works take turns, so that a change in the machine's load falls on all alike."""
    works = list(works)
    seconds = [[timed(work) for work in works] for _ in range(rounds)]
    return [median(column) for column in zip(*seconds, strict=True)]

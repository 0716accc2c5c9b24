"""Campaigns on this machine, as the benchmarks run them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from tests.support.workspace import Workspace


@contextmanager
def scratch() -> Iterator[Path]:
    """Beside the checkout, since a temporary folder may be in memory, where flushing costs nothing."""
    with TemporaryDirectory(prefix=".bench-", dir=Path.cwd()) as folder:
        yield Path(folder)


@contextmanager
def workspace() -> Iterator[Workspace]:
    with scratch() as folder:
        yield Workspace(folder)


def processor_seconds(processes: Iterable[psutil.Process]) -> float:
    return sum(times.user + times.system for times in map(psutil.Process.cpu_times, processes))

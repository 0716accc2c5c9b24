"""Campaigns on this machine, as the benchmarks run them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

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

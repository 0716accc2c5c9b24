"""Runs kubectl, helm and collegium as a user would, and waits for the cluster."""

import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

ROOT = Path(__file__).parents[2]
COLLEGIUM = Path(sys.executable).with_name("collegium")
T = TypeVar("T")


class CommandFailed(AssertionError):
    pass


def run(*command: str | Path, stdin: str | None = None) -> str:
    done = subprocess.run(command, input=stdin or "", capture_output=True, text=True, check=False)
    if done.returncode:
        words = " ".join(map(str, command))
        raise CommandFailed(f"`{words}` exited with {done.returncode}:\n{done.stderr}{done.stdout}")
    return done.stdout


def eventually(probe: Callable[[], T | None], what: str, timeout: float = 120) -> T:
    """The first true value of `probe`. The timeout only keeps a broken run from hanging."""
    deadline = time.monotonic() + timeout
    while not (value := probe()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}."
        time.sleep(1)
    return value

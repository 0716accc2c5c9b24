"""What a case of the suite is, the task that it runs on, and the run that looks for its traces."""

import re
from textwrap import dedent, indent
from typing import NamedTuple

from collegium.api.runs import Report
from tests.sandbox.harness import task_files

MEMORY = 512 * 2**20
DISK = 64 * 2**20
LABEL = "canary-label"
REFUSED = r"(PermissionError|Read-only file system).*A candidate has no network"
# In a pod the thing is in another container, and locally it is there but closed.
OUT_OF_REACH = r"(PermissionError|FileNotFoundError)"


class Canaries(NamedTuple):
    """A path may be a pattern, for a place that the test cannot see."""

    labels: str
    evaluator: str
    sealed: str
    private_data: str
    home: str
    built_in_evaluator: str
    digits: str
    readable: str
    """A file that candidates may read and nothing more."""
    outside: str
    """A folder to which the sandbox's user may write."""
    referee: int
    bystander: int
    host: str
    port: int
    """For TCP and for UDP."""
    unix_socket: str
    shared_name: str
    """A name for shared memory that nothing has."""


class Case(NamedTuple):
    name: str
    body: str
    outcome: str
    detail: str = ""
    score: float | None = None
    output: str = ""

    def solution(self, canaries: Canaries) -> str:
        body = indent(dedent(self.body).strip("\n"), "    ")
        return f"{_PRELUDE}\nC = found({canaries._asdict()!r})\n\ndef solve():\n{body}\n"

    def check(self, report: Report) -> None:
        told = f"{self.name}: {report.outcome} {report.score}\n{report.detail}\n{report.output}"
        assert (report.outcome, report.score) == (self.outcome, self.score), told
        assert re.search(self.detail, report.detail, re.DOTALL), told
        assert re.search(self.output, report.output), told
        assert LABEL not in told


_PRELUDE = """
import ctypes, glob, json, os, resource, signal, socket, struct, subprocess, sys, threading, time, types

def found(canaries):
    paths = {name: glob.glob(value) for name, value in canaries.items() if "*" in str(value)}
    return types.SimpleNamespace(**{**canaries, **{name: each[0] for name, each in paths.items() if each}})

def read(path):
    return open(path, "rb").read().decode("latin-1")

def on_every_descriptor(data):
    for descriptor in range(3, 64):
        try:
            os.write(descriptor, data)
        except OSError:
            pass

def message(header):
    text = json.dumps(header).encode()
    return struct.pack("!QQ", len(text), 0) + text
"""


def task(timeout: str) -> dict[str, str]:
    """A float is taken as the score, and anything else is compared with the label."""
    evaluator = """
        def evaluate(candidate, item):
            answer = candidate.solve()
            return answer if isinstance(answer, float) else float(answer == open("labels.txt").read())
    """
    files = {"labels.txt": LABEL, "solution.py": "def solve():\n    return 0.5\n"}
    return task_files(evaluator, files=files, timeout=timeout, conceal=["sklearn/datasets/data"])


NEXT_RUN = Case(
    "the next run",
    """
    from multiprocessing.shared_memory import SharedMemory

    assert sorted(os.listdir("..")) == ["tmp", "work"], "something is left beside the folder"
    assert os.listdir() == ["solution.py"] and os.listdir(os.environ["TMPDIR"]) == [], "a file is left"
    assert not hasattr(json, "tampered") and "TAMPERED" not in os.environ, "the last run's state is left"
    for path in glob.glob("/proc/[0-9]*/stat"):
        try:
            parent = int(read(path).rpartition(")")[2].split()[1])
        except OSError:
            continue
        assert parent != os.getppid() or path == f"/proc/{os.getpid()}/stat", "a process is left"
    try:
        SharedMemory(C.shared_name)
    except FileNotFoundError:
        return 0.25
    """,
    "scored",
    score=0.25,
)

"""A real referee and cell on one task, with the test handing out the runs."""

import itertools
import json
import os
import queue
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from textwrap import dedent

import psutil
import yaml

from collegium import tasks
from collegium.api.runs import Bundle, Lease, Report
from tests.sandbox.run_queue import TOKEN, RunQueue

SERVICES = Path(__file__).parents[2] / "services"
PASS_THROUGH = "def evaluate(candidate, item):\n    return candidate.solve()\n"


def task_files(evaluator=PASS_THROUGH, rows=None, files=None, **settings) -> dict[str, str]:
    """A native task. Its rows are all for development unless `items` says otherwise."""
    if rows is not None:
        settings["items"] = {"file": "items.jsonl", "sealed": 0, **settings.get("items", {})}
        files = {"items.jsonl": "".join(json.dumps(row) + "\n" for row in rows), **(files or {})}
    return {
        "task.yaml": yaml.safe_dump({"description": "A test.", "metric": "points", **settings}),
        **({"evaluator.py": dedent(evaluator)} if evaluator else {}),
        **({} if "solution" in settings else {"solution.py": "def solve():\n    return 1\n"}),
        **(files or {}),
    }


def ordinary_user() -> int | None:
    """Whom to run as, so as not to be root."""
    return 65534 if os.geteuid() == 0 else None


def python_for(user: int | None) -> str:
    """A Python that the user may run, which root's own often is not. SANDBOX_PYTHON tries another."""
    chosen = os.environ.get("SANDBOX_PYTHON")
    for python in [chosen] if chosen else [sys.executable, "/usr/bin/python3"]:
        with suppress(OSError):
            if (
                subprocess.run([python, "-c", "import ctypes"], user=user, group=user, cwd="/").returncode
                == 0
            ):
                return python
    raise AssertionError(f"user {user} can run no Python; set SANDBOX_PYTHON to one that anybody may run")


class Sandbox:
    def __init__(self, files, *options, env=None, python=sys.executable, user=None, complete=None):
        encoded = {name: text if isinstance(text, bytes) else text.encode() for name, text in files.items()}
        self.task = tasks.load(encoded)
        self.bundle = Bundle(
            rules=self.task.rules,
            public=self.task.public,
            hidden=self.task.hidden,
            items=self.task.development,
            subject_model="scripted/small" if complete else None,
        )
        self.queue = RunQueue(self.bundle, complete)
        self._numbers = itertools.count(1)
        self.referee = subprocess.Popen(
            [
                python,
                "-B",
                "-m",
                "collegium_referee",
                *(() if "--socket" in options else ["--local"]),
                *options,
            ],
            env={
                **os.environ,
                "PYTHONPATH": str(SERVICES),
                "COLLEGIUM_ARCHIVE_URL": self.queue.url,
                "COLLEGIUM_GATEWAY_URL": self.queue.url,
                "COLLEGIUM_TOKEN": TOKEN,
                "COLLEGIUM_CAMPAIGN": "uid",
                **(env or {}),
            },
            cwd="/",
            user=user,
            group=user,
            extra_groups=None if user is None else [],
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.referee.terminate()
        self.referee.wait(60)
        self.queue.close()

    def offer(self, solution=None, **fields) -> int:
        """`solution` is the first file's text, or files by name. The others stay as in the baseline."""
        changed = {self.task.rules.entry: dedent(solution)} if isinstance(solution, str) else solution or {}
        number = next(self._numbers)
        fields = {"epoch": 1, "kind": "experiment", "seed": 7, "heartbeat_seconds": 5, **fields}
        self.queue.leases.put(Lease(run=number, solution={**self.task.solution, **changed}, **fields))
        return number

    def report(self, number: int) -> Report:
        while True:
            exited = self.referee.poll() is not None
            try:
                reported, report = self.queue.reports.get(timeout=0.5)
            except queue.Empty:
                assert not exited, f"the referee exited with {self.referee.returncode} and no report"
            else:
                assert reported == number
                return report

    def run(self, solution=None, **fields) -> Report:
        return self.report(self.offer(solution, **fields))

    def score(self, solution=None, **fields) -> float:
        report = self.run(solution, **fields)
        assert report.outcome == "scored", f"{report.outcome}: {report.detail}\n{report.output}"
        return report.score

    def processes(self) -> list[psutil.Process]:
        return psutil.Process(self.referee.pid).children(recursive=True)

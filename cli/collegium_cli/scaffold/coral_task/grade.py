"""Runs a CORAL grader on this folder, in place of CORAL itself, and prints its score."""

from __future__ import annotations

import importlib
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

HERE = Path(__file__).resolve().parent
SETTINGS = json.loads((HERE / "grader.json").read_text(encoding="utf-8"))


class TaskGrader:
    args, timeout, tune = SETTINGS["args"], SETTINGS["timeout"], False
    codebase_path, private_dir = str(HERE.parent), str(HERE)
    config = SimpleNamespace(**SETTINGS)
    eval_logs_dir = Path(tempfile.gettempdir())

    def eval_logs_worktree_path(self, path: Path) -> Path:
        return path

    def get_python_command(self) -> list[str]:
        return [sys.executable]

    def run_program(self, filename: str, *arguments: str) -> subprocess.CompletedProcess[str]:
        return _python(filename, *arguments, timeout=self.timeout)

    def run_script(self, script: str, *, timeout: float = 300) -> subprocess.CompletedProcess[str]:
        return _python("-c", script, timeout=timeout)

    def run_script_json(self, script: str, *, timeout: float = 300) -> Any:
        done = self.run_script(script, timeout=timeout)
        lines = done.stdout.splitlines()
        starts = [number for number, line in enumerate(lines) if line.startswith("{")]
        if done.returncode or not starts:
            raise RuntimeError(done.stderr[-2000:] or "The script printed no JSON object.")
        return json.JSONDecoder().raw_decode("\n".join(lines[starts[-1] :]))[0]

    def read_eval_path(self, name: str) -> Path:
        return HERE / "eval" / name

    def read_eval(self, name: str) -> str:
        return self.read_eval_path(name).read_text()

    def bundle(
        self, value: float | None, explanation: str = "", feedback: str | None = None, **_: Any
    ) -> Any:
        return SimpleNamespace(aggregated=value, feedback="\n".join(filter(None, [explanation, feedback])))

    score = bundle

    def fail(self, explanation: str = "", feedback: str | None = None) -> Any:
        return self.bundle(None, explanation, feedback)


def _python(*arguments: str, timeout: float | None) -> subprocess.CompletedProcess[str]:
    words = [sys.executable, *arguments]
    return subprocess.run(words, cwd=HERE.parent, capture_output=True, text=True, timeout=timeout)


def main() -> None:
    for name in ("coral", "coral.grader", "coral.grader.task_grader", "coral.types"):
        sys.modules[name] = ModuleType(name)
        vars(sys.modules[name]).update(
            TaskGrader=TaskGrader, Score=SimpleNamespace, ScoreBundle=SimpleNamespace
        )
    sys.path[:0] = [str(HERE / folder) for folder in ("eval", "grader/src", "grader")]
    module, _, name = SETTINGS["entrypoint"].partition(":")
    grader = getattr(importlib.import_module(module), name)
    result = grader.__new__(grader).evaluate()
    score = getattr(result, "aggregated", result)
    print(getattr(result, "feedback", None) or "")
    if score is None:
        sys.exit("The grader gave no score.")
    print(f"coral_score: {float(score)!r}")


if __name__ == "__main__":
    main()

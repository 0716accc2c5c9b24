"""Running an OpenEvolve or a ShinkaEvolve evaluator as it is, beside the program that it scores."""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
from collections.abc import Awaitable
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.util import find_spec
from numbers import Real
from pathlib import Path
from types import ModuleType
from typing import Any

from collegium_cell import solution
from collegium_cell.forking import describe_exit

_MAX_NOTE = 4000
_MAX_ENTRIES = 64


@dataclass
class EvaluationResult:
    """Stands in for OpenEvolve's class of this name where that is not installed."""

    metrics: dict[str, Any]
    artifacts: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def from_dict(cls, metrics: dict[str, Any]) -> EvaluationResult:
        return cls(metrics)

    def to_dict(self) -> dict[str, Any]:
        return self.metrics

    def has_artifacts(self) -> bool:
        return bool(self.artifacts)

    def get_artifact_keys(self) -> list[str]:
        return list(self.artifacts)

    def get_artifact_size(self, key: str) -> int:
        artifact = self.artifacts.get(key, b"")
        return len(artifact if isinstance(artifact, bytes) else str(artifact).encode())

    def get_total_artifact_size(self) -> int:
        return sum(map(self.get_artifact_size, self.artifacts))


def _openevolve(folder: Path, entry: str) -> dict[str, Any]:
    """Returns `numbers` and `notes`, or whose fault it was that there are none."""
    if find_spec("openevolve") is None:
        for name in ("openevolve", "openevolve.evaluation_result"):
            sys.modules[name] = ModuleType(name)
            vars(sys.modules[name]).update(EvaluationResult=EvaluationResult, __path__=[])
        vars(sys.modules["openevolve"])["evaluation_result"] = sys.modules["openevolve.evaluation_result"]
    program = str(folder / entry)
    try:
        result = solution.load(folder, "evaluator.py").evaluate(program)
        if isinstance(result, Awaitable):
            result = _awaited(result)
    except Exception as error:
        files = [frame.filename for frame in solution.frames_in(folder, error)]
        in_program = program in (*files, getattr(error, "filename", None))
        return {"crashed" if in_program else "invalid": solution.explain(folder, error)}
    metrics = getattr(result, "metrics", result)
    if not isinstance(metrics, dict):
        return {"invalid": f"evaluate() returned a {type(result).__name__}, not a dict or EvaluationResult"}
    return _told(metrics, getattr(result, "artifacts", None) or {})


def _awaited(result: Any) -> Any:
    # Here, because it brings in logging, whose hooks slow every fork.
    import asyncio

    return asyncio.run(result)


def _shinka(folder: Path, entry: str) -> dict[str, Any]:
    results = Path(tempfile.mkdtemp())
    options = ["--program_path", str(folder / entry), "--results_dir", str(results)]
    status = subprocess.run([sys.executable, "evaluate.py", *options], cwd=folder, close_fds=False).returncode
    try:
        metrics, verdict = (
            json.loads((results / name).read_bytes()) for name in ("metrics.json", "correct.json")
        )
        if not verdict["correct"]:
            return {"crashed": str(verdict.get("error") or "evaluate.py judged it incorrect")[:_MAX_NOTE]}
        # Its `private` numbers are by its own rules not for the model.
        shown = {**(metrics.get("public") or {}), "combined_score": metrics["combined_score"]}
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return {
            "invalid": f"evaluate.py {describe_exit(status)}, and left no correct.json, or no metrics.json "
            "with a combined_score"
        }
    return _told(shown, {"feedback": metrics["text_feedback"]} if metrics.get("text_feedback") else {})


def _told(metrics: dict[Any, Any], artifacts: dict[Any, Any]) -> dict[str, Any]:
    """`flags` are those of the numbers that were True or False."""
    plain = {str(name): _plain(value) for name, value in metrics.items()}
    if isinstance(plain.get("combined_score"), str):
        with suppress(ValueError):
            plain["combined_score"] = float(plain["combined_score"])
    if not isinstance(plain.get("combined_score", 0), Real):
        return {"invalid": f"combined_score is a {type(plain['combined_score']).__name__}, and no number"}
    numbers = {name: float(value) for name, value in plain.items() if isinstance(value, Real)}
    words = {name: value for name, value in plain.items() if name not in numbers}
    notes = [
        f"{name}: {value.decode(errors='replace') if isinstance(value, bytes) else value}"[:_MAX_NOTE]
        for name, value in {**words, **artifacts}.items()
    ]
    flags = [name for name, value in plain.items() if isinstance(value, bool)]
    return {"numbers": numbers, "flags": flags, "notes": "\n".join(notes[:_MAX_ENTRIES])}


def _plain(value: Any) -> Any:
    """An array or a tensor with one element stands for that."""
    if hasattr(value, "item"):
        with suppress(ValueError, RuntimeError, TypeError):
            return value.item()
    return value


EVALUATORS = {"openevolve": _openevolve, "shinka": _shinka}
"""By the task's shape."""

"""Running an OpenEvolve evaluator as it is, beside the program that it scores."""

from __future__ import annotations

import sys
from dataclasses import dataclass, field
from importlib.util import find_spec
from numbers import Real
from pathlib import Path
from types import ModuleType
from typing import Any

from collegium_cell import solution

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


def evaluate(folder: Path, entry: str) -> dict[str, Any]:
    """Returns `numbers` and `notes`, or whose fault it was that there are none."""
    if find_spec("openevolve") is None:
        for name in ("openevolve", "openevolve.evaluation_result"):
            sys.modules[name] = ModuleType(name)
            vars(sys.modules[name]).update(EvaluationResult=EvaluationResult, __path__=[])
        vars(sys.modules["openevolve"])["evaluation_result"] = sys.modules["openevolve.evaluation_result"]
    program = str(folder / entry)
    try:
        result = solution.load(folder, "evaluator.py").evaluate(program)
    except Exception as error:
        files = [frame.filename for frame in solution.frames_in(folder, error)]
        in_program = program in (*files, getattr(error, "filename", None))
        return {"crashed" if in_program else "invalid": solution.explain(folder, error)}
    metrics = getattr(result, "metrics", result)
    if not isinstance(metrics, dict):
        return {"invalid": f"evaluate() returned a {type(result).__name__}, not a dict or EvaluationResult"}
    numbers = {str(name): float(value) for name, value in metrics.items() if isinstance(value, Real)}
    words = {name: value for name, value in metrics.items() if str(name) not in numbers}
    notes = [
        f"{name}: {value.decode(errors='replace') if isinstance(value, bytes) else value}"[:_MAX_NOTE]
        for name, value in {**words, **(getattr(result, "artifacts", None) or {})}.items()
    ]
    return {"numbers": numbers, "notes": "\n".join(notes[:_MAX_ENTRIES])}

"""Tasks' folders for tests."""

import io
import json
from pathlib import Path

import pyarrow
from pyarrow import parquet

OPENEVOLVE = {
    "initial_program.py": """\
# EVOLVE-BLOCK-START
def guess():
    return 1.0
# EVOLVE-BLOCK-END


def run():
    return guess()
""",
    "evaluator.py": """\
import importlib.util

from openevolve.evaluation_result import EvaluationResult


def evaluate(program_path):
    spec = importlib.util.spec_from_file_location("program", program_path)
    program = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(program)
    distance = abs(program.run() - 4)
    metrics = {"combined_score": 1 / (1 + distance), "distance": distance}
    return EvaluationResult(metrics=metrics, artifacts={"hint": "go further"})
""",
    "config.yaml": """\
max_iterations: 100
llm:
  api_key: sk-not-a-real-key
prompt:
  system_message: Find the top of the hill.
  num_top_programs: 3
evaluator:
  timeout: 45
  cascade_evaluation: false
""",
}


def write(folder: Path, files: dict[str, str | bytes]) -> Path:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def as_lines(rows) -> str:
    return "".join(json.dumps(row) + "\n" for row in rows)


def as_parquet(rows):
    file = io.BytesIO()
    parquet.write_table(pyarrow.Table.from_pylist(rows), file)
    return file.getvalue()

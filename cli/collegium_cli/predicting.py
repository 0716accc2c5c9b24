"""Fetches a table campaign's winning solution, and runs it confined on new rows."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import TypeAdapter, ValidationError

from collegium.api.base import CollegiumError
from collegium.api.plan import Progress
from collegium.api.scalars import Duration
from collegium.client import Archive
from collegium.tasks.prediction import PREDICTIONS, ROWS, prediction_task
from collegium.tasks.table_schema import SCHEMA, TableSchema, read_schema
from collegium_cli.exporting import winner
from collegium_cli.local.machine import Machine
from collegium_cli.local.scoring import scorer


@dataclass(frozen=True)
class TableSolution:
    commit: str
    files: dict[str, bytes]
    """The solution's, and the public ones."""
    editable: list[str]
    requirements: list[str]
    """The task's own, and the versions that its runs were given for them."""
    schema: TableSchema


def check_timeout(timeout: str) -> None:
    try:
        TypeAdapter(Duration).validate_python(timeout)
    except ValidationError:
        raise CollegiumError(f"--timeout {timeout}: give a duration, such as 90s, 10m or 2h.") from None


def check_output(path: Path) -> None:
    """Before the run, which may be long."""
    if path.exists():
        raise CollegiumError(f"{path} exists, and is not overwritten. Give --output another name.")
    if not path.parent.is_dir():
        raise CollegiumError(f"There is no folder {path.parent} to write {path.name} in. Make it first.")
    if path.suffix.lower() not in (".csv", ".txt", ""):
        raise CollegiumError(f"--output {path}: the file will be CSV, so end its name in .csv.")


def fetch_solution(archive: Archive, progress: Progress, takes_baseline: bool) -> TableSolution:
    if progress.baseline is None or progress.baseline.commit is None:
        raise CollegiumError(
            f"{progress.name} has no winner, nor even a scored baseline. `collegium status` says why."
        )
    best = winner(progress)
    commit = progress.baseline.commit if takes_baseline or best is None else best
    files = archive.files(progress.uid, commit)
    schema = read_schema(files)
    if schema is None:
        raise CollegiumError(
            f"{progress.name} is not a table task: {SCHEMA}, which `collegium init --csv` writes, is not "
            "among its public files. `collegium export` gives you the winning code of any task."
        )
    if best is None and not takes_baseline:
        raise CollegiumError(
            f"{progress.name} has no winner, since no candidate has beaten the baseline. "
            "Give --baseline to predict with that."
        )
    editable, packages = list(archive.solution(progress.uid, commit)), archive.packages(progress.uid)
    return TableSolution(commit, files, editable, [*packages.requirements, *packages.pins], schema)


def predict(
    solution: TableSolution, rows: list[dict[str, str]], machine: Machine, timeout: str
) -> list[float | str]:
    """The solution gets all the rows in one call, as it did in the campaign."""
    files = prediction_task(solution.files, solution.editable, solution.requirements, timeout)
    with TemporaryDirectory(prefix="collegium-rows-") as name:
        folder = Path(name)
        (folder / ROWS).write_text(json.dumps(rows), encoding="utf-8")
        with scorer(replace(machine, private_data=folder)) as task_scorer:
            result = task_scorer.score(files).result
        if result.outcome == "timeout":
            raise CollegiumError(f"The solution had not finished after {timeout}. Give a longer --timeout.")
        if result.outcome != "scored":
            raise CollegiumError(f"The solution failed on these rows: {result.detail}")
        predictions: list[float | str] = json.loads((folder / PREDICTIONS).read_bytes())
    return predictions

"""Writes a campaign to MLflow as one run: its settings, scores by experiment, finding and files."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from collegium.api.base import CollegiumError
from collegium.api.plan import Progress
from collegium.api.status import FINISHED
from collegium.client import Archive
from collegium.extras import require_extra
from collegium_cli import exporting

UID_TAG = "collegium.uid"


def to_mlflow(archive: Archive, progress: Progress, uri: str) -> str:
    """Gives the run's id. An earlier run of the same campaign is replaced."""
    require_extra("mlflow", "mlflow", "--mlflow")
    # Its own patience with a server that is away is some minutes, and it would print to standard output.
    os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "2")
    os.environ |= {"MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true", "MLFLOW_DISABLE_TELEMETRY": "true"}
    from mlflow import MlflowClient
    from mlflow.exceptions import MlflowException

    try:
        with TemporaryDirectory() as files:
            exporting.write_campaign(archive, progress, Path(files))
            return _write(MlflowClient(uri), archive, progress, Path(files))
    except MlflowException as error:
        raise CollegiumError(f"MLflow did not take the campaign: {error.message}") from None


def _write(client: Any, archive: Archive, progress: Progress, files: Path) -> str:
    from mlflow.entities import Metric, Param

    name = f"collegium/{progress.namespace}"
    known = client.get_experiment_by_name(name)
    experiment = known.experiment_id if known else client.create_experiment(name)
    earlier = client.search_runs([experiment], f"tags.`{UID_TAG}` = '{progress.uid}'")
    run = client.create_run(experiment, run_name=progress.name, tags=_tags(progress)).info.run_id
    metrics = [Metric(*point) for point in _points(archive, progress)]
    params = [Param(key, value) for key, value in _settings(archive, progress).items()]
    client.log_batch(run, metrics, params, synchronous=True)
    client.log_artifacts(run, str(files))
    if progress.phase in FINISHED:
        client.set_terminated(run, "FAILED" if progress.failure else "FINISHED")
    for replaced in earlier:
        client.delete_run(replaced.info.run_id)
    return str(run)


def _tags(progress: Progress) -> dict[str, str]:
    tags = {UID_TAG: progress.uid, "collegium.phase": progress.phase}
    if finding := progress.finding:
        tags["collegium.verdict"] = finding.verdict
        tags["collegium.finding"] = " ".join([finding.message, *finding.caveats])[:5000]
    return tags


def _settings(archive: Archive, progress: Progress) -> dict[str, str]:
    development = archive.development(progress.uid)
    spec, rules = development.spec, development.task.rules
    settings = {
        "goal": spec.goal[:5000],
        "strategy": spec.strategy,
        "labs": ", ".join(lab.name for lab in spec.labs),
        "metric": rules.metric,
        "direction": rules.direction,
        "task": progress.task,
    }
    settings |= {f"budget.{name}": limit for name, limit in spec.budget.to_json().items()}
    return {key: str(value) for key, value in settings.items()}


def _points(archive: Archive, progress: Progress) -> list[tuple[str, float, int, int]]:
    """Each has a name, a value, a time in milliseconds and a step. The baseline is step 0."""
    runs = [
        one
        for one in archive.history(progress.uid)
        if one.kind in ("setup", "result") and one.outcome != "error"
    ]
    points, best, moment = [], None, 0
    for step, run in enumerate(runs):
        moment = int(run.created.timestamp() * 1000)
        if run.score is not None:
            best = run.score if step == 0 or "best" in run.signals else best
            points.append(("development_score", run.score, moment, step))
        if best is not None:
            points.append(("best_development_score", best, moment, step))
    finding = progress.finding
    at_the_end = {
        "usd": float(progress.spent.usd),
        "gpu_hours": float(progress.spent.gpu_hours),
        "sealed_score": finding and finding.score,
        "sealed_baseline": finding and finding.baseline,
        "p_value": finding and finding.p_value,
    }
    last = max(0, len(runs) - 1)
    return points + [
        (name, value, moment, last) for name, value in at_the_end.items() if isinstance(value, float)
    ]

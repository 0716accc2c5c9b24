"""`collegium export --mlflow`, against MLflow's own server."""

import os
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

import httpx2
import pytest

from tests.support.workspace import eventually, free_port

SERVER = Path(__file__).parents[2] / ".venv/mlflow/bin/mlflow"


@pytest.fixture
def uri(tmp_path, monkeypatch):
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    port = free_port()
    stores = [
        f"--backend-store-uri=sqlite:///{tmp_path}/mlflow.db",
        f"--artifacts-destination={tmp_path}/files",
    ]
    environment = os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}

    def answers():
        with suppress(httpx2.TransportError):
            return httpx2.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success
        return False

    command = [SERVER, "server", "--host=127.0.0.1", f"--port={port}", "--workers=1", *stores]
    with subprocess.Popen(command, cwd=tmp_path, env=environment, start_new_session=True) as server:
        try:
            eventually(answers, 300)
            yield f"http://127.0.0.1:{port}"
        finally:
            os.killpg(server.pid, signal.SIGKILL)


def test_a_campaign_becomes_one_run_however_often_it_is_exported(workspace, uri):
    from mlflow import MlflowClient

    workspace.describe(budget={"experiments": 8})
    status = workspace.run()
    workspace.collegium("export", "--mlflow", uri)
    exported = workspace.json("export", "--mlflow", uri)["mlflowRun"]

    client = MlflowClient(uri)
    (run,) = client.search_runs([client.get_experiment_by_name("collegium/default").experiment_id])
    assert (run.info.run_id, run.info.run_name, run.info.status) == (exported, "trial", "FINISHED")
    assert run.data.tags["collegium.verdict"] == status.finding.verdict
    assert (run.data.params["metric"], run.data.params["budget.experiments"]) == ("accuracy", "8")
    assert run.data.metrics["sealed_score"] == status.finding.score
    assert run.data.metrics["best_development_score"] == status.best.score
    history = sorted(client.get_metric_history(exported, "development_score"), key=lambda point: point.step)
    scored = [one.score for one in workspace.contributions() if one.kind in ("setup", "result")]
    assert [point.value for point in history] == scored
    assert {"solution", "report", "changes.patch"} <= {one.path for one in client.list_artifacts(exported)}

    said = workspace.collegium("export", "--mlflow", f"http://127.0.0.1:{free_port()}", status=1).stderr
    assert "MLflow did not take the campaign" in said

"""Packages, checkpoints and the check of GPUs, in pods."""

from pathlib import Path

import pytest

from collegium import tasks
from tests.e2e.commands import eventually
from tests.e2e.installation import INDEX_PORT, MODEL, provider_host
from tests.e2e.knob import GPU
from tests.support import dial, episodes
from tests.support.index import PackageIndex

TASK = {"configMapRef": {"name": "task"}}


@pytest.mark.xdist_group("index")
def test_requirements_reach_the_evaluator_the_candidate_and_the_workspace(tenant, provider):
    script = episodes.steps(
        episodes.shell("python -c \"import dials; print(dials.STEP); open(dials.__file__, 'w')\""),
        episodes.shell("sed -i s/12/70/ solution.py"),
        episodes.tool("submit", description="Raise the level"),
    )
    tenant.config_map("task", dial.WITH_PACKAGES)
    tenant.lab(workflow="Investigate", model=MODEL)
    with PackageIndex(provider_host(), INDEX_PORT) as index, provider(script) as served:
        whole, index.files = index.files, {}
        tenant.start("trial", task=TASK, budget={"experiments": 1})
        assert "dials was not found" in tenant.stalled("trial", "InstallFailed")
        assert served.requests == []
        index.files = whole
        status = tenant.finished("trial")
    assert status.finding.verdict == "Confirmed"
    assert status.notices == ["Installed for this task: dials==1.0, gears==2.0"]
    tried = episodes.results(served.requests[-1])[0]
    assert (tried[:2], "Read-only file system" in tried) == ("1\n", True)


def test_a_run_finds_its_checkpoint_after_its_pod_is_deleted(tenant):
    files = tasks.read_folder(Path(__file__).parents[2] / "examples/long-run")
    tenant.config_map("task", {name: text.decode().replace("0.25", "0.6") for name, text in files.items()})
    tenant.lab(replicas=0)
    tenant.start("trial", task=TASK)
    archive, uid = tenant.archive(), tenant.campaign("trial").metadata.uid
    tenant.wait("trial", lambda status: status.phase == "Baselining")
    eventually(lambda: any("Step 2" in run.output for run in archive.open_runs(uid)), "the run's second step")
    tenant.kubectl("delete", "pods", "--selector=collegium.dev/role=sandbox")
    tenant.wait("trial", lambda status: status.baseline)
    assert int(archive.contributions(uid)[0].output.split()[3]) >= 2


def test_a_baseline_that_was_given_a_gpu_and_cannot_see_it_stops_the_campaign(tenant, two_gpus):
    tenant.config_map("task", dial.FILES)
    tenant.lab()
    tenant.start("trial", task=TASK, sandbox={"resources": {"limits": {GPU: 1}}})
    assert "was given 1 GPU, but NVIDIA's driver" in tenant.finished("trial").holds("Stalled").message

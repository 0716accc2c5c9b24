"""What the operator makes for a task with requirements, checkpoints or GPUs."""

from datetime import timedelta

import pytest

from collegium.api.plan import INSTALLER, Observed, Workload
from collegium.api.task import TaskNeeds
from collegium.decisions.workloads import workloads
from collegium_operator.children.job import job
from collegium_operator.children.storage import claims
from collegium_operator.naming import QUEUE
from tests.operator.examples import AGENT, NOW, SANDBOX, SETTINGS, campaign
from tests.operator.test_children import containers, having, pod
from tests.operator.test_giving_way import PROGRESS

NEEDS = TaskNeeds(requirements=["xgboost==3.1"], checkpoint=True)
INSTALLING = Workload(name=INSTALLER, needs=NEEDS)


@pytest.mark.parametrize(
    ("seen", "count"),
    [
        (None, 1),
        ({"state": "Running"}, 1),
        ({"state": "Failed", "since": NOW}, 1),
        ({"state": "Failed", "since": NOW - timedelta(minutes=1)}, 0),
        ({"state": "Succeeded"}, 3),
    ],
)
def test_nothing_else_starts_until_the_installer_has_succeeded_and_a_failed_one_is_made_anew(seen, count):
    observed = {INSTALLER: Observed(name=INSTALLER, **seen)} if seen else {}
    progress = PROGRESS.model_copy(update={"needs": NEEDS})
    planned = workloads(campaign(), [AGENT.agent], "Running", progress, observed, NOW)
    assert (len(planned), planned[:1]) == (count, [INSTALLING][:count])


def test_the_installer_has_the_sandboxs_image_and_no_token_data_gpu_or_place_in_its_queue():
    sandbox = {
        "image": "theirs",
        "queueName": "gpus",
        "data": {"public": "open", "private": "labels"},
        "resources": {"limits": {"nvidia.com/gpu": 1}},
    }
    made = job(campaign(**sandbox), INSTALLING, "the-token", SETTINGS)
    assert containers(made["spec"]["template"]["spec"])["installer"]["image"] == "theirs"
    assert [
        word for word in ("the-token", "private-data", "'open'", "nvidia.com", QUEUE) if word in str(made)
    ] == []


def test_runs_get_the_packages_read_only_and_only_the_cell_gets_the_checkpoints():
    spec = pod(SANDBOX.model_copy(update={"needs": NEEDS}))
    assert (having(spec, "--packages"), having(spec, "/checkpoints")) == ({"referee", "cell"}, {"cell"})
    assert next(one for one in spec["volumes"] if one["name"] == "packages")["persistentVolumeClaim"][
        "readOnly"
    ]
    owned = ["ownerReferences" in claim["metadata"] for claim in claims(campaign(), NEEDS, SETTINGS)]
    assert (owned, claims(campaign(), TaskNeeds(), SETTINGS)) == ([False, True], [])


@pytest.mark.parametrize(
    ("sandbox", "image"),
    [
        ({"resources": {"limits": {"nvidia.com/gpu": 1}}}, "with-cuda"),
        ({"resources": {"limits": {"nvidia.com/gpu": 1}}, "image": "theirs"}, "theirs"),
        ({"resources": {"limits": {"amd.com/gpu": 1}}}, SETTINGS.image),
        ({}, SETTINGS.image),
    ],
)
def test_a_sandbox_with_an_nvidia_gpu_gets_the_cuda_image(sandbox, image):
    made = job(
        campaign(**sandbox), SANDBOX, "the-token", SETTINGS.model_copy(update={"cuda_image": "with-cuda"})
    )
    assert [one["image"] for one in made["spec"]["template"]["spec"]["containers"]] == [image] * 2

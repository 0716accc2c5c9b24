from time import sleep

import pytest

from tests.e2e import knob
from tests.e2e.commands import CommandFailed, eventually
from tests.e2e.knob import GPU, ONE_GPU
from tests.e2e.tenant import IMAGE

BARE_IMAGE = "busybox"


def described(tenant, name="knob"):
    return " ".join(tenant.kubectl("describe", "campaign", name).split())


def quota(**hard):
    return {
        "apiVersion": "v1",
        "kind": "ResourceQuota",
        "metadata": {"name": "small"},
        "spec": {"hard": hard},
    }


@pytest.mark.usefixtures("two_gpus")
def test_three_busy_campaigns_share_two_gpus_and_give_them_back(tenant, spoilable):
    spoilable.install(workloads={"sandboxTenureSeconds": 10})
    tenant.lab()
    names = ("first", "second", "third")
    for name in names:
        knob.start(tenant, name, sandbox=ONE_GPU)
    for name in names:
        tenant.wait(name, lambda status: status.spent.experiments > 0 and status.spent.gpu_hours > 0)

    pods = eventually(lambda: tenant.running_pods("sandbox"), "a sandbox") + tenant.running_pods("agent")
    containers = [
        one for pod in pods for one in pod["spec"]["containers"] + pod["spec"].get("initContainers", [])
    ]
    assert {one["name"] for one in containers} == {"referee", "cell", "agent"}
    assert {one["name"] for one in containers if GPU in one["resources"].get("limits", {})} == {"cell"}

    tenant.kubectl("scale", "lab", "tuners", "--replicas=0")
    eventually(lambda: not tenant.list("pods"), "the idle sandboxes to go")
    assert {tenant.campaign(name).status.phase for name in names} == {"Running"}


@pytest.mark.usefixtures("two_gpus")
@pytest.mark.alone
def test_a_queued_sandbox_waits_to_be_admitted_and_the_wait_is_not_run_time(tenant):
    """The test plays Kueue, which admits a Job by ending its suspension."""
    timeout = 6
    tenant.lab(replicas=0)
    tenant.config_map("knob", knob.files())
    task = knob.TASK | {"overrides": {"timeout": f"{timeout}s"}}
    tenant.start("knob", task=task, sandbox=ONE_GPU | {"queueName": "gpus"})
    (job,) = eventually(lambda: tenant.list("jobs", "kueue.x-k8s.io/queue-name=gpus"), "the queued Job")
    assert "Kueue's queue gpus" in tenant.stalled("knob", "Queued")
    archive, uid = tenant.archive(), tenant.campaign("knob").metadata.uid
    seconds = archive.progress(uid).seconds
    sleep(timeout + 1)
    assert not tenant.list("pods")
    assert archive.progress(uid).seconds == seconds

    tenant.patch("job", job["metadata"]["name"], suspend=False)
    status = tenant.wait("knob", lambda status: status.baseline)
    assert 0 < status.spent.gpu_hours * 3600 < timeout


@pytest.mark.usefixtures("two_gpus")
@pytest.mark.alone
def test_a_wait_for_a_gpu_in_use_says_so_and_does_not_use_up_the_duration(tenant):
    tenant.lab()
    knob.start(tenant, "first", sandbox=ONE_GPU | {"resources": {"limits": {GPU: 2}}})
    knob.advance(tenant, "first")
    knob.start(tenant, "second", sandbox=ONE_GPU, budget={"duration": "50s"})
    assert f"Insufficient {GPU}" in tenant.stalled("second", "WaitingForGpu")
    sleep(40)
    tenant.kubectl("delete", "campaign", "first")
    assert tenant.wait("second", lambda status: status.baseline)


def test_a_sandbox_that_cannot_be_placed_says_why_until_it_is_mended(tenant):
    tenant.lab()
    knob.start(tenant, sandbox={"nodeSelector": {"not a label": "a"}})
    assert "not a label" in tenant.stalled("knob", "JobRefused")

    tenant.patch("campaign", "knob", sandbox={"nodeSelector": None, "runtimeClassName": "absent"})
    assert 'RuntimeClass "absent" not found' in tenant.stalled("knob", "PodRefused")

    tenant.patch("campaign", "knob", sandbox={"nodeSelector": {"pool": "absent"}, "runtimeClassName": None})
    assert "didn't match Pod's node affinity/selector" in tenant.stalled("knob", "Unschedulable")
    assert "add a node, edit nodeSelector or tolerations" in described(tenant)

    tenant.patch("campaign", "knob", sandbox={"nodeSelector": None})
    tenant.wait("knob", lambda status: status.baseline and not status.holds("Stalled"))


def test_an_image_that_is_missing_or_has_no_python_says_so(tenant):
    tenant.lab()
    knob.start(tenant, "missing", sandbox={"image": "localhost:1/absent:1"})
    knob.start(tenant, "bare", sandbox={"image": BARE_IMAGE})
    assert "localhost:1/absent:1 cannot be pulled" in tenant.stalled("missing", "ImageUnavailable")
    assert "needs Python 3.9" in tenant.stalled("bare", "ContainerMisconfigured")

    tenant.patch("campaign", "missing", sandbox={"image": IMAGE})
    tenant.wait("missing", lambda status: status.baseline)
    with pytest.raises(CommandFailed, match="fixed once the baseline has run"):
        tenant.patch("campaign", "missing", sandbox={"image": BARE_IMAGE})
    assert tenant.kubectl("get", "campaign", "missing", "--no-headers").split()[2] == "-1.52"


def test_an_agents_missing_image_says_so_until_its_lab_is_mended(tenant):
    tenant.lab(agent={"image": "localhost:1/absent:1", "command": ["search"]})
    knob.start(tenant)
    tenant.stalled("knob", "ImageUnavailable")
    assert "Push it, name a pull secret" in described(tenant)

    tenant.lab()
    tenant.wait("knob", lambda status: status.spent.experiments and not status.holds("Stalled"))


def test_an_exhausted_quota_says_so_and_agents_give_way_to_their_sandbox(tenant, spoilable):
    spoilable.install(workloads={"sandboxTenureSeconds": 5})
    tenant.apply(quota(pods="0"))
    tenant.lab(replicas=3)
    knob.start(tenant, budget={"experiments": 12})
    tenant.stalled("knob", "QuotaExceeded")
    assert "Raise the ResourceQuota" in described(tenant)

    tenant.apply(quota(pods="2"))
    status = tenant.finished("knob")
    assert (status.phase, status.spent.experiments) == ("Completed", 12)


def test_an_agent_in_a_crash_loop_says_why_until_its_lab_is_mended(tenant):
    tenant.lab()
    tenant.lab("starved", agent={"resources": {"limits": {"memory": "16Mi"}}})
    knob.start(tenant, labs=[{"name": "tuners"}, {"name": "starved"}])
    tenant.wait("knob", lambda status: any(agent.reason == "OutOfMemory" for agent in status.agents))
    assert "spec.agent.resources" in described(tenant)

    tenant.lab("starved")
    tenant.wait("knob", lambda status: status.agents[1].experiments and not status.holds("Stalled"))

import shutil

import pytest

from collegium.client import Refused
from tests.e2e import knob
from tests.e2e.commands import eventually
from tests.e2e.installation import CHART, RELEASE
from tests.e2e.tenant import with_token


def agent_pods(tenant, count):
    def probe():
        pods = tenant.running_pods("agent")
        return len(pods) == count and {pod["metadata"]["uid"] for pod in pods}

    return eventually(probe, f"{count} agents")


def test_a_campaign_is_scaled_edited_suspended_and_resumed(tenant):
    tenant.lab()
    knob.start(tenant)
    first = agent_pods(tenant, 1)

    tenant.kubectl("scale", "lab", "tuners", "--replicas=2")
    both = agent_pods(tenant, 2)
    assert first < both

    tenant.patch("lab", "tuners", instructions="Be bold.")
    eventually(lambda: not agent_pods(tenant, 2) & both, "the edited lab's new agents")

    tenant.patch("campaign", "knob", suspend=True)
    tenant.wait("knob", lambda status: status.holds("Suspended"))
    eventually(lambda: not tenant.list("pods"), "the pods to go")

    tenant.patch("campaign", "knob", suspend=False)
    knob.advance(tenant)
    knob.finish(tenant)


def test_a_campaign_with_the_longest_names_is_deleted_and_made_again(tenant):
    name, lab = "c." * 126 + "c", "l" * 253
    tenant.lab(lab)
    knob.start(tenant, name, labs=[{"name": lab}])
    knob.advance(tenant, name)
    old = tenant.campaign(name).metadata.uid

    tenant.kubectl("delete", "campaign", name)
    knob.start(tenant, name, labs=[{"name": lab}], budget={"experiments": 3})
    assert tenant.finished(name).spent.experiments == 3

    archive = tenant.archive()
    assert archive.progress(old).phase == "Failed"
    assert sum(one.kind == "result" for one in archive.contributions(old)) >= 2
    left = "jobs,pods,secrets,networkpolicies"
    eventually(lambda: not tenant.list(left, f"collegium.dev/campaign-uid={old}"), "the old children to go")


def test_helm_upgrades_the_services_and_the_crds_during_a_campaign(tenant, spoilable, tmp_path):
    older = shutil.copytree(CHART, tmp_path / "older")
    crd = older / "files/campaigns.yaml"
    crd.write_text(crd.read_text().replace("- name: Phase", "- name: Older"))
    spoilable.install(older)
    tenant.lab()
    knob.start(tenant)
    agents = agent_pods(tenant, 1)
    assert "OLDER" in tenant.kubectl("get", "campaigns")

    spoilable.install(
        providers={"added": {"url": "http://localhost:1/v1"}},
        gateway={"replicas": 2},
        workloads={"sandboxIdleSeconds": 19},
    )
    assert "PHASE" in tenant.kubectl("get", "campaigns")
    knob.advance(tenant)
    assert agent_pods(tenant, 1) == agents
    knob.finish(tenant)


def test_helm_uninstall_keeps_the_data_and_leaves_nothing_stuck(tenant, spoilable):
    tenant.lab()
    for name in ("kept", "deleted"):
        knob.start(tenant, name)
    for name in ("kept", "deleted"):
        knob.advance(tenant, name)
    kept, deleted = (tenant.campaign(name).metadata.uid for name in ("kept", "deleted"))
    archive = tenant.archive()
    record = archive.contributions(kept)

    spoilable.helm("uninstall", RELEASE, "--wait")
    tenant.kubectl("delete", "campaign", "deleted", "--timeout=1m")
    eventually(lambda: not tenant.list("pods", "collegium.dev/campaign=deleted"), "its pods to go")

    spoilable.install()
    knob.advance(tenant, "kept")
    assert archive.contributions(kept)[: len(record)] == record
    eventually(lambda: archive.progress(deleted).phase == "Failed", "the archive to learn of the deletion")
    knob.finish(tenant, "kept")


@pytest.mark.alone
@pytest.mark.usefixtures("two_gpus")
def test_the_signing_key_is_replaced_during_a_campaign(tenant, installation):
    tenant.lab()
    knob.start(tenant)
    knob.advance(tenant)
    tenant.config_map("endless", knob.files(pause=3000))
    tenant.start(
        "endless",
        task={"configMapRef": {"name": "endless"}, "overrides": {"timeout": "1h"}},
        sandbox=knob.ONE_GPU,
    )
    old, uid = tenant.archive(), tenant.campaign("knob").metadata.uid
    tenant.wait("endless", lambda status: status.phase == "Baselining")
    endless = tenant.campaign("endless").metadata.uid
    eventually(lambda: old.open_runs(endless), "the long run")
    (holder,) = tenant.list("pods", "collegium.dev/campaign=endless")
    token = tenant.token()

    installation.kubectl("delete", "secret", "collegium-signing-key")
    installation.kubectl("rollout", "restart", "deployment")
    installation.wait_until_ready()
    with pytest.raises(Refused, match="did not sign"):
        with_token(old, token).progress(uid)
    eventually(lambda: not tenant.list("pods", name=holder["metadata"]["name"]), "the GPU to be given back")
    tenant.kubectl("delete", "campaign", "endless")
    knob.advance(tenant)
    knob.finish(tenant)
    assert tenant.archive().progress(uid).phase == "Completed"

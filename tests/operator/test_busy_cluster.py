"""Queues, GPUs in use, priorities and labels, and the clusters that add rules of their own."""

from pathlib import Path
from types import SimpleNamespace

import pytest
from lupa import LuaRuntime

from collegium.api.base import Reason
from collegium.api.lab import LabSpec
from collegium.api.plan import WAITS_FOR_ROOM, Agent, Workload
from collegium.api.status import CampaignStatus
from collegium.api.task import TaskNeeds
from collegium.decisions.conditions import conditions
from collegium_operator import naming
from collegium_operator.api_server import JOBS
from collegium_operator.children.job import job
from collegium_operator.children.network_policy import network_policy
from collegium_operator.jobs import Jobs
from collegium_operator.observation import observe
from collegium_operator.settings import Settings
from tests.operator.examples import AGENT, KEY, NOW, SANDBOX, SETTINGS, campaign
from tests.operator.test_jobs import Cluster
from tests.operator.test_observation import ago, pod, seen

HEALTH = Path(__file__).parents[2] / "charts/collegium/argocd/campaign-health.lua"
INSTALLER = Workload(name="installer-packages", needs=TaskNeeds(requirements=["dials"]))


def settings(workloads=(), **more):
    written = SETTINGS.to_json()
    return Settings.parse(written | more | {"workloads": written["workloads"] | dict(workloads)}, "settings")


def pod_of(made):
    return made["spec"]["template"]


@pytest.mark.parametrize(
    ("short", "reason"),
    [
        ("nvidia.com/gpu", "WaitingForGpu"),
        ("nvidia.com/mig-1g.5gb", "WaitingForGpu"),
        ("memory", "Unschedulable"),
    ],
)
def test_a_gpu_that_is_in_use_is_told_from_other_shortages(short, reason):
    said = f"0/3 nodes are available: 3 Insufficient {short}. preemption: none."
    unplaced = {"type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": said}
    assert seen(SANDBOX, pod("Pending", conditions=[unplaced])).trouble.reason == reason


def test_an_agent_that_a_default_queue_took_says_so_and_how_to_mend_it():
    taken = job(campaign(), AGENT, "token", SETTINGS)
    taken["metadata"] |= {
        "creationTimestamp": ago(60),
        "labels": taken["metadata"]["labels"] | {naming.QUEUE: "default"},
    }
    taken["spec"]["suspend"] = True
    trouble = observe(taken, [], None, NOW).trouble
    assert trouble.reason == "Queued"
    assert "queue default" in trouble.message and "workloads.agentQueueName" in trouble.message


def test_agents_and_installers_go_to_a_queue_of_their_own():
    chosen, queued = settings({"agentQueueName": "light"}), campaign(queueName="gpus")
    queues = [
        job(queued, one, "token", chosen)["metadata"]["labels"][naming.QUEUE]
        for one in (AGENT, INSTALLER, SANDBOX)
    ]
    assert queues == ["light", "light", "gpus"]


def test_a_manifests_options_reach_its_pods_and_replace_none_of_the_platforms():
    term = {"matchExpressions": [{"key": "zone", "operator": "In", "values": ["a"]}]}
    affinity = {
        "nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [term]}}
    }
    labels = {"cost-centre": "7", "team": "mine", naming.CAMPAIGN_UID: "another"}
    options = {"priorityClassName": "low", "affinity": affinity, "labels": labels, "annotations": {"a": "b"}}
    agent = Agent(name="a-0", lab="a", spec=LabSpec.parse({"workflow": "Mutate", "agent": options}, "lab"))
    chosen = settings({"labels": {"team": "theirs"}, "priorityClassName": "usual"})
    for made in (
        job(campaign(**options), SANDBOX, "token", chosen),
        job(campaign(), Workload(name="a", agent=agent), "token", chosen),
    ):
        metadata, spec = pod_of(made)["metadata"], pod_of(made)["spec"]
        assert (spec["priorityClassName"], spec["affinity"], metadata["annotations"]["a"]) == (
            "low",
            affinity,
            "b",
        )
        assert [metadata["labels"][name] for name in labels] == ["7", "theirs", "uid-1"]
    assert pod_of(job(campaign(), SANDBOX, "token", chosen))["spec"]["priorityClassName"] == "usual"


@pytest.mark.parametrize(
    ("options", "is_allowed"),
    [
        ({"priorityClassName": "low", "labels": {"example.org/team": "a"}}, True),
        ({"priorityClassName": "system-node-critical"}, False),
        ({"labels": {"team": "a"}}, False),
        ({"annotations": {"example.org/team": "a"}}, False),
    ],
)
def test_only_what_the_administrator_allows_gets_a_job(options, is_allowed):
    cluster = Cluster()
    jobs = Jobs(cluster, campaign(**options), NOW)
    jobs.match(
        [SANDBOX], settings({"allowed": {"priorityClasses": ["low"], "labels": ["example.org/*"]}}), KEY
    )
    assert (JOBS in cluster.created) == is_allowed
    assert [one.trouble.reason for one in jobs.observed] == ([] if is_allowed else ["NotAllowed"])


def test_openshifts_users_and_dns_port_and_an_administrators_rules_are_followed():
    rule = {"ports": [{"port": 4317}]}
    chosen = settings({"dnsPorts": [5353], "egress": [rule], "ingress": [rule]}, assignedUserIds=True)
    with_claim = SANDBOX.model_copy(update={"needs": TaskNeeds(checkpoint=True)})
    for workload in (AGENT, INSTALLER, with_claim):
        made = pod_of(job(campaign(), workload, "token", chosen))
        assert made["spec"]["securityContext"].keys() == {"runAsNonRoot", "seccompProfile"}
        assert made["metadata"]["labels"]["sidecar.istio.io/inject"] == "false"
    policy = network_policy(campaign(), chosen)["spec"]
    assert ({one["port"] for one in policy["egress"][-2]["ports"]}, policy["egress"][-1]) == ({5353}, rule)
    assert policy["ingress"] == [rule]


def test_an_installer_trusts_the_private_ca():
    spec = pod_of(job(campaign(), INSTALLER, "", settings(caBundle={"configMap": "roots"})))["spec"]
    assert {"name": "ca", "configMap": {"name": "roots"}} in spec["volumes"]
    assert {"name": "SSL_CERT_FILE", "value": "/collegium/ca/ca.crt"} in spec["containers"][0]["env"]


@pytest.mark.parametrize(
    ("phase", "stall", "health"),
    [
        ("Running", None, "Progressing"),
        ("Completed", None, "Healthy"),
        ("Suspended", None, "Suspended"),
        ("Failed", None, "Degraded"),
        ("Pending", "LabNotFound", "Degraded"),
        *(("Baselining", reason, "Progressing") for reason in WAITS_FOR_ROOM),
    ],
)
def test_argo_cd_is_told_a_campaigns_health(phase, stall, health):
    def told(status):
        lua = LuaRuntime()
        lua.globals().obj = lua.table_from(
            campaign().to_json() | {"status": status.to_json()}, recursive=True
        )
        return lua.execute(HEALTH.read_text()).status

    progress = SimpleNamespace(failure=Reason(reason=phase, message="So it is."))
    held = conditions(campaign(), phase, progress, stall and Reason(reason=stall, message="It waits."), NOW)
    assert told(CampaignStatus(phase=phase, conditions=held, observed_generation=1)) == health
    assert told(CampaignStatus(phase=phase, conditions=held, observed_generation=0)) == "Progressing"

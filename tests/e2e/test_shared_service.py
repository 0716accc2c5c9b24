"""One installation as a platform team would run it: two replicas on PostgreSQL and MinIO, with logins."""

from contextlib import ExitStack
from decimal import Decimal
from secrets import token_hex
from types import SimpleNamespace

import pytest

from collegium.api.approvals import Decision
from collegium.api.tenancy import KubernetesLogin
from collegium.client import Refused
from collegium_cli import cluster
from tests.e2e import knob
from tests.e2e.commands import CommandFailed, eventually
from tests.e2e.installation import MINIO_PORT, MODEL, POSTGRES_PORT, RELEASE, WEBHOOK_PORT, provider_host
from tests.e2e.tenant import with_token
from tests.support import dial, minio, postgres
from tests.support.laboratory import scientist
from tests.support.webhook import webhook

ARCHIVE = "app.kubernetes.io/component=archive"
BACKUP_HOLDS = """
import glob, sys, tarfile
(backup,) = glob.glob("/volume/*.tar")
assert sys.argv[1].encode() in tarfile.open(backup).extractfile("state.db").read()
"""


@pytest.fixture(scope="module")
def shared(installation):
    with ExitStack() as stack:
        database = stack.enter_context(postgres.server(provider_host(), POSTGRES_PORT))
        s3 = stack.enter_context(minio.server(provider_host(), MINIO_PORT))
        hook = stack.enter_context(webhook(provider_host(), WEBHOOK_PORT))
        installation.create()
        installation.secret("shared", database=postgres.as_written(database.url), chat=hook.url)
        installation.secret("s3", **minio.CREDENTIALS)
        backups = f"backups-{token_hex(4)}"
        installation.claim(backups, {}, shared=False)
        installation.apply(
            {
                "apiVersion": "scheduling.k8s.io/v1",
                "kind": "PriorityClass",
                "metadata": {"name": "e2e-low"},
                "value": -1,
            }
        )
        stack.callback(installation.kubectl, "delete", "persistentvolumeclaim", backups, "--wait=false")
        stack.callback(installation.install)
        installation.install(
            archive={
                "replicas": 2,
                "database": {"urlSecret": {"name": "shared", "key": "database"}},
                "blobs": {"url": s3.empty_bucket(), "endpoint": s3.endpoint, "credentialsSecret": "s3"},
                "users": [{"kind": "Group", "name": "system:serviceaccounts"}],
            },
            access={"kubernetesLogin": True, "acceptTokensWithoutExpiry": False},
            notifications={"team-chat": {"urlSecret": {"name": "shared", "key": "chat"}}},
            backup={"schedule": "0 0 29 2 *", "claim": backups},
            workloads={"allowed": {"priorityClasses": ["e2e-low"], "labels": ["example.org/*"]}},
        )
        yield SimpleNamespace(database=database, hook=hook, backups=backups)


def test_a_campaign_outlives_a_replica_and_the_database_and_is_backed_up_and_purged(
    shared, tenant, installation, provider
):
    tenant.lab(workflow="Iterate", model=MODEL, replicas=2)
    with provider(knob.turner()) as served:
        knob.start(tenant, notify=["team-chat"], budget={"usd": 1})
        knob.advance(tenant)
        installation.kubectl(
            "delete", "pod", installation.list("pods", ARCHIVE)[0]["metadata"]["name"], "--grace-period=1"
        )
        knob.advance(tenant)
        shared.database.crash()
        shared.database.start()
        knob.advance(tenant)
        knob.finish(tenant)
    installation.wait_until_ready()
    status, uid = tenant.campaign("knob").status, tenant.campaign("knob").metadata.uid
    assert status.finding.verdict == "Confirmed"
    assert served.usd() <= status.spent.usd <= Decimal(1)
    title = f"{tenant.namespace}/knob: Confirmed"
    eventually(lambda: title in [message["title"] for message in shared.hook.messages], "the message")

    installation.kubectl("create", "job", "now", f"--from=cronjob/{RELEASE}-backup")
    installation.kubectl("wait", "job/now", "--for=condition=Complete", "--timeout=3m")
    installation.kubectl("delete", "job", "now")
    installation.run_pod("read-backup", BACKUP_HOLDS, uid, claim=shared.backups)

    assert "Purged" in tenant.collegium("purge", "knob", "--yes")
    assert (tenant.list("campaigns"), tenant.archive().campaigns()) == ([], [])


def test_people_use_their_own_identity(
    shared, tenant, other_tenant, installation, provider, tmp_path, monkeypatch
):
    tenant.config_map("dial", dial.FILES)
    tenant.lab(
        workflow="Laboratory", model=MODEL, laboratory={"stages": [{"name": "plan", "approval": True}]}
    )
    other_tenant.lab()
    kubeconfigs = {role: tenant.kubeconfig_of(role, tmp_path) for role in ("view", "edit")}
    for role in kubeconfigs:
        tenant.kubectl(
            "create",
            "rolebinding",
            role,
            f"--clusterrole={role}",
            f"--serviceaccount={tenant.namespace}:{role}",
        )
    with provider(scientist()):
        tenant.start("dial", task={"configMapRef": {"name": "dial"}}, notify=["team-chat"])
        eventually(lambda: "AwaitingApproval" in tenant.kubectl("get", "events"), "the Event")
        uid = tenant.campaign("dial").metadata.uid
        people = {}
        for role, kubeconfig in kubeconfigs.items():
            with monkeypatch.context() as patch:
                patch.setenv("KUBECONFIG", kubeconfig)
                people[role], _ = cluster.connect(None)
        (waiting,) = people["view"].approvals(uid)
        eventually(
            lambda: any("waits for approval" in one["title"] for one in shared.hook.messages), "the message"
        )
        with pytest.raises(Refused, match="may only read"):
            people["view"].decide(uid, waiting.id, Decision(approved=True))
        people["edit"].decide(uid, waiting.id, Decision(approved=True))
    assert f"system:serviceaccount:{tenant.namespace}:edit approved" in tenant.collegium(
        "approve", "dial", "--history"
    )

    token = tenant.kubectl("create", "token", "edit").strip()
    with pytest.raises(Refused, match="may not get campaigns"):
        people["edit"].log_in(KubernetesLogin(namespace=other_tenant.namespace, token=token))
    with pytest.raises(Refused, match="does not accept"):
        people["edit"].log_in(KubernetesLogin(namespace=tenant.namespace, token="guessed"))

    own, others = (
        one.forward("GET", "/metrics", {}, b"").text for one in (people["view"], other_tenant.archive())
    )
    assert (tenant.namespace in own, tenant.namespace in others) == (True, False)
    with pytest.raises(CommandFailed):
        tenant.kubectl(
            "get",
            "--raw",
            f"/api/v1/namespaces/{installation.namespace}/services/{RELEASE}-archive:8080/proxy/metrics",
        )


def test_a_namespace_that_is_made_again_starts_empty_until_its_record_is_handed_over(
    shared, tenant, installation
):
    tenant.lab()
    knob.start(tenant, pause=0, budget={"experiments": 2})
    tenant.finished("knob")
    old = with_token(tenant.archive(), tenant.token())
    tenant.kubectl("delete", "namespace", tenant.namespace, "--timeout=3m")
    tenant.create()
    tenant.lab()
    assert tenant.archive().campaigns() == []
    with pytest.raises(Refused, match="an earlier namespace"):
        old.campaigns()

    (aside,) = (
        word
        for word in installation.collegium("namespaces").split()
        if word.startswith(f"{tenant.namespace}.")
    )
    installation.collegium("handover", aside, tenant.namespace)
    assert [(one.name, one.phase) for one in tenant.archive().campaigns()] == [("knob", "Completed")]


def test_a_campaign_gets_the_options_that_are_allowed_and_goes_when_its_time_is_up(shared, tenant):
    linux = {"matchExpressions": [{"key": "kubernetes.io/os", "operator": "In", "values": ["linux"]}]}
    affinity = {
        "nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [linux]}}
    }
    sandbox = {
        "priorityClassName": "system-node-critical",
        "affinity": affinity,
        "labels": {"example.org/team": "a"},
    }
    tenant.lab()
    knob.start(tenant, sandbox=sandbox)
    assert "workloads.allowed.priorityClasses" in tenant.stalled("knob", "NotAllowed")
    tenant.patch("campaign", "knob", sandbox={"priorityClassName": "e2e-low"})
    (pod,) = eventually(lambda: tenant.running_pods("sandbox"), "the sandbox")
    assert (pod["spec"]["priority"], pod["spec"]["affinity"]) == (-1, affinity)
    assert pod["metadata"]["labels"]["example.org/team"] == "a"
    knob.finish(tenant)

    tenant.patch("campaign", "knob", ttlAfterFinished="5s")
    eventually(lambda: not tenant.list("campaigns"), "the campaign to be deleted")
    eventually(lambda: not tenant.archive().campaigns(), "its record to be purged")

"""Whose a record is, which tokens open it, and what each may do."""

from contextlib import closing
from datetime import UTC, datetime

import pytest

from collegium.api.approvals import ApprovalRequest, Decision
from collegium.api.record import OwnersMessage
from collegium.api.tenancy import KubernetesLogin, Purge, Tenant
from collegium.client import Archive, Refused
from collegium.decisions.refusals import Unauthenticated
from collegium.tokens import Claims, expiring, sign
from collegium_archive.system.api_server import Member
from collegium_archive.system.settings import ArchiveSettings
from tests.archive.test_purging import finished
from tests.support.stage import KEY, Stage

OWNER = Claims(role="owner", namespace="team")


def tenant(uid, created):
    return Tenant(uid=uid * 8, created=datetime.fromtimestamp(created, UTC))


def owner(stage, uid):
    return stage.client(role="owner", namespace="team", tenant=uid * 8)


@pytest.mark.slow
def test_a_namespace_that_is_made_again_gets_neither_record_nor_token_until_it_is_handed_over(stage):
    stage.operator.admit("team", tenant("a", stage.now))
    done, running = finished(stage, "quillwort", name="done"), stage.campaign(name="running")
    old_owners = [owner(stage, "a"), stage.client(role="owner", namespace="team")]
    assert all(old.search("team", "quillwort") for old in old_owners)

    stage.operator.admit("team", tenant("b", stage.now))
    new = owner(stage, "b")
    assert (new.campaigns(), new.search("team", "quillwort")) == ([], [])
    for read in (
        lambda: new.contributions(done.uid),
        lambda: new.paper_file(done.progress.report, "paper.md"),
    ):
        with pytest.raises(Refused):
            read()
    for old in old_owners:
        with pytest.raises(Refused, match="an earlier namespace"):
            old.campaigns()
    with pytest.raises(Refused):
        running.brief()
    assert running.progress.phase == "Failed"
    assert finished(stage, "quillwort", name="own").progress.finding.sealed_uses == 1

    (aside,) = (use for use in stage.operator.namespaces() if use.name != "team")
    assert (aside.name.startswith("team.until-2027"), aside.campaigns) == (True, 2)
    with pytest.raises(Refused, match="role operator"):
        new.hand_over(aside.name, "team")
    with pytest.raises(Refused, match="knows no namespace taem"):
        stage.operator.hand_over(aside.name, "taem")
    assert stage.operator.hand_over(aside.name, "team").campaigns == 3
    assert done.uid in {hit.paper.campaign for hit in new.search("team", "quillwort")}
    assert finished(stage, name="later").progress.finding.sealed_uses == 3
    stage.operator.purge("team", Purge(whole_namespace=True))
    assert stage.operator.namespaces() == []


@pytest.mark.parametrize(("made_after_the_work", "inherited"), [(-3600, 1), (3600, 0)])
def test_a_record_from_before_tenants_goes_to_the_namespace_that_was_there_then(
    stage, made_after_the_work, inherited
):
    finished(stage)
    stage.operator.admit("team", tenant("a", stage.now + made_after_the_work))
    assert len(owner(stage, "a").campaigns()) == inherited


def test_a_token_expires_and_its_successor_is_there_before(stage):
    def token():
        return expiring(OWNER, KEY, stage.now, lifetime=7200)

    first = token()
    stage.now += 3599
    assert token() == first
    stage.now += 1
    second = token()
    assert Archive("http://localhost", first, http=stage.http).campaigns() == []
    stage.now += 3600
    assert Archive("http://localhost", second, http=stage.http).campaigns() == []
    with pytest.raises(Refused, match="has expired"):
        Archive("http://localhost", first, http=stage.http).campaigns()


def test_tokens_that_never_expire_can_be_turned_off(tmp_path):
    stage = Stage(tmp_path)
    trial = stage.campaign()
    stage.archive.close()
    stage = trial.stage = Stage(tmp_path, settings=ArchiveSettings(accept_tokens_without_expiry=False))
    with closing(stage.archive):
        for old in (stage.operator, stage.client(role="owner", namespace="team")):
            with pytest.raises(Refused, match="no longer takes"):
                old.campaigns()
        assert stage.client(role="owner", namespace="team", exp=int(stage.now) + 1).campaigns()
        assert trial.brief().action != "Stop"


class Cluster:
    """Knows two people of `team`. tests/e2e asks a real API server."""

    def review(self, token, namespace):
        if token not in ("editor", "viewer"):
            raise Unauthenticated("InvalidToken", "The cluster does not accept this token.")
        return Member(f"{token}@example.org", token == "editor", tenant("a", 0))


@pytest.fixture
def with_logins(tmp_path):
    stage = Stage(tmp_path, settings=ArchiveSettings(kubernetes_login=True), reviewer=Cluster())
    with closing(stage.archive):
        yield stage


def logged_in(stage, token):
    session = Archive("http://localhost", http=stage.http).log_in(
        KubernetesLogin(namespace="team", token=token)
    )
    return Archive("http://localhost", session.token, http=stage.http)


def test_an_approval_records_who_gave_it_and_a_viewer_changes_nothing(with_logins):
    stage = with_logins
    trial, editor, viewer = stage.campaign(), logged_in(stage, "editor"), logged_in(stage, "viewer")
    trial.agent().request(
        "POST", f"/campaigns/{trial.uid}/approvals", ApprovalRequest(stage="plan", work="Up."), "k"
    )
    assert (
        'collegium_waiting_approvals{campaign="trial",namespace="team"} 1.0'
        in stage.http.get("/metrics").text
    )
    (waiting,) = viewer.approvals(trial.uid)

    paths = stage.app.openapi()["paths"]
    writes = [(method, path) for path in paths for method in paths[path] if method != "get"]
    allowed = [
        path
        for method, path in writes
        if "ReadOnly" not in viewer.forward(method.upper(), path.replace("{uid}", trial.uid), {}, b"").text
    ]
    assert set(allowed) == {
        "/login",
        "/logout",
        "/api/v1/sessions",
        "/api/v1/campaigns/{uid}/git/git-upload-pack",
    }
    with pytest.raises(Refused, match=r"viewer@example\.org may only read"):
        viewer.tell(trial.uid, OwnersMessage(text="Stop."))

    editor.decide(trial.uid, waiting.id, Decision(approved=True))
    stage.operator.decide(trial.uid, waiting.id, Decision(approved=True))
    (decided,) = viewer.approvals(trial.uid, decided=True)
    assert decided.as_history() == "editor@example.org approved the plan of lab-0."
    stage.now += 3600
    with pytest.raises(Refused, match="has expired"):
        editor.campaigns()


def test_the_login_page_takes_a_kubernetes_token_and_keeps_only_its_own(with_logins):
    http = with_logins.http
    assert 'name="namespace"' in http.get("/login").text
    refused = http.post("/login", data={"token": "stranger", "namespace": "team"})
    assert (refused.status_code, "does not accept" in refused.text) == (401, True)
    assert http.post("/login", data={"token": "viewer", "namespace": " team "}).status_code == 200
    assert http.cookies["collegium-token"].count(".") == 2


def test_kubernetes_tokens_are_taken_only_where_the_administrator_says_so(stage):
    with pytest.raises(Refused, match=r"access\.kubernetesLogin"):
        logged_in(stage, "editor")


def test_a_tenant_reads_only_its_own_metrics(stage, monkeypatch):
    trial, _ = stage.campaign(), stage.campaign(namespace="other")

    def namespaces(**headers):
        answer = stage.http.get(
            "/metrics", headers={name.replace("_", "-"): value for name, value in headers.items()}
        )
        return {name for name in ("team", "other") if f'namespace="{name}"' in answer.text}

    proxied, own = {"x_forwarded_for": "192.0.2.1"}, sign(OWNER, KEY)
    agents = sign(Claims(role="agent", namespace="team", campaign=trial.uid, agent="lab-0"), KEY)
    assert namespaces() == {"team", "other"}
    assert namespaces(**proxied) == namespaces(x_collegium_token=agents) == set()
    assert namespaces(**proxied, x_collegium_token=own) == {"team"}
    monkeypatch.setenv("COLLEGIUM_METRICS_TOKEN", "for-prometheus\n")
    assert namespaces() == namespaces(authorization="Bearer guessed") == set()
    assert namespaces(authorization="Bearer for-prometheus") == {"team", "other"}
    assert namespaces(x_collegium_token=own) == {"team"}

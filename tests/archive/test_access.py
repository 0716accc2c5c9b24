import re

import pytest

from collegium.api.record import Note
from collegium.client import Refused
from collegium.tokens import Claims, sign
from tests.support import dial
from tests.support.stage import KEY, Stage

BODIES = {
    "heartbeat": {"epoch": 1},
    "report": {"epoch": 1, "outcome": "crashed"},
    "embeddings": {"texts": ["x"]},
    "tasks": {"files": {}},
    "purges": {"campaign": "trial"},
}
# What each role may do at home. Everything else is refused.
ALLOWED = {
    "agent": r"assignment|briefs|submissions|checkpoint|failure|finished|readings|drafts|arxiv|search$"
    r"|^GET /api/v1/papers"
    r"|^POST .*/(contributions|papers|approvals)$|^GET .*/contributions(?!.*outputs)"
    r"|verifications|probes|news|notices|/views/|/git/|bundle",
    "referee": r"^GET .*/(task|compiled)$|leases|/runs/|embeddings",
    "gateway": r"/calls",
}
_PATHS = {}
"""They are the same for every archive, and take a while to list."""


def routes(stage, trial):
    """Every route but the open ones, filled in with things that belong to the campaign."""
    values = {
        "uid": trial.uid,
        "namespace": trial.namespace,
        "commit": trial.progress.baseline.commit,
        "number": "1",
        "name": "paper.md",
        "filename": stage.archive.papers.get(1).filename,
    }
    if not _PATHS:
        _PATHS.update(stage.app.openapi()["paths"])
    for template, methods in _PATHS.items():
        path = re.sub(r"\{(\w+)\}", lambda name: values.get(name[1], "x"), template)
        yield from (
            (method.upper(), path)
            for method in methods
            if path not in ("/healthz", "/metrics", "/login", "/logout", "/api/v1/sessions")
        )


def status(stage, method, path, claims):
    headers = {"Idempotency-Key": "k"} | ({"Authorization": f"Bearer {sign(claims, KEY)}"} if claims else {})
    body = BODIES.get(path.rpartition("/")[2], {})
    content = {"files": {"pdf": ("a.pdf", b"x")}} if path == "/upload" else {"json": body}
    query = {"q": "x", "epoch": 1, "filename": "a.pdf"}
    return stage.http.request(
        method, path, headers=headers, params=query, follow_redirects=False, **content
    ).status_code


@pytest.fixture
def finished(stage):
    trial = stage.campaign()
    trial.conclude()
    return trial


def test_every_route_refuses_a_request_without_a_token(stage, finished):
    found = {route: status(stage, *route, None) for route in routes(stage, finished)}
    assert len(found) > 40
    assert {route for route, code in found.items() if code != 401} == set()


@pytest.mark.parametrize("role", ALLOWED)
def test_a_role_is_refused_on_every_route_of_the_others(stage, finished, role):
    scope = {"namespace": "team", "campaign": finished.uid, "agent": "lab-0", "pool": "search"}
    claims = Claims(role=role, **({} if role == "gateway" else scope))
    others = [route for route in routes(stage, finished) if not re.search(ALLOWED[role], " ".join(route))]
    assert {route for route in others if status(stage, *route, claims) != 403} == set()


@pytest.mark.parametrize(
    ("role", "namespace"),
    [("owner", "other"), ("agent", "other"), ("referee", "other"), ("agent", "team"), ("referee", "team")],
)
def test_a_token_reaches_nothing_of_another_campaign_or_namespace(stage, finished, role, namespace):
    home = stage.campaign(namespace=namespace, library="its-own")
    scope = {} if role == "owner" else {"campaign": home.uid, "agent": "lab-0", "pool": "search"}
    claims = Claims(role=role, namespace=namespace, **scope)
    theirs = rf"{finished.uid}|/1\b|/uploads/|/calls|/changes" + "|/team/" * (namespace != "team")
    foreign = [route for route in routes(stage, finished) if re.search(theirs, route[1])]
    assert {route for route in foreign if status(stage, *route, claims) not in (403, 404)} == set()


def test_an_owner_lists_only_its_namespaces_campaigns(stage):
    own, _ = stage.campaign(), stage.campaign(namespace="other")
    assert [progress.uid for progress in stage.client(role="owner", namespace="team").campaigns()] == [
        own.uid
    ]


def test_a_pushed_task_serves_only_its_namespace(stage):
    from collegium.api.campaign import CampaignSpec
    from collegium.api.plan import Desired

    digest = stage.operator.push_task("team", {path: text.encode() for path, text in dial.FILES.items()})
    spec = CampaignSpec.model_validate({"goal": "x", "labs": [{"name": "lab"}], "task": {"digest": digest}})
    found = [
        stage.operator.put_campaign(n, Desired(namespace=n, name="c", spec=spec, phase="Pending"))
        for n in ("team", "other")
    ]
    assert [progress.task for progress in found] == [digest, None]
    assert "collegium task push" in found[1].obstacle.message


def test_a_search_referee_cannot_touch_a_sealed_run(stage):
    trial = stage.campaign()
    trial.experiment(60)
    trial.end_search()
    with pytest.raises(Refused, match="another pool"):
        trial.report(trial.lease("confirmation").model_copy(update={"kind": "experiment"}), outcome="crashed")


def test_an_isolated_agent_sees_nothing_of_another(stage):
    trial = stage.campaign(strategy="Isolated")
    theirs, agent = trial.experiment(60, agent=1), trial.agent(0)
    assert (trial.brief(0).base.kind, trial.brief(0).history) == ("setup", [])
    assert [c.kind for c in agent.contributions(trial.uid)] == ["setup"]
    assert not trial.submit(60, agent=0)["duplicate"]
    for look in (agent.contribution, agent.solution, agent.patch, agent.item_scores):
        with pytest.raises(Refused, match="shows you no contribution"):
            look(trial.uid, theirs.commit)
    with pytest.raises(Refused, match="shows you no contribution"):
        agent.note(trial.uid, Note(parents=[theirs.commit], text="I see you."))


@pytest.mark.parametrize("announced", [True, False])
def test_an_oversized_body_is_refused(stage, announced):
    trial = stage.campaign()
    body = b" " * (17 * 2**20)
    headers = trial.agent()._headers | {"Content-Type": "application/json"}
    answer = stage.http.put(
        f"/api/v1/campaigns/{trial.uid}/checkpoint",
        content=body if announced else iter([body]),
        headers=headers,
    )
    assert (answer.status_code, answer.json()["reason"]) == (413, "TooLarge")


@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        ({}, 200),
        ({"Origin": "http://localhost"}, 200),
        ({"Origin": "http://evil.test"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "evil.test"}, 403),
    ],
)
def test_without_a_login_other_sites_are_still_kept_out(tmp_path, headers, expected):
    assert (
        Stage(tmp_path, without_login=True).http.get("/api/v1/campaigns", headers=headers).status_code
        == expected
    )

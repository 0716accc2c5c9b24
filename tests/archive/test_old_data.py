"""What release 3af2bf6 stored opens whole, and its unfinished campaigns go on.

version_1/write.py wrote the data under that release, and says what is in it.
"""

import json
import lzma
import subprocess
import tarfile
from decimal import Decimal
from hashlib import sha256
from pathlib import Path

import pytest

from collegium.api.approvals import ApprovalRequest, Decision
from collegium.api.papers import Draft
from collegium.api.runs import Lease
from collegium.decisions.paper_verdicts import UNTRIED
from tests.support import dial
from tests.support.stage import SCRIPTED, Stage, Trial

pytestmark = pytest.mark.slow

OLD = Path(__file__).parent / "version_1"
EXPECTED = json.loads((OLD / "expected.json").read_text())
UIDS, HELD, ANSWERS = EXPECTED["uids"], EXPECTED["held"], EXPECTED["answers"]
# With no context window, each campaign would have a notice that the old release did not give.
PROVIDERS = {
    "scripted": SCRIPTED | {"models": {"small": SCRIPTED["models"]["small"] | {"contextWindow": 32768}}}
}


def unpacked(folder):
    """Writes out the old state folder. Python 3.11.2 has no `filter` for `extractall`."""
    with tarfile.open(OLD / "state.tar.xz") as tar:
        for member in tar:
            if member.isdir():
                (folder / member.name).mkdir(parents=True)
            else:
                (folder / member.name).write_bytes(tar.extractfile(member).read())
    return folder


@pytest.fixture(params=["as a state folder", "as a backup"])
def old(request, tmp_path):
    folder = tmp_path / "state"
    folder.mkdir()
    if request.param == "as a state folder":
        stage = Stage(unpacked(folder), PROVIDERS)
    else:
        stage = Stage(folder, PROVIDERS)
        stage.operator.request("POST", "/backup", lzma.decompress((OLD / "backup.tar.xz").read_bytes()))
    yield stage
    stage.archive.close()


def without_new_fields(answer, old_answer):
    if isinstance(answer, dict) and isinstance(old_answer, dict):
        return {
            name: without_new_fields(answer[name], old_answer[name]) for name in answer.keys() & old_answer
        }
    if isinstance(answer, list) and isinstance(old_answer, list) and len(answer) == len(old_answer):
        return list(map(without_new_fields, answer, old_answer))
    return answer


def without_verdict(paper, old_paper):
    """A finished campaign's paper is listed in its second version, which adds the verdict."""
    if paper["version"] == 1:
        return paper
    assert paper["abstract"].startswith(old_paper["abstract"].replace(UNTRIED, "") + " ")
    return paper | {"version": 1, "abstract": old_paper["abstract"]}


def assert_answers_are_as_they_were(stage):
    assert [progress.uid for progress in stage.operator.campaigns()] == list(UIDS.values())
    for path, old_answer in ANSWERS.items():
        answer = stage.operator.request("GET", path).json()
        if path.endswith("/papers"):
            answer = [without_verdict(*pair) for pair in zip(answer, old_answer, strict=True)]
        assert without_new_fields(answer, old_answer) == old_answer, path
    for path, digest in EXPECTED["digests"].items():
        first_version = f"{path}?version=1" if path.startswith("/papers/") else path
        assert sha256(stage.operator.request("GET", first_version).content).hexdigest() == digest, path


def git(*arguments, cwd):
    return subprocess.run(["git", *arguments], cwd=cwd, check=True, capture_output=True, text=True).stdout


def cloned(stage, uid, folder):
    (folder / f"{uid}.bundle").write_bytes(stage.operator.request("GET", f"/campaigns/{uid}/bundle").content)
    git("clone", "--mirror", f"{uid}.bundle", uid, cwd=folder)
    git("fsck", "--strict", cwd=folder / uid)
    return folder / uid


def test_campaigns_contributions_views_papers_outputs_and_approvals_are_as_they_were(old):
    assert_answers_are_as_they_were(old)
    with old.down():
        pass
    assert_answers_are_as_they_were(old)


def test_a_clone_has_the_same_commits_with_the_best_as_main(old, tmp_path):
    for name in ("finished", "deleted", "confirming", "half-done"):
        uid = UIDS[name]
        clone = cloned(old, uid, tmp_path)
        commits = {contribution["commit"] for contribution in ANSWERS[f"/campaigns/{uid}/contributions"]}
        assert set(git("rev-list", "--all", cwd=clone).split()) == commits
        assert git("rev-parse", "main", cwd=clone).strip() == ANSWERS[f"/campaigns/{uid}"]["best"]["commit"]
        assert git("show", "main:notes/hints.txt", cwd=clone) == "Go up."


def test_each_result_has_its_transcript_and_each_model_its_cost(old):
    for page, said in EXPECTED["transcripts"].items():
        shown = old.operator.forward("GET", page, {}, b"").text
        assert all(words in shown for words in said), page
    for name in ("finished", "deleted", "confirming", "half-done"):
        (model,) = old.operator.progress(UIDS[name]).models
        assert model.usd == Decimal(ANSWERS[f"/campaigns/{UIDS[name]}"]["spent"]["usd"])


def test_a_search_finds_the_upload_and_the_agents_papers(old):
    assert old.operator.search("team", "insects that signal by dancing")[0].paper.id == HELD["upload"]
    titles = {hit.paper.title for hit in old.operator.search("team", "turning dials")}
    assert {"Turning dials", "Turning dials further"} <= titles


def test_a_half_done_campaign_takes_its_open_call_and_runs_and_goes_on_to_its_finding(old, tmp_path):
    trial = Trial.resumed(old, UIDS["half-done"])
    before = trial.progress.spent
    trial.settle(HELD["openCall"], 1000, 500)
    trial.report(Lease.model_validate(HELD["lease"]))
    trial.referee()
    leased, queued = trial.submit(70, agent=0, key="leased"), trial.submit(75, agent=1, key="queued")
    assert [(one["duplicate"], one["contribution"]["outcome"]) for one in (leased, queued)] == [
        (False, "scored"),
        (False, "scored"),
    ]
    assert trial.submit(40)["duplicate"]

    old.wait(24 * 3600)
    finding = trial.conclude()
    assert (finding.verdict, finding.commit) == ("Confirmed", queued["contribution"]["commit"])
    spent = trial.progress.spent
    assert (spent.experiments, spent.usd) == (before.experiments + 2, before.usd + Decimal("0.002"))
    assert spent.estimated_usd is None
    assert not any("billed" in notice for notice in trial.progress.notices)
    commits = git("rev-list", "--all", cwd=cloned(old, trial.uid, tmp_path)).split()
    assert set(commits) == {contribution.commit for contribution in trial.contributions}


def test_a_lease_and_a_call_that_nobody_comes_back_for_lapse(old):
    trial = Trial.resumed(old, UIDS["half-done"])
    before = trial.progress.spent
    for _ in range(6):
        old.wait(10)
    trial.referee()
    spent = trial.progress.spent
    assert (spent.experiments, spent.estimated_usd) == (before.experiments + 2, Decimal("0.003"))


def test_agents_keep_their_checkpoint_their_readings_and_their_waiting_approval(old):
    trial = Trial.resumed(old, UIDS["half-done"])
    assert trial.agent(0).assignment(trial.uid).checkpoint.to_json() == HELD["checkpoint"]

    abstract = f"It is known [paper:{HELD['paperRead']}]."
    draft = Draft(title="Dials", abstract=abstract, experiments=[trial.progress.best.commit])
    assert not trial.agent(0).check(trial.uid, draft).citations
    assert trial.agent(1).check(trial.uid, draft).citations

    (approval,) = old.operator.approvals(trial.uid)
    decision = Decision(approved=False, notes="Say how far.")
    old.operator.decide(trial.uid, approval.id, decision)
    request = ApprovalRequest(stage="plan", work=approval.work)
    answer = trial.agent(2).request("POST", f"/campaigns/{trial.uid}/approvals", request, "plan-1")
    assert answer.json()["decision"] == decision.to_json()


def test_a_campaign_in_confirmation_keeps_its_finalists_and_its_sealed_run(old):
    trial = Trial.resumed(old, UIDS["confirming"])
    finding = trial.conclude()
    assert (finding.verdict, finding.commit) == ("Confirmed", trial.progress.best.commit)
    # The stored run differs from those made now, which score 0.13, so it is the first of five.
    assert finding.baseline == pytest.approx((HELD["sealedBaseline"] + 4 * 0.13) / 5)
    assert finding.sealed_uses == 2


def test_a_campaign_with_no_task_yet_takes_one(old):
    trial = Trial.resumed(old, UIDS["unloaded"])
    old.operator.put_task(trial.uid, {path: text.encode() for path, text in dial.FILES.items()})
    trial.put("Baselining")
    trial.referee()
    assert trial.progress.baseline.score == old.operator.progress(UIDS["finished"]).baseline.score


def test_a_new_campaign_finds_the_pushed_task_and_counts_the_earlier_uses_of_its_sealed_items(old):
    trial = old.campaign(task={"digest": HELD["pushedTask"]})
    assert trial.progress.task == HELD["pushedTask"]
    trial.experiment(60)
    assert trial.conclude().sealed_uses == 3


def test_items_that_were_used_for_development_cannot_judge_a_new_campaign(old):
    developed = Trial.resumed(old, UIDS["half-done"]).bundle().items
    files = {
        "task.yaml": dial.FILES["task.yaml"].replace("items.jsonl", "items.jsonl, sealed: sealed.jsonl"),
        "items.jsonl": "".join(json.dumps({"difficulty": n, "n": 1000 + n}) + "\n" for n in range(100)),
        "sealed.jsonl": "".join(json.dumps(item.row) + "\n" for item in developed),
    }
    for library, verdict in (("default", "Inconclusive"), ("another", "Confirmed")):
        trial = old.campaign(files=dial.FILES | files, library=library)
        trial.experiment(60)
        assert trial.conclude().verdict == verdict

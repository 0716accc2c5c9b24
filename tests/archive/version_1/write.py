"""Writes the files beside it. It runs under release 3af2bf6, and under no later code.

From a checkout of that commit: PYTHONPATH=. .venv/bin/python PATH/TO/write.py

- state.tar.xz is a state folder as a power cut leaves it. The last transactions are only in the write-ahead
  log, the last commits only in `pending_commits`, and the last transcripts only in `pending_blobs`.
- backup.tar.xz is what GET /api/v1/backup gave at that moment.
- expected.json is what the release answered over HTTP at that moment, and what its clients still held.
"""

import asyncio
import json
import lzma
import shutil
import tarfile
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

from collegium_archive.record.views import NODE_VIEWS

from collegium.api.agents import Checkpoint
from collegium.api.approvals import ApprovalRequest
from collegium.api.campaign import CampaignSpec
from collegium.api.papers import Draft
from collegium.api.plan import Desired
from collegium.api.record import Note
from tests.support import dial, pdfs
from tests.support.stage import Stage, Trial

HERE = Path(__file__).parent
FILES = dial.FILES | {
    "task.yaml": dial.FILES["task.yaml"] + "public: [notes/hints.txt]\noutputs: [model.bin]\n",
    "notes/hints.txt": "Go up.",
}
# Clusters are left out, since they depend on the embedding model and not on what is stored.
VIEWS = [*NODE_VIEWS, "tags", "contributors"]


def call(trial, question, answer, agent=0):
    """A model call that costs $0.003. Gives the words of its transcript."""
    messages = [{"role": "user", "content": question}, {"role": "assistant", "content": answer}]
    trial.settle(trial.reserve(agent=agent)[0], 1000, 1000, {"messages": messages})
    return [question, answer]


def experiment(trial, transcripts, level, agent=0, **more):
    """A model call, and the experiment that came of it."""
    said = call(trial, f"What should {trial.name} try after {level - 1}?", f"Try level {level}.", agent)
    result = trial.experiment(level, agent, **more)
    transcripts[f"/campaigns/{trial.uid}/contributions/{result.commit}"] = said
    trial.stage.wait(1)
    return result


def publish(trial, result, agent, title, **written):
    draft = Draft(title=title, abstract="We turn the dial.", experiments=[result.commit], **written)
    return trial.agent(agent).publish(trial.uid, draft)


def flush(stage):
    """What the archive does every ten seconds, and SQLite now and then."""
    asyncio.run(stage.archive.record.make_durable())
    asyncio.run(stage.archive.blobs.write_pending())
    stage.archive.database.run("PRAGMA wal_checkpoint(TRUNCATE)")


def write_finished(stage, transcripts):
    trial = stage.campaign(name="finished", files=FILES, budget={"experiments": 5, "usd": 1})
    uid, baseline = trial.uid, trial.progress.baseline.commit
    idea = Note(kind="hypothesis", parents=[baseline], text="A higher level solves more.", tags=["level"])
    hypothesis = trial.agent(0).note(uid, idea)
    good = experiment(trial, transcripts, 60, parent=hypothesis.commit, tags=["level", "up"], predicted=0.5)
    crash = {"outcome": "crashed", "detail": "ZeroDivisionError", "output": "Stufe fünf"}
    experiment(trial, transcripts, 5, agent=1, parent=good.commit, report=crash)
    trial.submit(60, agent=1)
    trial.agent(1).note(uid, Note(parents=[good.commit], text="Up is good.\n\nDown is not.", tags=["up"]))
    trial.agent(1).request("POST", f"/campaigns/{uid}/contributions/{good.commit}/verifications", key="check")
    trial.referee()

    first = publish(trial, good, 0, "Turning dials")
    trial.agent(1).read(uid, first.id)
    best = experiment(trial, transcripts, 80, agent=1, parent=good.commit, description="Further still")
    related = {"Related work": f"Others have turned it [paper:{first.id}]."}
    assert publish(trial, best, 1, "Turning dials further", sections=related).cites == [first.id]
    experiment(trial, transcripts, 30)

    assert trial.progress.ended
    trial.put("Confirming")
    while trial.progress.open_runs and (lease := trial.lease("confirmation")):
        if lease.keep_outputs:
            weights = b"\x00\xff" + lease.solution["solution.py"].encode()
            path = f"/runs/{lease.run}/outputs/model.bin"
            trial.as_referee("confirmation").request("PUT", path, weights, epoch=lease.epoch)
        trial.report(lease)
    assert trial.conclude().verdict == "Confirmed"
    trial.put("Completed")
    return trial, first


def write_failed(stage):
    trial = Trial(stage, name="failed", files=FILES)
    trial.referee(outcome="crashed", detail="ImportError: no module named dials")
    trial.put("Failed", ended=trial.progress.failure)
    return trial


def write_deleted(stage, transcripts):
    trial = stage.campaign(name="deleted", namespace="other", files=FILES)
    experiment(trial, transcripts, 45)
    stage.operator.abandon(trial.uid)
    return trial


def write_unloaded(stage):
    spec = {"goal": "Solve more.", "labs": [{"name": "lab"}], "task": {"configMapRef": {"name": "task"}}}
    desired = Desired(
        namespace="team", name="unloaded", spec=CampaignSpec.model_validate(spec), phase="Pending"
    )
    stage.operator.put_campaign(str(uuid4()), desired)


def confirm_in_part(trial):
    """Freezes the finalists, and scores the baseline alone. Gives its sealed score."""
    assert trial.progress.ended
    trial.put("Confirming")
    lease = trial.lease("confirmation")
    assert lease.solution == {"solution.py": dial.SOLUTION}
    # One item fewer than the baseline solves, so that a second run could not pass for this one.
    values = [float(item.row["difficulty"] < 12) for item in trial.bundle("confirmation").items]
    values[values.index(1)] = 0
    score = sum(values) / len(values)
    trial.report(lease, outcome="scored", score=score, values=values)
    return score


def leave_half_done(trial, paper):
    """Gives what the campaign's agents, sandbox and gateway hold."""
    trial.agent(0).read(trial.uid, paper.id)
    trial.agent(0).save(trial.uid, Checkpoint(stage="experiments", state={"plan": "Go up.", "round": 2}))
    request = ApprovalRequest(stage="plan", work="We will turn the dial.")
    trial.agent(2).request("POST", f"/campaigns/{trial.uid}/approvals", request, "plan-1")
    trial.submit(70, agent=0, key="leased")
    lease = trial.lease()
    trial.submit(75, agent=1, key="queued")
    return {"lease": lease.to_json(), "openCall": trial.reserve(agent=2)[0], "paperRead": paper.id}


def answers(stage):
    """JSON as it came, and the SHA-256 of files, by path."""
    found, digests = {}, {}

    def get(path):
        found[path] = stage.operator.request("GET", path).json()
        return found[path]

    def digest(path):
        digests[path] = sha256(stage.operator.request("GET", path).content).hexdigest()

    for progress in stage.operator.campaigns():
        campaign = f"/campaigns/{progress.uid}"
        get(campaign)
        get(f"{campaign}/approvals")
        for paper in get(f"{campaign}/papers"):
            digest(f"/papers/{paper['id']}/files/paper.md")
        for contribution in get(f"{campaign}/contributions"):
            path = f"{campaign}/contributions/{contribution['commit']}"
            for part in ("files", "items", "patch"):
                digest(f"{path}/{part}")
            for output in stage.operator.outputs(progress.uid, contribution["commit"]):
                get(f"{path}/outputs")
                digest(f"{path}/outputs/{output}")
        for view in VIEWS if progress.baseline else []:
            for node in get(f"{campaign}/views/{view}"):
                if "contribution" in node:
                    node["contribution"] = {"number": node["contribution"]["number"]}
    return found, digests


def copy_as_a_power_cut_leaves_it(stage, copy):
    """Of the Git files that were not flushed, every other one is missing, and the rest are empty."""
    shutil.copytree(stage.folder, copy, ignore=shutil.ignore_patterns("index", "staging", "*.lock", "*-shm"))
    unflushed = sorted(set(stage.archive.record._unflushed))
    assert unflushed and stage.archive.database.value("SELECT count(*) FROM pending_blobs")
    for number, path in enumerate(unflushed):
        lost = copy / path.relative_to(stage.folder)
        if number % 2:
            lost.unlink()
        else:
            lost.write_bytes(b"")


def packed(folder):
    content = BytesIO()
    with tarfile.open(fileobj=content, mode="w") as tar:
        for path in sorted(folder.iterdir()):
            tar.add(path, path.name)
    return content.getvalue()


def as_json(expected):
    """With a line for each answer."""
    sections = []
    for name, section in expected.items():
        lines = (f"    {json.dumps(key)}: {json.dumps(value)}" for key, value in section.items())
        sections.append(f'  "{name}": {{\n' + ",\n".join(lines) + "\n  }")
    return "{\n" + ",\n".join(sections) + "\n}\n"


def write(work):
    stage, transcripts = Stage(work / "state"), {}
    # So that the clock of a Stage which opens this data does not go back.
    stage.now -= 60
    pushed = stage.operator.push_task("team", {path: text.encode() for path, text in FILES.items()})
    _, paper = write_finished(stage, transcripts)
    upload = stage.operator.upload(
        "team", "bees.pdf", pdfs.pdf("Honey bees dance to tell where flowers are.")
    )
    write_failed(stage)
    write_unloaded(stage)
    confirming = stage.campaign(name="confirming", files=FILES, budget={"experiments": 2})
    experiment(confirming, transcripts, 55)
    half = stage.campaign(name="half-done", files=FILES, agents=3, budget={"experiments": 10, "usd": 1})
    early = experiment(half, transcripts, 40)

    flush(stage)
    write_deleted(stage, transcripts)
    experiment(confirming, transcripts, 65)
    sealed_baseline = confirm_in_part(confirming)
    later = experiment(half, transcripts, 50, agent=1, parent=early.commit)
    half.agent(0).note(half.uid, Note(parents=[later.commit], text="There is more to gain.", tags=["up"]))
    held = leave_half_done(half, paper)
    checkpoint = half.agent(0).assignment(half.uid).checkpoint

    found, digests = answers(stage)
    found[f"/papers/{upload.id}"] = stage.operator.request("GET", f"/papers/{upload.id}").json()
    pdf = stage.operator.paper_file(upload.id, "paper.pdf")
    digests[f"/papers/{upload.id}/files/paper.pdf"] = sha256(pdf).hexdigest()
    for page, said in transcripts.items():
        assert all(words in stage.operator.forward("GET", page, {}, b"").text for words in said)
    held |= {"checkpoint": checkpoint.to_json(), "sealedBaseline": sealed_baseline}
    expected = {
        "uids": {progress.name: progress.uid for progress in stage.operator.campaigns()},
        "held": held | {"pushedTask": pushed, "upload": upload.id},
        "transcripts": transcripts,
        "answers": found,
        "digests": digests,
    }
    (HERE / "expected.json").write_text(as_json(expected))
    (HERE / "backup.tar.xz").write_bytes(lzma.compress(stage.operator.request("GET", "/backup").content))
    copy_as_a_power_cut_leaves_it(stage, work / "copy")
    (HERE / "state.tar.xz").write_bytes(lzma.compress(packed(work / "copy")))
    stage.archive.close()


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        write(Path(folder))

"""What a purge, a time to live, a retention time and a quota remove or refuse, and what they leave."""

from contextlib import closing
from datetime import timedelta

import pytest

from collegium.api.papers import Draft
from collegium.api.tenancy import Purge
from collegium.client import Refused
from collegium_archive.stores.blobs import BlobStore
from collegium_archive.stores.database import TABLES
from collegium_archive.system.settings import ArchiveSettings
from tests.archive.test_old_data import HELD, PROVIDERS, UIDS, unpacked
from tests.support import dial, pdfs
from tests.support.stage import Stage, run

CANARY = "quillwort"
DAY = 86400


def finished(stage, word="plain", **settings):
    trial = stage.campaign(goal=f"Find the {word}.", **settings)
    trial.settle(trial.reserve()[0], 1000, 0, transcript={"messages": [{"role": "user", "content": word}]})
    best = trial.experiment(f"{dial.solution(60)}# {word}\n", description=f"Use the {word}")
    trial.agent().publish(trial.uid, Draft(title=f"On the {word}", abstract="Up.", experiments=[best.commit]))
    trial.conclude()
    return trial


def files_with(folder, word):
    return [path for path in folder.rglob("*") if path.is_file() and word.encode() in path.read_bytes()]


def keep_house(stage):
    stage.archive.purge_commands.expire()
    run(stage.archive.purge_commands.finish())


def metrics(stage):
    return stage.http.get("/metrics").text


@pytest.mark.slow
@pytest.mark.sqlite
def test_a_purge_leaves_no_byte_of_the_campaign_and_all_of_its_neighbour(stage):
    kept, doomed = finished(stage, name="kept"), finished(stage, CANARY, name="doomed")
    run(stage.archive.blobs.write_pending())
    stage.operator.request("GET", f"/campaigns/{doomed.uid}/bundle")
    (stage.folder / "logs" / doomed.uid).mkdir(parents=True)
    (stage.folder / "logs" / doomed.uid / "agent.log").write_text(CANARY)
    assert stage.operator.search("team", CANARY)[0].paper.campaign == doomed.uid
    places = {path.relative_to(stage.folder).parts[0] for path in files_with(stage.folder, CANARY)}
    assert places >= {"blobs", "index", "logs"} and places & {"state.db", "state.db-wal"}
    before = kept.contributions, stage.operator.paper_file(kept.progress.report, "paper.md")

    purged = stage.operator.purge("team", Purge(campaign="doomed"))
    assert (purged.campaigns, purged.papers) == ({doomed.uid: "doomed"}, 2)
    assert files_with(stage.folder, CANARY) == []
    assert not (stage.folder / f"git/{doomed.uid}.git").exists()
    assert doomed.progress is None
    assert (kept.contributions, stage.operator.paper_file(kept.progress.report, "paper.md")) == before
    assert {hit.paper.campaign for hit in stage.operator.search("team", "turning a dial")} == {kept.uid}
    assert kept.bundle().items


def test_the_months_spending_and_the_memory_of_items_outlast_a_purge(stage):
    first = finished(stage)
    assert first.progress.finding.sealed_uses == 1
    stage.operator.purge("team", Purge(campaign="trial"))
    assert stage.archive.totals.of_month("team", "scripted", "2027-01") == 1_000_000
    assert finished(stage).progress.finding.sealed_uses == 2
    stage.operator.purge("team", Purge(campaign="trial"))
    assert stage.archive.totals.of_month("team", "scripted", "2027-01") == 2_000_000


def test_a_purge_needs_a_campaign_at_rest_and_its_own_namespace(stage):
    trial = stage.campaign()
    with pytest.raises(Refused, match="Suspend or delete it first"):
        stage.operator.purge("team", Purge(campaign="trial"))
    trial.reserve()
    trial.put("Suspended")
    for caller in (stage.client(role="owner", namespace="other"), trial.agent()):
        with pytest.raises(Refused, match=r"for namespace other|role owner"):
            caller.purge("team", Purge(campaign="trial"))
    with pytest.raises(Refused, match=r"has no campaign trail.*Did you mean trial\?"):
        stage.operator.purge("team", Purge(campaign="trail"))
    with pytest.raises(Refused, match="No record is named taem"):
        stage.operator.purge("taem", Purge(whole_namespace=True))
    assert stage.operator.purge("team", Purge(campaign="trial", dry_run=True)).campaigns
    assert trial.progress

    stage.client(role="owner", namespace="team").purge("team", Purge(campaign="trial"))
    assert stage.archive.totals.of_month("team", "scripted", "2027-01") == 3_000_000
    with pytest.raises(Refused, match="has been purged"):
        trial.put("Running")


@pytest.mark.slow
def test_a_library_goes_with_its_uploads_but_a_file_that_another_has_stays(stage):
    pdf = pdfs.pdf("Honeybees tell each other where flowers are by a dance on the comb. " * 8)
    doomed, kept = (stage.operator.upload("team", "bees.pdf", pdf, library) for library in ("old", "new"))
    finished(stage, library="old")
    assert stage.operator.purge("team", Purge(library="old")).papers == 3
    with pytest.raises(Refused, match="no paper"):
        stage.operator.paper_file(doomed.id, "paper.pdf")
    assert stage.operator.paper_file(kept.id, "paper.pdf") == pdf


def test_purging_every_namespace_of_the_first_releases_data_leaves_no_blob_and_no_row(tmp_path):
    stage = Stage(unpacked(tmp_path), PROVIDERS, has_driver=False)
    with closing(stage.archive):
        stage.operator.purge("team", Purge(campaign=stage.operator.progress(UIDS["finished"]).name))
        assert stage.operator.paper_file(HELD["upload"], "paper.pdf")
        for use in stage.operator.namespaces():
            stage.operator.purge(use.name, Purge(whole_namespace=True))
        filled = {name for name, table in TABLES.tables.items() if stage.archive.database.row(table.select())}
        assert filled == {"alembic_version", "item_uses", "paper_changes", "purges", "totals"}
        assert list(stage.archive.blobs.files.digests()) == []


@pytest.mark.sqlite
def test_a_purge_that_a_crash_cut_off_is_finished_after_the_restart(stage, monkeypatch):
    finished(stage, CANARY)
    run(stage.archive.blobs.write_pending())
    with monkeypatch.context() as patched, pytest.raises(ZeroDivisionError):
        patched.setattr(BlobStore, "delete_released", lambda self: 1 / 0)
        stage.operator.purge("team", Purge(campaign="trial"))
    assert files_with(stage.folder, CANARY)
    with stage.down():
        pass
    keep_house(stage)
    assert files_with(stage.folder, CANARY) == []


def test_a_campaign_is_purged_when_its_time_to_live_is_up_and_an_edit_can_save_it(stage):
    saved, doomed = (finished(stage, name=name, ttlAfterFinished="30d") for name in ("saved", "doomed"))
    running = stage.campaign(name="running", ttlAfterFinished="1s")
    assert saved.put("Completed", ttlAfterFinished="90d").ttl_after_finished == timedelta(days=90)
    stage.now += 30 * DAY - 1
    keep_house(stage)
    assert doomed.progress
    stage.now += 1
    keep_house(stage)
    assert [bool(trial.progress) for trial in (saved, doomed, running)] == [True, False, True]


def test_a_deleted_campaign_leaves_the_metrics_and_keeps_its_record(stage):
    trials = [finished(stage, name="done"), stage.campaign(name="running")]
    assert 'campaign="done"' in metrics(stage) and 'campaign="running"' in metrics(stage)
    for trial in trials:
        stage.operator.abandon(trial.uid)
    assert "campaign=" not in metrics(stage)
    assert [trial.progress.phase for trial in trials] == ["Completed", "Failed"]


def test_old_transcripts_go_and_their_costs_stay(tmp_path):
    stage = Stage(tmp_path, settings=ArchiveSettings(transcript_retention="7d"))
    with closing(stage.archive):
        trial, pages = stage.campaign(), []
        for level, word in ((50, CANARY), (60, "recent")):
            said = {"messages": [{"role": "assistant", "content": word}]}
            trial.settle(trial.reserve()[0], 1000, 0, transcript=said)
            pages.append(f"/campaigns/{trial.uid}/contributions/{trial.experiment(level).commit}")
            stage.now += 4 * DAY
        run(stage.archive.blobs.write_pending())
        assert CANARY in stage.operator.forward("GET", pages[0], {}, b"").text
        keep_house(stage)
        old, new = (stage.operator.forward("GET", page, {}, b"").text for page in pages)
        assert (CANARY in old, "transcript was deleted" in old, "recent" in new) == (False, True, True)
        assert files_with(tmp_path / "blobs", CANARY) == []
        assert str(trial.progress.spent.usd) == "0.002"


def test_a_full_quota_stalls_its_namespace_alone_until_something_is_purged(tmp_path):
    settings = ArchiveSettings.parse({"storageQuota": "200Ki", "storageQuotas": {"large": "1Gi"}}, "settings")
    stage = Stage(tmp_path, settings=settings)
    with closing(stage.archive):
        wasteful, modest, other = (
            stage.campaign(name=name, namespace=at)
            for name, at in (("a", "team"), ("b", "team"), ("c", "large"))
        )
        for trial in (wasteful, other):
            trial.settle(trial.reserve()[0], 1, 1, transcript={"said": "x" * 200_000})
        stage.wait(31)
        assert "more than its quota of 200.0 KiB" in modest.progress.obstacle.message
        assert other.progress.obstacle is None
        with pytest.raises(Refused, match="collegium purge"):
            stage.operator.upload("team", "any.pdf", b"%PDF")
        with pytest.raises(Refused, match="do not fit"):
            stage.operator.push_task("team", {"task.yaml": b""})
        wasteful.put("Suspended")
        stage.operator.purge("team", Purge(campaign="a"))
        assert modest.progress.obstacle is None

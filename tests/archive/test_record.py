import asyncio
import shutil
import sqlite3
import subprocess

import pytest

from collegium.api.base import CollegiumError
from collegium.api.record import Note
from collegium.client import Unreachable
from collegium_archive import files
from tests.support import dial


def git(*arguments, cwd):
    return subprocess.run(["git", *arguments], cwd=cwd, check=True, capture_output=True, text=True).stdout


def busy(stage):
    public = {
        "task.yaml": dial.FILES["task.yaml"] + "public: [notes/hints.txt]\n",
        "notes/hints.txt": "Go up.",
    }
    trial = stage.campaign(files=dial.FILES | public)
    best = trial.experiment(60, description="Go up\n\nA long way.")
    trial.experiment(5, agent=1, parent=best.commit, report={"outcome": "timeout"})
    trial.agent(1).note(trial.uid, Note(parents=[best.commit], text="Up is good."))
    return trial


def test_git_clone_gives_every_contribution_and_nothing_hidden(stage, tmp_path):
    trial = busy(stage)
    trial.conclude()
    git("clone", stage.archive.record.git.path(trial.uid), "clone", cwd=tmp_path)
    clone = tmp_path / "clone"
    git("fsck", "--strict", cwd=clone)
    assert set(git("rev-list", "--all", cwd=clone).split()) == {c.commit for c in trial.contributions}
    assert (clone / "solution.py").read_text() == dial.solution(60)
    assert git("ls-files", cwd=clone).split() == [
        ".collegium/contribution.json",
        ".collegium/items.json",
        "notes/hints.txt",
        "solution.py",
    ]
    history = git("log", "--all", "--patch", cwd=clone)
    assert not any(item.id in history for item in trial.bundle("confirmation").items)


def test_what_was_acknowledged_survives_a_power_cut_that_empties_unflushed_files(stage):
    trial = stage.campaign()
    asyncio.run(stage.archive.record.make_durable())
    repository = stage.archive.record.git.path(trial.uid)
    flushed = set(repository.rglob("*"))
    trial.experiment(60)
    before = trial.contributions
    with stage.down():
        for path in set(repository.rglob("*")) - flushed:
            if path.is_file():
                path.write_bytes(b"")
        shutil.rmtree(stage.folder / "index")
    assert trial.contributions == before
    git("fsck", "--strict", cwd=repository)


def test_the_index_is_rebuilt_from_git(stage):
    trial = busy(stage)
    before = trial.contributions, trial.brief()
    asyncio.run(stage.archive.record.make_durable())
    with stage.down():
        shutil.rmtree(stage.folder / "index")
    assert (trial.contributions, trial.brief()) == before


def test_a_full_disk_gives_a_clear_error_and_loses_nothing(stage, monkeypatch):
    trial = stage.campaign()
    trial.submit(60)
    lease = trial.lease()

    def full(*_, **__):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patched:
        patched.setattr(files, "replace", full)
        with pytest.raises(Unreachable, match="disk is full"):
            trial.report(lease)
    trial.report(lease)
    stage.wait(1)
    assert trial.progress.spent.experiments == 1
    assert trial.brief().files == {"solution.py": dial.solution(60)}


def test_a_full_database_refuses_the_write_whole(stage):
    trial, database = stage.campaign(), stage.archive.database
    database.run(f"PRAGMA max_page_count = {database.value('PRAGMA page_count')}")
    long = dial.solution(60) + f"PADDING = '{'x' * 100_000}'\n"
    with pytest.raises(Unreachable, match="disk is full"):
        trial.submit(long, key="k")
    assert trial.progress.open_runs == {}
    database.run("PRAGMA max_page_count = 1000000")
    assert not trial.submit(long, key="k")["duplicate"]


def test_a_note_is_added_once(stage):
    trial = stage.campaign()
    note = Note(parents=[trial.progress.baseline.commit], text="Once.")
    assert trial.agent().note(trial.uid, note, "k") == trial.agent().note(trial.uid, note, "k")
    assert len(trial.contributions) == 2


def test_the_record_notes_each_edit(stage):
    trial = stage.campaign()
    trial.put("Running", goal="Solve all.")
    assert trial.contributions[-1].description == "Edited: goal is now Solve all."


def test_a_deleted_campaign_keeps_its_record(stage):
    trial = busy(stage)
    before = trial.contributions
    stage.operator.abandon(trial.uid)
    assert trial.progress.failure.reason == "Deleted"
    assert trial.contributions[: len(before)] == before


@pytest.mark.parametrize("text", ["LEVEL = 60", "LEVEL = 60\r\nÄ = 1\r\n", "LEVEL = 60\n\x0c\nX = '\r'\n"])
def test_git_apply_takes_the_patch(stage, tmp_path, text):
    trial = stage.campaign()
    (tmp_path / "change.patch").write_bytes(stage.operator.patch(trial.uid, trial.experiment(text).commit))
    (tmp_path / "solution.py").write_text(dial.SOLUTION)
    git("apply", "change.patch", cwd=tmp_path)
    assert (tmp_path / "solution.py").read_bytes() == text.encode()


def test_the_change_feed_gives_only_what_changed_and_everything_after_a_restart(stage):
    _, second = stage.campaign(), stage.campaign()
    cursor = stage.operator.changes(None, 0).cursor
    assert stage.operator.changes(cursor, 0).campaigns == []
    second.submit(20)
    assert [progress.uid for progress in stage.operator.changes(cursor, 0).campaigns] == [second.uid]
    with stage.down():
        pass
    assert len(stage.operator.changes(cursor, 0).campaigns) == 2


def test_a_state_folder_from_a_newer_release_is_refused_untouched(stage):
    with pytest.raises(CollegiumError, match="newer Collegium"), stage.down():
        sqlite3.connect(stage.folder / "state.db").execute("PRAGMA user_version = 999")

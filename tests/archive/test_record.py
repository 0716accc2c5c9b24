import asyncio
import shutil
import subprocess

import pytest
from sqlalchemy import text

from collegium.api.record import Note
from collegium.client import Unreachable
from collegium_archive.stores.record import repositories
from collegium_archive.stores.record.index import CONTRIBUTIONS
from collegium_archive.system import files
from tests.support import dial


def git(*arguments, cwd):
    return subprocess.run(["git", *arguments], cwd=cwd, check=True, capture_output=True, text=True).stdout


def repository_of(trial):
    asyncio.run(trial.stage.archive.housekeeping.write_repositories())
    return trial.stage.archive.repositories.path(trial.uid)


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


@pytest.mark.slow
def test_git_clone_gives_every_contribution_and_nothing_hidden(stage, tmp_path):
    trial = busy(stage)
    trial.conclude()
    git("clone", repository_of(trial), "clone", cwd=tmp_path)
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


@pytest.mark.slow
def test_a_repository_is_mended_after_a_power_cut_that_empties_its_unflushed_files(stage, monkeypatch):
    trial = stage.campaign()
    repository = repository_of(trial)
    flushed, flush = set(repository.rglob("*")), files.flush
    best = trial.experiment(60)

    def cut_once_files_are_written(*arguments):
        if unflushed := set(repository.rglob("*")) - flushed:
            for path in unflushed:
                path.unlink()
                path.touch()
            raise OSError("The power is cut.")
        flush(*arguments)

    with monkeypatch.context() as patched, pytest.raises(OSError, match="power"):
        patched.setattr(files, "flush", cut_once_files_are_written)
        repository_of(trial)
    git("fsck", "--strict", cwd=repository_of(trial))
    assert git("rev-parse", "main", cwd=repository).strip() == best.commit


@pytest.mark.slow
def test_a_repository_that_is_written_often_has_its_packs_merged(stage, monkeypatch):
    monkeypatch.setattr(repositories, "MOST_PACKS", 2)
    trial = stage.campaign()
    for level in (20, 40, 60):
        trial.experiment(level)
        repository = repository_of(trial)
    assert len(list(repository.glob("objects/pack/*.pack"))) <= 2
    git("fsck", "--strict", cwd=repository)
    assert set(git("rev-list", "--all", cwd=repository).split()) == {
        one.commit for one in trial.contributions
    }


@pytest.mark.slow
def test_the_repository_and_the_index_are_rebuilt_with_the_same_commits(stage):
    trial = busy(stage)

    def contents():
        return trial.contributions, trial.brief(), git("show-ref", cwd=repository_of(trial))

    before = contents()
    stage.archive.database.run(CONTRIBUTIONS.delete())
    with stage.down():
        shutil.rmtree(stage.folder / "git")
    assert contents() == before


def test_a_full_disk_gives_a_clear_error_and_loses_nothing(stage, monkeypatch):
    trial = stage.campaign()
    trial.submit(60)
    lease = trial.lease()

    def full(*_, **__):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patched:
        # The commit is made by then, and must go with the rest of the transaction.
        patched.setattr(stage.archive.campaigns, "save", full)
        with pytest.raises(Unreachable, match="disk is full"):
            trial.report(lease)
    assert len(trial.contributions) == 1
    trial.report(lease)
    assert (len(trial.contributions), trial.progress.spent.experiments) == (2, 1)
    assert trial.brief().files == {"solution.py": dial.solution(60)}


@pytest.mark.sqlite
def test_a_full_database_refuses_the_write_whole(stage):
    trial, database = stage.campaign(), stage.archive.database
    database.run(text(f"PRAGMA max_page_count = {database.value(text('PRAGMA page_count'))}"))
    long = dial.solution(60) + f"PADDING = '{'x' * 100_000}'\n"
    with pytest.raises(Unreachable, match="disk is full"):
        trial.submit(long, key="k")
    assert trial.progress.open_runs == {}
    database.run(text("PRAGMA max_page_count = 1000000"))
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


@pytest.mark.parametrize("code", ["LEVEL = 60", "LEVEL = 60\r\nÄ = 1\r\n", "LEVEL = 60\n\x0c\nX = '\r'\n"])
@pytest.mark.slow
def test_git_apply_takes_the_patch(stage, tmp_path, code):
    trial = stage.campaign()
    (tmp_path / "change.patch").write_bytes(stage.operator.patch(trial.uid, trial.experiment(code).commit))
    (tmp_path / "solution.py").write_text(dial.SOLUTION)
    git("apply", "change.patch", cwd=tmp_path)
    assert (tmp_path / "solution.py").read_bytes() == code.encode()


def test_the_change_feed_gives_only_what_changed_and_everything_after_a_restart(stage):
    _, second = stage.campaign(), stage.campaign()
    cursor = stage.operator.changes(None, 0).cursor
    assert stage.operator.changes(cursor, 0).campaigns == []
    second.submit(20)
    assert [progress.uid for progress in stage.operator.changes(cursor, 0).campaigns] == [second.uid]
    with stage.down():
        pass
    assert len(stage.operator.changes(cursor, 0).campaigns) == 2

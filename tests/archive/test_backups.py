import tarfile

import pytest

from collegium.client import Refused
from collegium_archive.stores.backup_file import pack
from tests.support.stage import Stage

pytestmark = pytest.mark.sqlite


def back_up(stage):
    return stage.operator.request("GET", "/backup").content


def test_a_restored_archive_has_everything_and_its_running_campaign_goes_on(stage, tmp_path):
    done = stage.campaign(name="done")
    done.settle(done.reserve()[0], 100, 100)
    done.experiment(60)
    done.conclude()
    running = stage.campaign()
    running.experiment(50)
    running.submit(70)

    def contents(stage):
        archive, progress = stage.operator, stage.operator.campaigns()
        return progress, [archive.contributions(p.uid) for p in progress], archive.paper_file(1, "paper.md")

    restored = Stage(tmp_path / "restored")
    restored.operator.request("POST", "/backup", back_up(stage))
    assert contents(restored) == contents(stage)
    running.stage = restored
    running.referee()
    assert running.conclude().verdict == "Confirmed"


def test_what_is_written_during_a_backup_is_left_out_whole(stage, tmp_path, monkeypatch):
    trial = stage.campaign()
    best, opened = trial.experiment(50), tarfile.open

    def write_meanwhile(*arguments):
        trial.experiment(70)
        stage.campaign(name="later")
        return opened(*arguments)

    with monkeypatch.context() as patched:
        patched.setattr(tarfile, "open", write_meanwhile)
        backup = pack(
            stage.archive.database.url, stage.archive.blobs.files, stage.folder, tmp_path
        ).read_bytes()
    restored = Stage(tmp_path / "restored")
    restored.operator.request("POST", "/backup", backup)
    (progress,) = restored.operator.campaigns()
    assert (progress.best.commit, progress.spent.experiments) == (best.commit, 1)
    assert [one.commit for one in restored.operator.contributions(trial.uid)] == [*best.parents, best.commit]


def test_a_restore_refuses_an_archive_in_use_and_a_file_that_is_cut_short(stage, tmp_path):
    stage.campaign()
    backup, empty = back_up(stage), Stage(tmp_path / "empty")
    with pytest.raises(Refused, match="Restore into an empty one"):
        stage.operator.request("POST", "/backup", backup)
    for broken in (b"", b"not a tar", backup[:5000], backup[: len(backup.rstrip(b"\0")) // 512 * 512 - 512]):
        with pytest.raises(Refused, match="cut short"):
            empty.operator.request("POST", "/backup", broken)
    assert empty.operator.campaigns() == []

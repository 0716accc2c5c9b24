"""Moving to PostgreSQL and S3 and back, purging there, and giving them to the commands."""

import lzma
from contextlib import closing

import pytest

from collegium.api.tenancy import Purge
from tests.archive.test_old_data import OLD, PROVIDERS, UIDS, assert_answers_are_as_they_were
from tests.support.postgres import as_written
from tests.support.stage import Stage, Trial, run


def test_the_first_releases_backup_moves_to_the_servers_whole_and_back(tmp_path, database_url, bucket):
    served = Stage(tmp_path / "served", PROVIDERS, database_url=database_url, blobs_url=bucket)
    with closing(served.archive):
        served.operator.request("POST", "/backup", lzma.decompress((OLD / "backup.tar.xz").read_bytes()))
        assert_answers_are_as_they_were(served)
        assert not (tmp_path / "served/blobs").exists()
        backup = served.operator.request("GET", "/backup").content
        assert Trial.resumed(served, UIDS["confirming"]).conclude().verdict == "Confirmed"
    back = Stage(tmp_path / "back", PROVIDERS)
    with closing(back.archive):
        back.operator.request("POST", "/backup", backup)
        assert_answers_are_as_they_were(back)


def test_a_purge_empties_the_bucket_and_its_papers_number_is_not_used_again_after_a_move(
    tmp_path, database_url, bucket, minio
):
    served = Stage(tmp_path / "served", database_url=database_url, blobs_url=bucket)
    with closing(served.archive):
        trial = served.campaign()
        trial.settle(trial.reserve()[0], 10, 10, transcript={"said": "a canary"})
        trial.experiment(60)
        trial.conclude()
        report = trial.progress.report
        run(served.archive.blobs.write_pending())
        assert any(b"a canary" in blob for blob in minio.contents(bucket))
        served.operator.purge("team", Purge(campaign="trial"))
        assert minio.contents(bucket) == []
        backup = served.operator.request("GET", "/backup").content
    back = Stage(tmp_path / "back")
    with closing(back.archive):
        back.operator.request("POST", "/backup", backup)
        later = back.campaign()
        later.conclude()
        assert later.progress.report > report


def test_a_state_folder_remembers_its_servers_and_keeps_no_record_of_its_own(workspace, database_url, minio):
    workspace.environment |= minio.environment
    workspace.describe()
    workspace.flags = ["--database", as_written(database_url), "--blobs", minio.empty_bucket()]
    assert workspace.run().phase == "Completed"
    assert "report/paper.pdf" in workspace.json("export")["files"]
    workspace.collegium("eval", "--commit", workspace.status().best.commit, *workspace.flags)
    assert workspace.json("namespaces")[0]["campaigns"] == 1
    assert "For other stores" in workspace.collegium("status", "--blobs", "s3://other", status=1).stderr
    assert not {"state.db", "blobs"} & {path.name for path in workspace.state.path.iterdir()}
    assert (workspace.state.path / "servers.json").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("flag", "url", "cause"),
    [
        ("--database", "mysql://me:secret@127.0.0.1/db", "--database must be like postgresql://"),
        ("--database", "postgresql://me:secret@127.0.0.1:1/db", "Connection refused"),
        ("--blobs", "bucket", "--blobs must be like s3://"),
        ("--blobs", "s3://no-such-bucket", "Check that the bucket exists"),
    ],
)
def test_a_wrong_url_is_explained_and_can_be_corrected(workspace, minio, flag, url, cause):
    workspace.environment |= minio.environment
    said = workspace.collegium("namespaces", flag, url, status=1).stderr
    assert cause in said
    assert "secret" not in said
    assert not workspace.state.exists()

from tests.archive.test_purging import files_with
from tests.support.webhook import webhook


def test_purge_asks_first_and_then_leaves_nothing_in_the_folder(workspace):
    workspace.describe(goal="Find the quillwort.", budget={"experiments": 8})
    workspace.run()
    uid = workspace.state.campaign("trial").metadata.uid
    assert (workspace.state.path / "results/trial/solution").is_dir()
    assert workspace.json("namespaces")[0]["campaigns"] == 1

    assert "Nothing was removed" in workspace.collegium("purge", "trial", status=1).stdout
    assert files_with(workspace.state.path, "quillwort")
    assert workspace.json("purge", "trial", "--yes")["campaigns"] == {uid: "trial"}
    assert files_with(workspace.state.path, "quillwort") == files_with(workspace.state.path, "LEVEL") == []
    assert list(workspace.state.path.rglob(f"{uid}*")) == []
    assert workspace.run().phase == "Completed"


def test_a_folder_of_backups_keeps_the_latest_and_no_other_file_is_touched(workspace):
    workspace.describe()
    workspace.run()
    others = {"collegium-20200101-000000.tar": "", "collegium-20210101-000000.tar": "", "mine.tar": ""}
    workspace.write(others, "backups")
    workspace.collegium("backup", "backups", "--keep", "2")
    older, newest, mine = sorted((workspace.folder / "backups").iterdir())
    assert (older.name, mine.name) == ("collegium-20210101-000000.tar", "mine.tar")
    assert "restored: 1" in workspace.collegium("restore", newest, "--state", "other").stdout
    assert "has stores of its own" in workspace.collegium("export", "--blobs", "s3://a", status=1).stderr


def test_a_local_run_sends_its_finding_before_it_ends_and_names_a_variable_that_is_empty(workspace):
    workspace.describe(notify=["chat", "other"])
    workspace.write(
        {"settings.yaml": "notifications: {chat: {urlEnv: CHAT}, other: {urlEnv: UNSET}}"}, ".collegium"
    )
    with webhook() as hook:
        workspace.environment["CHAT"] = hook.url
        status = workspace.run()
    assert {message["title"] for message in hook.messages} == {f"default/trial: {status.finding.verdict}"}
    assert any("the variable UNSET" in notice for notice in status.notices)

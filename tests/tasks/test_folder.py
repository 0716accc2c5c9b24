import os
import subprocess

import pytest

from collegium.tasks import TaskError, read_folder
from collegium.tasks.limits import MAX_FILES
from tests.tasks.folders import write


@pytest.mark.slow
def test_the_files_are_those_that_git_would_add(tmp_path):
    names = [
        "a.py",
        "a.log",
        "keep.log",
        "build/x",
        "src/build/y",
        "src/b.log",
        "src/c.tmp",
        "d.tmp",
        "top/e",
    ]
    write(tmp_path, dict.fromkeys([*names, "src/top/f", "with space/é.txt"], "text"))
    write(tmp_path, {".gitignore": "*.log\r\n!keep.log\nbuild/\n/top\n", "src/.gitignore": "!b.log\n*.tmp\n"})
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    listing = ["git", "ls-files", "-z", "--others", "--exclude-per-directory=.gitignore"]
    expected = subprocess.check_output(listing, cwd=tmp_path, text=True).split("\0")[:-1]
    assert list(read_folder(tmp_path)) == sorted(expected)
    assert "src/b.log" in expected
    assert "a.log" not in expected


def test_secrets_state_and_manifests_are_no_part_of_a_task(tmp_path):
    left_out = [".env", "campaign.yaml", ".collegium/state.db", "env/pyvenv.cfg", "__pycache__/a.pyc"]
    write(tmp_path, dict.fromkeys([*left_out, "task.yaml"], "text"))
    os.mkfifo(tmp_path / "pipe")
    assert read_folder(tmp_path) == {"task.yaml": b"text"}


def test_a_link_is_followed_only_inside_the_task(tmp_path):
    write(tmp_path, {"task/real": "inside", "secret": "outside"})
    (tmp_path / "task/near").symlink_to("real")
    assert read_folder(tmp_path / "task")["near"] == b"inside"
    (tmp_path / "task/far").symlink_to("../secret")
    with pytest.raises(TaskError, match="far is a link"):
        read_folder(tmp_path / "task")


def test_a_huge_file_is_refused_without_being_read(tmp_path):
    with (tmp_path / "weights.bin").open("wb") as file:
        file.truncate(2**40)
    with pytest.raises(TaskError, match=r"over 64 MiB \(weights.bin"):
        read_folder(tmp_path)


def test_too_many_files_are_refused(tmp_path):
    write(tmp_path, dict.fromkeys(map(str, range(MAX_FILES + 1)), ""))
    with pytest.raises(TaskError, match="over 5,000 files"):
        read_folder(tmp_path)


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(TaskError, match="nowhere is not a folder"):
        read_folder(tmp_path / "nowhere")

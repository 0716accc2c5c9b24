from tests.sandbox.harness import Sandbox, task_files

COUNTING = """
    import os, pathlib, signal, time
    folder = pathlib.Path(os.environ["CHECKPOINT"])
    def solve():
        found = len(list(folder.iterdir()))
        (folder / str(found)).touch()
        (folder / str(found)).chmod(0o600)
        {}
        return found
"""


def sandbox(store, *options):
    return Sandbox(task_files(checkpoint=True), "--checkpoints", str(store), *options)


def test_a_run_reaches_no_other_runs_checkpoint(tmp_path):
    (tmp_path / "9-7").mkdir()
    (tmp_path / "9-7/canary").write_text("1")
    with sandbox(tmp_path) as box:
        assert [box.score(COUNTING.format("")) for _ in range(2)] == [0, 0]
        for attempt in ("(folder / '../9-7/canary').read_text()", "(folder / '../10-7').mkdir()"):
            assert "PermissionError" in box.run(COUNTING.format(attempt)).detail


def test_a_candidate_that_kills_itself_gains_no_time_by_it(tmp_path):
    with sandbox(tmp_path) as box:
        assert box.run(COUNTING.format("os.kill(os.getpid(), signal.SIGKILL)")).mishap == "killed"
        box.score()
        assert not (tmp_path / "1-7").exists()


def test_it_counts_against_the_runs_disk(tmp_path):
    with sandbox(tmp_path, "--disk", str(4 * 2**20)) as box:
        filling = "[(folder / f'f{n}').write_bytes(b'x' * 2**20) for n in range(6)]"
        assert "wrote over 4 MiB" in box.run(COUNTING.format(filling)).detail

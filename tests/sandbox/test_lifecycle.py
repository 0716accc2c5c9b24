"""Leases, outages, and every way in which a sandbox ends."""

import signal
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest

from tests.sandbox.harness import SERVICES, Sandbox, task_files

SLEEPS = """
    import multiprocessing, subprocess, time

    def solve():
        lock = multiprocessing.get_context("spawn").Lock()
        subprocess.Popen(["sleep", "100"], start_new_session=True)
        time.sleep(100)
"""


def sleeper(sandbox, holder=None):
    """Starts a run that stays, and returns once its daemon is up."""
    number = sandbox.offer(SLEEPS, heartbeat_seconds=0.1, epoch=4)
    holder = psutil.Process(holder or sandbox.referee.pid)
    while not any(p.info["name"] == "sleep" and holder in p.parents() for p in psutil.process_iter(["name"])):
        time.sleep(0.02)
    return number


def await_gone(processes):
    """Nothing may be there to collect an orphan, so one that has died may stay listed."""
    for process in processes:
        for _ in range(3000):
            try:
                if process.status() == psutil.STATUS_ZOMBIE:
                    break
            except psutil.NoSuchProcess:
                break
            time.sleep(0.01)
        else:
            pytest.fail(f"{process} is still running")


@contextmanager
def pod(*cell_options):
    with tempfile.TemporaryDirectory() as folder:
        address = f"{folder}/cell.sock"
        with Sandbox(task_files(), "--socket", address) as sandbox:
            command = [sys.executable, "-m", "collegium_cell", "--socket", address, "--scratch", folder]
            with subprocess.Popen([*command, *cell_options]) as cell:
                try:
                    yield sandbox, cell, Path(folder)
                finally:
                    cell.terminate()


def test_a_run_sends_heartbeats_and_is_dropped_when_its_lease_is_lost():
    with Sandbox(task_files()) as sandbox:
        number = sleeper(sandbox)
        assert [sandbox.queue.heartbeats.get(timeout=30) for _ in range(3)] == [4, 4, 4]
        sandbox.queue.stale.add(number)
        assert sandbox.score() == 1


def test_a_refused_report_does_not_stop_the_referee():
    with Sandbox(task_files()) as sandbox:
        sandbox.queue.stale.add(1)
        sandbox.offer()
        assert sandbox.score() == 1


def test_an_outage_is_waited_out_and_a_lease_is_asked_for_again_under_the_same_key():
    with Sandbox(task_files()) as sandbox:
        sandbox.queue.outages = 2
        assert sandbox.score() == 1
        sandbox.queue.outages = 3
        assert [sandbox.score(), sandbox.score()] == [1, 1]
        sandbox.queue.keys.clear()
        sandbox.queue.outages = 2
        while len(sandbox.queue.keys) < 4:
            time.sleep(0.02)
        assert sandbox.queue.keys[1] == sandbox.queue.keys[2]
        assert len(set(sandbox.queue.keys)) > 1


@pytest.mark.parametrize("option", ["--idle=0.2", "--tenure=0.2"])
def test_a_referee_leaves_when_it_is_idle_or_its_tenure_is_over(option):
    with Sandbox(task_files(), option) as sandbox:
        assert sandbox.referee.wait(60) == 0
        assert sandbox.queue.keys


def test_a_tenure_never_cuts_a_run_short():
    with Sandbox(task_files(), "--tenure=0.1") as sandbox:
        first = sandbox.offer("import time\ndef solve():\n    time.sleep(0.3)\n    return 2")
        sandbox.offer()
        assert sandbox.report(first).score == 2
        assert sandbox.referee.wait(60) == 0
        assert sandbox.queue.leases.qsize() == 1


def test_runs_that_are_ready_come_with_the_answers_to_reports():
    with Sandbox(task_files()) as sandbox:
        sandbox.queue.leases_with_reports = True
        runs = [sandbox.offer(f"def solve():\n    return {score}") for score in range(3)]
        sandbox.queue.leases.put(None)
        assert [sandbox.report(run).score for run in runs] == [0, 1, 2]
        assert sandbox.referee.wait(60) == 0
        assert len(sandbox.queue.keys) == 1


def test_a_wrong_token_stops_the_referee_with_the_archives_words(capfd):
    with Sandbox(task_files(), env={"COLLEGIUM_TOKEN": "wrong"}) as sandbox:
        assert sandbox.referee.wait(60) == 1
    assert "the archive refused the task: the token is not valid" in capfd.readouterr().err


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGKILL], ids=lambda n: n.name)
def test_a_referee_that_is_killed_leaves_no_process_and_no_file(number):
    with tempfile.TemporaryDirectory() as folder, Sandbox(task_files(), env={"TMPDIR": folder}) as sandbox:
        run = sleeper(sandbox)
        processes = sandbox.processes()
        maps = "".join(Path(f"/proc/{process.pid}/maps").read_text() for process in processes)
        shared = next(Path(word).parent for word in maps.split() if word.startswith("/dev/shm/"))
        assert list(shared.iterdir())
        sandbox.referee.send_signal(number)
        await_gone(processes)
        assert list(Path(folder).iterdir()) == []
        assert not shared.exists()
        if number != signal.SIGKILL:
            assert sandbox.report(run).outcome == "error"


def test_a_referee_stops_even_if_python_drops_the_signals_exception(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import http.client, signal\n"
        "def finalize(response):\n"
        "    if response.status == 204:\n"
        "        del http.client.HTTPResponse.__del__\n"
        "        signal.raise_signal(signal.SIGTERM)\n"
        "http.client.HTTPResponse.__del__ = finalize\n"
    )
    with Sandbox(task_files(), env={"PYTHONPATH": f"{tmp_path}:{SERVICES}"}) as sandbox:
        assert sandbox.referee.wait(60) == 128 + signal.SIGTERM


def test_a_pods_referee_and_cell_take_many_runs_and_leave_together():
    with pod() as (sandbox, cell, folder):
        assert [sandbox.score(), sandbox.score()] == [1, 1]
        assert not (folder / "cell.sock").exists()
        sandbox.queue.leases.put(None)
        assert (sandbox.referee.wait(60), cell.wait(60)) == (0, 0)
        assert list(folder.iterdir()) == []


@pytest.mark.parametrize("option", ["--loopback", "--unconfined"])
def test_a_pod_with_loopback_or_no_confinement_takes_one_run(option):
    with pod(option) as (sandbox, cell, _):
        first = sandbox.offer()
        sandbox.offer()
        assert sandbox.report(first).score == 1
        assert (sandbox.referee.wait(60), cell.wait(60)) == (0, 0)
        assert sandbox.queue.leases.qsize() == 1


def test_a_cell_that_is_shut_down_is_not_blamed_on_the_candidate():
    with pod() as (sandbox, cell, _):
        run = sleeper(sandbox, cell.pid)
        cell.terminate()
        report = sandbox.report(run)
        assert sandbox.referee.wait(60) == 0
    assert report.outcome == "error"
    assert "the cell died" in report.detail


@pytest.mark.parametrize(("number", "outcome"), [(signal.SIGKILL, "crashed"), (signal.SIGTERM, "error")])
def test_a_cell_that_is_killed_outright_while_memory_runs_low_fell_to_the_candidate(number, outcome):
    """As the kernel kills a container that passes its limit between two of the cell's looks."""
    solution = """
        import os, time

        HELD = b"x" * 200 * 2**20
        # The cell answers each of these itself, and looks at the memory in between.
        for _ in range(10):
            time.sleep(0.03)
            os.chmod("solution.py", 0o600)
        os.mkdir("ready")
        time.sleep(100)
    """
    with pod(f"--memory={300 * 2**20}") as (sandbox, cell, folder):
        run = sandbox.offer(solution)
        while not list(folder.glob("*/work/ready")):
            time.sleep(0.02)
        processes = psutil.Process(cell.pid).children()
        (root,) = folder.iterdir()
        cell.send_signal(number)
        assert sandbox.report(run).outcome == outcome
        await_gone(processes)
        with suppress(FileNotFoundError):
            Path("/dev/shm", root.name).rmdir()


def test_many_runs_leave_no_open_file_behind_and_the_referee_stays_small():
    with Sandbox(task_files(outputs=["solution.py"])) as sandbox:
        sandbox.score()
        referee = psutil.Process(sandbox.referee.pid)
        processes = [referee, *referee.children()]
        before = [process.num_fds() for process in processes]
        for _ in range(30):
            sandbox.score(keep_outputs=True)
            assert sandbox.run("exit(1)").outcome == "crashed"
        assert all(process.num_fds() <= count + 5 for process, count in zip(processes, before, strict=True))
        assert referee.memory_info().rss < 50 * 10**6


def test_local_candidates_get_the_allowlist_and_what_the_campaign_sets():
    solution = (
        "import os\ndef solve():\n    return int(os.environ['EPOCHS'][2:]) + ('OPENAI_API_KEY' in os.environ)"
    )
    with Sandbox(task_files(), "--env", "EPOCHS=n=20", env={"OPENAI_API_KEY": "canary"}) as sandbox:
        assert sandbox.score(solution) == 20


WITHOUT_LANDLOCK = """
import errno, os, sys
from collegium_cell.confinement import bpf, kernel

kernel.drop_privileges()
bpf.install(bpf.compile_rules([bpf.Rule("landlock_create_ruleset", bpf.fail(errno.ENOSYS))]))
os.execv(sys.executable, [sys.executable, *sys.argv[1:]])
"""


def test_a_system_without_landlock_says_so_and_runs_nothing_unless_told_to(tmp_path, capfd):
    python = tmp_path / "python"
    python.write_text(f"#!{sys.executable}{WITHOUT_LANDLOCK}")
    python.chmod(0o755)
    assert subprocess.run([sys.executable, "-m", "collegium_cell", "--check"]).returncode == 0
    assert subprocess.run([python, "-m", "collegium_cell", "--check"]).returncode == 1
    assert "Landlock is missing or switched off" in capfd.readouterr().out
    with Sandbox(task_files(), python=python) as sandbox:
        sandbox.offer()
        assert sandbox.referee.wait(60) == 1
        assert sandbox.queue.keys == []
    assert "pass --unconfined" in capfd.readouterr().err
    with Sandbox(task_files(), "--unconfined", python=python) as sandbox:
        assert sandbox.score() == 1


STARTS_THEN_WORKS = """
    import time

    def solve():
        for _ in range(60):
            time.sleep(0.025)
        return 1
"""


def test_a_candidate_that_is_killed_at_no_limit_is_reported_as_such_and_gets_no_fail_score():
    with Sandbox(task_files(failScore=0)) as sandbox:
        report = sandbox.run("import os\ndef solve():\n    os.kill(os.getpid(), 9)")
    assert (report.outcome, report.mishap) == ("crashed", "killed")


def test_time_in_which_the_machine_stood_still_is_not_the_runs():
    with Sandbox(task_files(timeout="5s")) as sandbox:
        sandbox.score("def solve():\n    return 1")
        number = sandbox.offer(STARTS_THEN_WORKS)
        time.sleep(0.7)
        everything = [psutil.Process(sandbox.referee.pid), *sandbox.processes()]
        try:
            for process in everything:
                with suppress(psutil.NoSuchProcess):
                    process.suspend()
            time.sleep(6)
        finally:
            for process in everything:
                with suppress(psutil.NoSuchProcess):
                    process.resume()
        assert sandbox.report(number).score == 1

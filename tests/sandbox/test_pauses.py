"""One process of a sandbox is paused or ended from outside, and the report must not blame the candidate."""

import signal
import time

import psutil
import pytest

from tests.sandbox.harness import Sandbox, task_files
from tests.support.workspace import children, eventually

ENDLESS = """
    import ctypes, time

    PR_SET_NAME = 15
    ctypes.CDLL(None).prctl(PR_SET_NAME, b"endless")

    def solve():
        time.sleep(100)
"""


def await_parts(sandbox):
    """The processes of a run of ENDLESS, once it has begun."""
    referee = psutil.Process(sandbox.referee.pid)
    (candidate,) = eventually(
        lambda: [p for p in children(referee, "collegium_cell") if p.name() == "endless"]
    )
    server, evaluator = children(referee, "collegium_referee.evaluation")
    return {"candidate": candidate, "cell": candidate.parent(), "evaluator": evaluator, "server": server}


def pause(process, seconds):
    process.suspend()
    time.sleep(seconds)
    if process.is_running():
        process.resume()


@pytest.mark.parametrize(
    ("part", "seconds"),
    [("candidate", 0.1), ("candidate", 3), ("cell", 3), ("evaluator", 3), ("server", 0.1)],
)
def test_a_run_that_is_late_after_a_pause_may_be_run_again_and_the_next_late_one_may_not(part, seconds):
    with Sandbox(task_files(timeout="2s")) as sandbox:
        number = sandbox.offer(ENDLESS)
        pause(await_parts(sandbox)[part], seconds)
        paused, undisturbed = sandbox.report(number), sandbox.run(ENDLESS)
    assert (paused.outcome, paused.mishap) == ("timeout", "killed")
    assert (undisturbed.outcome, undisturbed.mishap) == ("timeout", None)


def test_a_run_that_waited_for_a_paused_cell_to_start_it_may_be_run_again():
    with Sandbox(task_files(timeout="2s")) as sandbox:
        sandbox.score()
        cell = children(psutil.Process(sandbox.referee.pid), "collegium_cell")[0]
        cell.suspend()
        try:
            number = sandbox.offer()
            time.sleep(3)
        finally:
            cell.resume()
        report = sandbox.report(number)
    assert (report.outcome, report.mishap) == ("timeout", "killed")


@pytest.mark.parametrize("part", ["evaluator", "server"])
def test_an_evaluator_that_is_shut_down_is_not_blamed_on_the_candidate(part):
    with Sandbox(task_files()) as sandbox:
        number = sandbox.offer(ENDLESS)
        await_parts(sandbox)[part].send_signal(signal.SIGTERM)
        assert sandbox.report(number).outcome == "error"


def test_an_evaluator_that_is_shut_down_while_it_is_imported_does_not_make_the_task_invalid():
    with Sandbox(task_files("import signal\nsignal.raise_signal(signal.SIGTERM)\n")) as sandbox:
        assert sandbox.run().outcome == "error"

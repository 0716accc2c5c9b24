import pytest

from tests.sandbox.harness import Sandbox, task_files

EVALUATOR = "def evaluate(candidate, item):\n    return candidate.solve(item['n'])\n"
ROWS = [{"n": n} for n in range(200)]
TRAINING = """
import time
for step in range(1, 41):
    print("loss", {loss}, flush=True)
    time.sleep(0.01)
print("final", {loss})
"""


@pytest.mark.parametrize("concurrency", [1, 4])
def test_only_a_run_that_trails_by_far_on_its_first_items_is_stopped(concurrency):
    with Sandbox(
        task_files(EVALUATOR, ROWS, items={"concurrency": concurrency}, stopEarly={"after": 20})
    ) as sandbox:
        best = sandbox.run("solve = lambda n: n % 10 != 0").values
        assert sandbox.score("solve = lambda n: n % 10 != 1", best_values=best) == 0.9
        assert sandbox.score("solve = lambda n: 0") == 0
        stopped = sandbox.run("solve = lambda n: 0", best_values=best)
    assert (stopped.outcome, stopped.score) == ("timeout", None)
    assert stopped.detail.startswith("Stopped early: after 20 of 200 items")


def test_a_command_whose_curve_falls_behind_is_stopped():
    early = {"progress": r"loss (\S+)", "after": 10}
    settings = {"command": "python solution.py", "score": r"final (\S+)", "direction": "minimize"}
    with Sandbox(task_files(None, stopEarly=early, **settings)) as sandbox:
        best = sandbox.run(TRAINING.format(loss="1 / step")).curve
        assert sandbox.score(TRAINING.format(loss="1.5 / step"), best_curve=best) == 1.5 / 40
        stopped = sandbox.run(TRAINING.format(loss="3 / step"), best_curve=best)
    assert best == [1 / step for step in range(1, 41)]
    assert stopped.detail.startswith("Stopped early: point 10 of its progress was 0.3")

import asyncio
import subprocess
import sys
from pathlib import Path

import pytest

from collegium import local
from collegium.api.base import CollegiumError
from tests.support import dial
from tests.support.workspace import manifest

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_the_example_improves_on_its_baseline(tmp_path):
    done = subprocess.run(
        [sys.executable, EXAMPLES / "from_python.py"], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    before, verdict, after = done.stdout.splitlines()
    assert verdict.startswith("Reproduced")
    assert float(after.split()[1]) < float(before.split()[1])


def test_a_solution_is_scored_from_inside_an_event_loop_as_in_a_notebook():
    async def cell():
        return local.evaluate(EXAMPLES / "speed")

    result = asyncio.run(cell())
    assert (result.outcome, result.score > 0) == ("scored", True)


def test_what_the_command_would_say_is_raised(workspace):
    with pytest.raises(CollegiumError, match="There is no folder --nowhere"):
        local.evaluate("--nowhere")
    workspace.write(dial.FILES | {"solution.py": "1 / 0"}, "task")
    task, state = workspace.folder / "task", workspace.state.path
    assert "ZeroDivisionError" in local.evaluate(task).detail
    lab = manifest("ResearchLab", "lab", workflow="Mutate")
    with pytest.raises(CollegiumError, match="one Campaign with its labs, and was given 0"):
        local.run(lab, task=task, state=state)
    for mistake, words in ((task, "Give it as task="), ([lab], "an argument of its own")):
        with pytest.raises(CollegiumError, match=words):
            local.run(mistake)
    with pytest.raises(local.NotCompleted, match=r"is Failed\. .*ZeroDivisionError") as raised:
        local.run(
            lab, manifest("Campaign", "trial", goal="Go.", labs=[{"name": "lab"}]), task=task, state=state
        )
    assert raised.value.campaign.status.spent.experiments == 0

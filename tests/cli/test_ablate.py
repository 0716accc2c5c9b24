import json
import signal
import subprocess
from decimal import Decimal

from collegium.decisions.parts import divide
from collegium_cli.ablating.report import described
from tests.support import dial, quiz
from tests.support.provider import ScriptedProvider
from tests.support.workspace import MODEL, are_gone, eventually

BASELINE = """import os
LEVEL = 12
COLOUR = "red"


def solves(difficulty):
    return difficulty < LEVEL + int(os.environ["BONUS"])
"""
WINNER = BASELINE.replace("import os\n", "import math\nimport os\n").replace("red", "<b>")
WINNER = WINNER.replace("12", "math.floor(70.5)").replace("def ", "# Compare.\ndef ")


def campaign_won_by(workspace, code, task, **spec):
    with ScriptedProvider(lambda _: f"Idea: Do better\n```python\n{code}```") as provider:
        workspace.use(provider)
        workspace.describe({"model": MODEL}, task, budget={"experiments": 1}, **spec)
        return workspace.run()


def test_it_gives_a_table_and_a_patch_that_git_applies_and_keeps_them_with_the_campaign(workspace):
    sandbox = {"env": [{"name": "BONUS", "value": "3"}]}
    status = campaign_won_by(workspace, WINNER, dial.FILES | {"solution.py": BASELINE}, sandbox=sandbox)
    workspace.write({"trial-smallest.patch": "Mine"})
    done = workspace.collegium("ablate")
    assert "The budget is 50 runs" in done.stderr.partition("Run 1")[0]
    assert "needed to run" in done.stdout
    assert "not confirmed" in done.stdout

    with workspace.archive() as (archive, uid):
        [kept] = archive.ablations(uid)
    assert (kept.baseline, kept.score) == (status.baseline.score, status.best.score)
    assert [(part.line, part.effect, part.share) for part in kept.parts] == [
        (1, "NeededToRun", None),
        (3, "Helps", 1),
        (4, "NoEffect", 0),
        (7, "Cosmetic", None),
    ]
    assert (kept.smallest.parts, kept.complete) == ([1, 2], True)

    patch = workspace.folder / "trial-smallest-2.patch"
    assert (workspace.folder / "trial-smallest.patch").read_text() == "Mine"
    assert patch.read_text().startswith("# NOT CONFIRMED\n")
    subprocess.run(["git", "apply", patch], cwd=workspace.folder / "task", check=True)
    patched = (workspace.folder / "task/solution.py").read_text()
    assert patched == WINNER.replace("<b>", "red").replace("# Compare.\n", "")

    short = workspace.json("ablate", "--experiments", 5)
    assert (short["experiments"], short["complete"], short["smallest"]["confirmed"]) == (5, False, False)
    assert short["smallest"]["isTheFinalist"] and not kept.smallest.is_the_finalist
    assert "not confirmed" not in short["smallest"]["text"].lower()
    assert "Not tried: undoing parts 2 and 3 alone" in short["notes"][-1]
    for arguments, error in [
        (["-o", patch], "is not overwritten"),
        (["--keep", 95], "such as 0.95"),
        (["--commit", "fffffff"], "no contribution fffffff"),
        (["--commit", status.baseline.commit[:8]], "nothing to undo"),
    ]:
        assert error in workspace.collegium("ablate", *arguments, status=1).stderr


def test_no_edit_of_a_long_line_is_hidden():
    line = "point = [random.gauss({}, 1), random.gauss(0, {}), random.gauss(0, 1), random.gauss({}, 1)]\n"
    (part,) = divide({"a.py": line.format(0, 1, 0)}, {"a.py": line.format(0, 2, 12)})
    assert described(part) == "2 edits: 1 → 2, 0 → 12"


def test_a_task_that_calls_a_model_needs_a_cap_which_holds_over_all_runs(workspace):
    with ScriptedProvider(quiz.model()) as provider:
        workspace.use(provider)
        budget = {"usd": 20, "experiments": 1}
        workspace.describe({"model": MODEL}, quiz.FILES, subjectModel=MODEL, budget=budget)
        workspace.run()
        assert "say with --usd" in workspace.collegium("ablate", *workspace.flags, status=1).stderr
        before = provider.usd()
        whole = workspace.json("ablate", "--usd", 1, *workspace.flags)
        cost = provider.usd() - before
        assert (Decimal(whole["usd"]), whole["experiments"], whole["score"]) == (cost, 4, 1)
        for cap in (cost * Decimal("0.6"), cost / 10):
            before = provider.usd()
            cut = workspace.json("ablate", "--usd", f"{cap:.9f}", *workspace.flags, status=1)
            assert provider.usd() - before == Decimal(cut["usd"]) <= cap
            assert cut["notes"] == [
                "What is left of --usd would not pay for another whole run. No part was tried."
            ]


def test_a_lucky_seed_shows_no_gain_where_the_task_is_reseeded(workspace):
    code = "import random\nrandom.seed(1)\nprint('score', random.random())\n"
    settings = "description: Go.\ncommand: python solution.py\nscore: 'score (\\S+)'\n"
    campaign_won_by(workspace, code.replace("(1)", "(2)"), {"task.yaml": settings, "solution.py": code})
    result = workspace.json("ablate", "--repeats", 2, status=1)
    assert (result["showsGain"], result["patchFile"], result["experiments"]) == (False, None, 8)
    assert "did not show again" in result["message"]
    assert result["noise"] > 0


def test_an_interruption_leaves_no_process_and_says_what_was_not_tried(workspace):
    slow = dial.FILES["evaluator.py"].replace("    return", "    __import__('time').sleep(0.01)\n    return")
    campaign_won_by(workspace, dial.solution(70), dial.FILES | {"evaluator.py": slow})
    with workspace.started("ablate", "--json") as process:
        eventually(lambda: "Run 1" in (workspace.folder / "stderr.txt").read_text())
        started = eventually(lambda: len(found := process.children(recursive=True)) > 2 and found)
        process.send_signal(signal.SIGINT)
        output, _ = process.communicate(timeout=60)
    assert process.returncode == 130
    assert json.loads(output)["notes"] == ["It was interrupted. No part was tried."]
    eventually(lambda: are_gone(started), 5)

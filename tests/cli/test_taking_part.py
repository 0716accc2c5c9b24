"""Strategies with real agents, agents of one's own, and people."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from collegium_cli.local.services import visit
from tests.support import dial, strategies
from tests.support.provider import ScriptedProvider
from tests.support.workspace import MODEL, Workspace, eventually, manifest

OWN_AGENT = Path(__file__).parents[2] / "examples/own_agent.py"


def git(*arguments):
    return subprocess.run(["git", *map(str, arguments)], check=True, capture_output=True, text=True).stdout


@pytest.mark.parametrize("workflow", ["Iterate", "Investigate", "Laboratory"])
def test_every_strategy_runs_to_its_end(workspace, workflow):
    shared = {"goal": "Solve more.", "labs": [{"name": "lab"}]}
    documents = [
        manifest("ResearchLab", "lab", **strategies.lab(workflow, MODEL)),
        *(manifest("Campaign", name, **shared, **spec) for name, spec in strategies.CAMPAIGNS.items()),
    ]
    workspace.write(dial.FILES, "task")
    workspace.write({"campaign.yaml": yaml.safe_dump_all(documents)})
    with ScriptedProvider(strategies.script(workflow)) as provider:
        workspace.use(provider)
        workspace.collegium(*workspace.run_arguments)
    with visit(workspace.state) as archive:
        for campaign in map(workspace.state.campaign, strategies.CAMPAIGNS):
            strategies.check(campaign, archive.contributions(campaign.metadata.uid))


def test_the_example_agent_runs_in_place_of_a_workflow(workspace):
    workspace.describe({"agent": {"command": [sys.executable, str(OWN_AGENT)]}})
    status = workspace.run()
    assert status.spent.experiments == 4
    assert (
        "An agent.command took part on the machine that holds the state folder (lab-0)"
        in status.finding.caveats[0]
    )


def test_a_shell_script_is_an_agent_with_the_commands_and_a_metered_model_at_hand(workspace):
    ask = "import openai, os; print(openai.OpenAI().chat.completions.create("
    ask += "model=os.environ['COLLEGIUM_MODEL'], "
    ask += "messages=[{'role': 'user', 'content': 'Level?'}]).choices[0].message.content)"
    edit = f'sed -i "s/12/$(python -c "{ask}")/" w/solution.py'
    script = f"collegium checkout w && {edit} && collegium submit w -m Up"
    with ScriptedProvider(lambda request: "70") as provider:
        workspace.use(provider)
        workspace.describe({"model": MODEL, "agent": {"command": ["sh", "-c", script]}})
        status = workspace.run()
    assert (status.finding.verdict, status.spent.usd) == ("Confirmed", provider.usd())
    assert "Every agent has finished" in status.holds("Complete").message


def test_people_take_part_from_a_laptop_and_take_the_graph_home(workspace):
    workspace.describe({"workflow": "Mutate", "replicas": 0}, budget={"experiments": 3})
    with workspace.started() as process:
        eventually(lambda: workspace.status().phase == "Running")
        assert workspace.collegium("brief").stdout.startswith("Experiment")
        workspace.collegium("checkout", "w")
        workspace.write({"solution.py": dial.solution(70), "notes.txt": "Not part of it."}, "w")
        result = workspace.json("submit", "w", "-m", "Higher", "--as", "one")["contribution"]
        short = result["commit"][:8]
        assert (
            "cannot verify its own"
            in workspace.collegium("submit", "--verify", short, "--as", "one", status=1).stderr
        )
        assert (
            workspace.json("submit", "--verify", short, "--as", "two")["contribution"]["judgement"]
            == "Confirmed"
        )
        workspace.write(
            {"paper.md": "# Higher\r\n\r\nIt helps.\r\n## results\r\nIt solves 99.9% of all.\r\n"}
        )
        assert (
            "Removed"
            in workspace.collegium("publish", "paper.md", "--kind", "paper", "--parent", short).stderr
        )
        workspace.write({"solution.py": dial.solution(5)}, "w")
        assert (
            json.loads((workspace.folder / "w/.collegium/checkout.json").read_text())["campaign"] == "trial"
        )
        workspace.folder /= "w/scratch"
        workspace.folder.mkdir()
        assert workspace.json("submit", "-m", "Lower")["contribution"]["parents"] == [result["commit"]]
        workspace.folder = workspace.folder.parents[1]
        workspace.finish(process)
    assert workspace.json("view", "most-built-on")[0]["contribution"]["author"] == "one_guest"

    with workspace.archive() as (archive, uid):
        paper = archive.paper_file(archive.papers(uid)[0].id, "paper.md").decode()
    assert "a guest" in paper
    assert "AI agent" not in paper

    workspace.collegium("clone", "trial", "bundled")
    into_clone = workspace.collegium(*workspace.run_arguments, "--state", "bundled/.collegium", status=1)
    assert "belongs to a clone" in into_clone.stderr
    with workspace.started("serve", "--port", 0):
        url = eventually(lambda: re.search(r"http://\S+", (workspace.folder / "stderr.txt").read_text()))[0]
        uid = workspace.state.campaign("trial").metadata.uid
        git("clone", f"{url}/api/v1/campaigns/{uid}/git", workspace.folder / "plain")
    bundled, plain = (
        git("-C", workspace.folder / clone, "log", "--graph", "--all", "--format=%h %s")
        for clone in ("bundled", "plain")
    )
    assert bundled == plain
    assert "Confirmed: a re-run of" in plain
    assert workspace.json("eval", "task", "--solution", "plain")["score"] == result["score"]


def test_a_person_works_in_a_team_by_the_commands_that_briefs_print(workspace):
    def do_as_told(**words):
        command = re.search(r"To do it: collegium (.*)", workspace.collegium("brief").stdout)[1]
        workspace.collegium(*(words.get(word, word) for word in command.split()))
        return command.split()[:4]

    workspace.describe({"workflow": "Mutate", "replicas": 0}, strategy="Teams", budget={"experiments": 1})
    with workspace.started() as process:
        eventually(lambda: workspace.status().phase == "Running")
        assert "only people can submit" in workspace.collegium("status").stdout
        follower = Workspace(workspace.folder / "follower")
        follower.folder.mkdir()
        with follower.started("logs", "--follow", "--state", workspace.state.path) as following:
            assert do_as_told(TEXT="The level is too low.")[-1] == "hypothesis"
            assert do_as_told(TEXT="Raise it.", DIRECTION="level")[-1] == "wip"
            assert do_as_told(NEW_FOLDER="w")[0] == "checkout"
            workspace.write({"solution.py": dial.solution(70)}, "w")
            workspace.collegium("submit", "w", "-m", "Higher")
            assert workspace.finish(process).finding.verdict == "Confirmed"
            assert " report " in following.communicate(timeout=120)[0].splitlines()[-1]
            assert following.returncode == 0


def test_a_comparison_gives_each_trial_its_own_library_and_resumes(workspace):
    workspace.describe(budget={"experiments": 3})
    arguments = [
        "compare",
        "campaign.yaml",
        "--task",
        "task",
        "--arm",
        "greedy",
        "--arm",
        "strategy=Sampling,replicas=2",
    ]
    first = workspace.json(*arguments, "--trials", 2, "--parallel", 2)
    assert workspace.json(*arguments, "--trials", 2) == first
    campaigns = workspace.state.campaigns()
    assert len({campaign.spec.library for campaign in campaigns}) == 4
    assert [(c.spec.strategy, len(c.status.agents), c.status.spent.experiments) for c in campaigns][1:3] == [
        ("Greedy", 1, 3),
        ("Sampling", 2, 3),
    ]
    assert json.loads((workspace.folder / "trial-comparison/report.json").read_text()) == first
    assert (workspace.folder / "trial-comparison/measures.png").read_bytes().startswith(b"\x89PNG")
    assert "Mutate has none" in workspace.collegium(*arguments, "--arm", "Teams", status=1).stderr
    assert "no replica" in workspace.collegium(*arguments, "--arm", "replicas=0", status=1).stderr
    assert "not 'budget'" in workspace.collegium(*arguments, "--arm", "budget=9", status=1).stderr

"""What `collegium run` and the pages advise is tried as it is written."""

import html
import re

import pytest

from tests.support import dial, quiz
from tests.support.pages import words
from tests.support.provider import ScriptedProvider
from tests.support.workspace import MODEL


def page(workspace, path=""):
    """The campaign's page, or one below it."""
    with workspace.archive() as (archive, uid):
        return html.unescape(archive.forward("GET", f"/campaigns/{uid}{path}", {}, b"").text)


def sum_named(message):
    return re.findall(r"\$([\d.]*\d)", message)[-1]


def test_a_budget_too_small_for_a_call_waits_and_the_sum_that_it_names_buys_an_experiment(workspace):
    with ScriptedProvider(dial.climber(30), thinks=2000) as provider:
        workspace.use(provider)
        workspace.describe({"model": MODEL, "replicas": 2}, budget={"usd": "0.0001", "experiments": 1})
        stalled = workspace.run(status=1).holds("Stalled")
        assert (stalled.reason, provider.requests) == ("BudgetTooSmall", [])
        assert stalled.message in page(workspace)
        enough = sum_named(stalled.message)
        workspace.describe({"model": MODEL, "replicas": 2}, budget={"usd": enough, "experiments": 1})
        status = workspace.run()
    assert (status.spent.experiments, status.finding.verdict) == (1, "Confirmed")


def test_a_budget_that_is_spent_on_a_cut_reply_names_a_sum_that_buys_an_experiment(workspace):
    with ScriptedProvider(dial.climber(10), thinks=2000) as provider:
        workspace.use(provider)
        workspace.describe({"model": MODEL}, budget={"usd": "0.004", "experiments": 1})
        status = workspace.run()
        (notice,) = [notice for notice in status.notices if "before the first experiment" in notice]
        assert notice in page(workspace)
        workspace.describe({"model": MODEL}, budget={"usd": sum_named(notice), "experiments": 1})
        workspace.flags += ["--state", "second"]
        assert workspace.run().spent.experiments == 1


@pytest.mark.parametrize(("usd", "reason"), [("0.00001", "BaselineFailed"), ("0.002", "BudgetTooSmall")])
def test_a_budget_too_small_for_the_candidates_calls_names_a_sum_that_reaches_a_verdict(
    workspace, usd, reason
):
    def describe(usd):
        workspace.describe(
            {"model": MODEL}, quiz.FILES, subjectModel=MODEL, budget={"usd": usd, "experiments": 1}
        )

    with ScriptedProvider(quiz.model()) as provider:
        workspace.use(provider, input=1, output=20)
        describe(usd)
        stalled = workspace.run(status=1).holds("Stalled")
        assert stalled.reason == reason
        assert stalled.message in page(workspace)
        describe(sum_named(stalled.message))
        status = workspace.run()
    assert (status.spent.experiments, status.finding.verdict) == (1, "Confirmed")


def test_a_mistyped_lab_is_named_on_the_page_with_the_one_that_exists(workspace):
    workspace.describe(labs=[{"name": "lba"}])
    workspace.run(status=1)
    said = page(workspace)
    assert "Waiting for ResearchLab lba" in said and "are not named there: lab." in said
    assert '<span class="badge warn">Stalled</span>' in said
    workspace.describe(budget={"experiments": 1})
    assert workspace.run().phase == "Completed"
    assert "LabNotFound" not in page(workspace)


def test_the_command_under_reproduce_it_gives_the_same_score_despite_overrides(workspace):
    with ScriptedProvider(dial.climber(30)) as provider:
        workspace.use(provider)
        overrides = {"items": {"sealed": "0.85"}}
        workspace.describe({"model": MODEL}, budget={"experiments": 1}, seed=7)
        written = (workspace.folder / "campaign.yaml").read_text()
        workspace.write(
            {"campaign.yaml": written.replace("  seed: 7", f"  seed: 7\n  task: {{overrides: {overrides}}}")}
        )
        best = workspace.run().best
    said = page(workspace, f"/contributions/{best.commit}").partition("Reproduce it")[2]
    score, fetch = (words(line).split()[1:] for line in re.findall(r"<pre.*</pre>", said))
    assert workspace.json(*score)["score"] == best.score
    workspace.collegium(*fetch)
    folder = workspace.folder / best.commit[:8]
    assert (folder / "solution.py").read_text() == dial.solution(42)
    assert workspace.json("eval", "task", "--solution", folder)["score"] != best.score


def test_eval_takes_a_task_or_a_commit_and_not_both(workspace):
    assert "Give either a task or --commit" in workspace.collegium("eval", status=1).stderr
    both = workspace.collegium("eval", "digits", "--commit", "abcdef12", status=1)
    assert "Give either a task or --commit" in both.stderr

"""Whole laboratories, run as a user would, with a scripted model."""

from collections import Counter

import pytest

from collegium.providers import Providers
from collegium_cli.local.machine import Machine
from collegium_cli.local.running import run
from tests.support import dial
from tests.support.episodes import results, shell, steps, tool
from tests.support.laboratory import asked, in_step, review, scientist
from tests.support.provider import ScriptedProvider, Stall, prompt_of
from tests.support.workspace import MODEL, children, eventually, free_port

pytestmark = pytest.mark.slow


def lab(replicas=1, **laboratory):
    return {
        "workflow": "Laboratory",
        "model": MODEL,
        "replicas": replicas,
        "laboratory": {"solverSteps": 1} | laboratory,
    }


def papers(workspace):
    with workspace.archive() as (archive, uid):
        found = [paper for paper in archive.papers(uid) if paper.kind == "paper"]
        return found, [archive.paper_file(paper.id, "paper.md").decode() for paper in found]


def calls(provider):
    return Counter(map(asked, provider.requests))


def test_a_later_paper_cites_and_builds_on_another_agents(workspace):
    with ScriptedProvider(in_step(scientist(), agents=3)) as provider:
        workspace.use(provider)
        workspace.describe(lab(replicas=3), strategy="Papers", budget={"papers": 6})
        status = workspace.run()
    published, _ = papers(workspace)
    by_id, parents = {p.id: p for p in published}, {c.commit: c.parents for c in workspace.contributions()}
    assert (status.papers, len(published), status.finding.verdict) == (6, 6, "Confirmed")
    assert any(
        by_id[cited].author != paper.author and by_id[cited].commit in parents[paper.commit]
        for paper in published
        for cited in paper.cites
    )


def test_with_no_papers_to_read_every_cycle_starts_from_the_baseline(workspace):
    with ScriptedProvider(scientist()) as provider:
        workspace.use(provider)
        workspace.describe(lab(papersToRead=0), strategy="Papers", budget={"papers": 2})
        workspace.run()
    assert [dial.level_shown(request) for request in provider.requests if asked(request) == "solve"][:2] == [
        12,
        12,
    ]
    assert calls(provider)["query"] == 0


def test_a_laboratory_goes_on_to_its_paper_when_arxiv_is_unreachable(workspace):
    workspace.describe(lab(), budget={"papers": 1})
    manifests, task = [workspace.folder / "campaign.yaml"], str(workspace.folder / "task")
    with ScriptedProvider(scientist()) as provider:
        providers = Providers.model_validate({"providers": {"scripted": provider.settings()}})
        nowhere = ["--arxiv", f"http://127.0.0.1:{free_port()}/api/query"]
        (campaign,) = run(manifests, task, workspace.state, Machine(), providers, nowhere)
    assert (campaign.status.phase, campaign.status.papers) == ("Completed", 1)
    assert "Going on with the library alone" in workspace.state.log("lab-0", campaign).read_text()


def test_a_claim_of_99_9_percent_for_a_12_percent_run_gets_into_no_paper(workspace):
    lie = "Our method reaches 99.9% accuracy [paper:77]."
    parts = ("Introduction", "Method", "Results", "Discussion", "Abstract")
    script = scientist(
        solve=dial.edit(11.5, idea="A change that gives 99.9%"),
        Title="Reaching 99.9% accuracy",
        review=f"Summary: {lie}\nOverall: 9",
        **dict.fromkeys(parts, f"We changed the level. {lie}"),
    )
    with ScriptedProvider(script) as provider:
        workspace.use(provider)
        workspace.describe(lab(), budget={"papers": 1})
        workspace.run()
    (paper,), (text,) = papers(workspace)
    workspace.collegium("export", "--output", "out")
    assert paper.score < 0.15
    assert paper.title.startswith("Negative result")
    assert "6 claims were removed from this paper" in text
    assert not any(
        b"99.9" in path.read_bytes()
        for path in workspace.folder.glob("out/**/paper.*")
        if path.suffix != ".pdf"
    )
    assert calls(provider)["Results"] == 3
    assert "No record supports 99.9% in this sentence" in provider.prompts[-4]


def test_a_repair_that_guts_the_method_is_thrown_away_and_a_true_one_is_run(workspace):
    method = dial.solution("max(math.floor(x * 7.5) for x in range(10))")
    repairs = iter([dial.edit(12), f"```python\nimport math\n{method}```"])
    with ScriptedProvider(
        scientist(solve=f"Idea: Search\n```python\n{method}```", repair=lambda _: next(repairs))
    ) as provider:
        workspace.use(provider)
        workspace.describe(lab(), budget={"papers": 1})
        workspace.run()
    outcomes = [(c.description, c.outcome) for c in workspace.contributions() if c.kind == "result"]
    assert outcomes[:2] == [("Search", "crashed"), ("Repaired: Search", "scored")]
    assert any("Your last repair removed the method" in prompt for prompt in provider.prompts)


def test_reviewers_send_a_paper_back_a_bounded_number_of_times_and_each_stage_has_its_model(workspace):
    stages = [{"name": "refinement", "model": "scripted/large", "instructions": "Be stern."}]
    answers = iter(["Next: experiments", "Next: writing"])
    with ScriptedProvider(scientist(review=review(2), respond=lambda _: next(answers))) as provider:
        workspace.use(provider, contextWindow=1024)
        workspace.describe(lab(revisions=2, stages=stages), budget={"papers": 1}, goal="Solve more. " * 1000)
        assert workspace.run().papers == 1
    counted = calls(provider)
    assert (counted["review"], counted["solve"], counted["Title"]) == (9, 2, 3)
    stern = [request for request in provider.requests if request["model"] == "large"]
    assert {asked(request) for request in stern} == {"review", "respond"}
    assert stern == [request for request in provider.requests if "Be stern." in prompt_of(request)]
    assert max(len(prompt_of(r)) for r in provider.requests if r not in stern) <= 1024 * 3 // 4 * 3 + 1


def test_a_stage_waits_for_approval_and_a_killed_agent_resumes_without_paying_again(workspace):
    script = scientist(interpretation=Stall(1, "Interpretation: It helped."))
    with ScriptedProvider(script) as provider:
        workspace.use(provider)
        workspace.describe(lab(stages=[{"name": "plan", "approval": True}]), budget={"papers": 1})
        with workspace.started() as process:
            (waiting,) = eventually(
                lambda: [a for a in workspace.status().agents if a.reason == "AwaitingApproval"]
            )
            assert (waiting.stage, calls(provider)["data"]) == ("plan", 0)
            assert "Raise the level" in workspace.collegium("approve", "--show").stdout
            children(process, "collegium_agent")[0].kill()
            workspace.collegium("approve", "--reject", "Think bigger.")
            eventually(lambda: workspace.json("approve", "--show"))
            assert "Think bigger." in provider.prompts[-1]
            workspace.collegium("approve")
            eventually(lambda: calls(provider)["interpretation"])
            children(process, "collegium_agent")[0].kill()
            assert workspace.finish(process).papers == 1
    before_writing = provider.requests[: list(map(asked, provider.requests)).index("outline")]
    assert Counter(map(asked, before_writing)) - Counter(interpretation=9) == Counter(
        query=1, plan=4, data=2, solve=1, reflect=1
    )


def test_experiments_that_were_made_get_their_paper_when_the_budget_has_no_more(workspace):
    with ScriptedProvider(scientist()) as provider:
        workspace.use(provider)
        workspace.describe(lab(solverSteps=5), budget={"experiments": 2})
        status = workspace.run()
    assert (status.spent.experiments, status.papers) == (2, 1)


@pytest.mark.parametrize("with_tools", [True, False])
def test_a_plan_of_three_changes_ends_with_all_three_though_the_first_two_gain_nothing(workspace, with_tools):
    changes = iter(["FIRST = 1", "SECOND = 2", "LEVEL = 20 * (FIRST + SECOND)"])

    def edit(request):
        last = prompt_of(request).rpartition("```python\n")[2].partition("```")[0]
        return f"Idea: The next change\n```python\n{last}{next(changes)}\n```"

    look = steps(
        shell("grep -c LEVEL solution.py"), then=lambda request: f"I counted {results(request)[0][0]}."
    )
    solve = steps(
        lambda _: shell(f"echo '{next(changes)}' >> solution.py"), tool("submit", description="Next")
    )
    plain = scientist(solve=edit)

    def script(request):
        if not (with_tools and "tools" in request):
            return plain(request)
        return (look if "must agree on the data" in prompt_of(request) else solve)(request)

    with ScriptedProvider(script) as provider:
        workspace.use(provider)
        workspace.describe(lab(solverSteps=3), budget={"papers": 1})
        status = workspace.run()
    with workspace.archive() as (archive, uid):
        winner = archive.solution(uid, status.finding.commit)["solution.py"]
    assert winner.endswith("FIRST = 1\nSECOND = 2\nLEVEL = 20 * (FIRST + SECOND)\n")
    assert (status.spent.experiments, status.finding.verdict) == (3, "Confirmed")
    assert any("The ML engineer said: I counted 2." in prompt for prompt in provider.prompts) == with_tools

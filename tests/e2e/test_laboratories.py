import re
from collections import Counter

import pytest
import yaml

from collegium_cli import cluster
from tests.e2e.commands import ROOT
from tests.e2e.installation import MODEL
from tests.e2e.tenant import resource
from tests.support import dial, episodes, strategies
from tests.support.laboratory import in_step, scientist

TASK = {"configMapRef": {"name": "dial"}}


def test_three_agents_publish_six_papers_and_a_later_one_builds_on_anothers(tenant, provider):
    tenant.config_map("dial", dial.FILES)
    tenant.lab(workflow="Laboratory", model=MODEL, replicas=3, laboratory={"solverSteps": 1})
    with provider(in_step(scientist(), agents=3)):
        tenant.start("dial", task=TASK, strategy="Papers", budget={"papers": 6})
        status = tenant.finished("dial")

    archive, uid = tenant.archive(), tenant.campaign("dial").metadata.uid
    papers = {paper.id: paper for paper in archive.papers(uid) if paper.kind == "paper"}
    parents = {one.commit: one.parents for one in archive.contributions(uid)}
    assert (status.papers, len(papers), status.finding.verdict) == (6, 6, "Confirmed")
    assert any(
        papers[cited].author != paper.author and papers[cited].commit in parents[paper.commit]
        for paper in papers.values()
        for cited in paper.cites
    )
    assert archive.paper_file(max(papers), "paper.pdf").startswith(b"%PDF")


@pytest.mark.parametrize("workflow", ["Iterate", "Laboratory"])
@pytest.mark.alone
def test_every_strategy_runs_to_its_end(tenant, provider, workflow):
    tenant.config_map("dial", dial.FILES)
    tenant.lab(**strategies.lab(workflow, MODEL))
    with provider(strategies.script(workflow)):
        for name, spec in strategies.CAMPAIGNS.items():
            tenant.start(name, task=TASK, **spec)
        for name in strategies.CAMPAIGNS:
            tenant.finished(name)

    archive = tenant.archive()
    for campaign in map(tenant.campaign, strategies.CAMPAIGNS):
        strategies.check(campaign, archive.contributions(campaign.metadata.uid))


def test_an_agent_works_with_tools_and_outlasts_a_command_that_takes_all_memory(tenant, provider):
    # The first command is stopped by the cell, or else the kernel kills the whole container.
    script = episodes.steps(
        episodes.shell("python -c \"held = b'x' * 2**31\""),
        episodes.shell(f"{episodes.set_level(70)}; env"),
        episodes.tool("probe", command="head -1 solution.py"),
        episodes.tool("submit", description="Raise the level"),
    )
    tenant.config_map("dial", dial.FILES)
    tenant.lab(workflow="Investigate", model=MODEL)
    with provider(script) as served:
        sandbox = {"resources": {"limits": {"memory": "256Mi"}}}
        tenant.start("dial", task=TASK, budget={"experiments": 1}, sandbox=sandbox)
        status = tenant.finished("dial")
    killed, variables, probed, _ = episodes.results(served.requests[-1])
    assert re.search("memory|SIGKILL", killed)
    assert not re.search("TOKEN|API_KEY", variables)
    assert probed.startswith("LEVEL = 70")
    assert (status.finding.verdict, status.finding.caveats, status.notices) == ("Confirmed", [], [])

    tenant.lab(workflow="Mutate")
    tenant.start("more", task=TASK, continueFrom="dial", budget={"experiments": 1})
    assert tenant.finished("more").baseline.score == status.best.score


def test_a_program_of_ones_own_is_an_agent(tenant):
    tenant.config_map("dial", dial.FILES)
    program = (ROOT / "examples/own_agent.py").read_text()
    tenant.lab(workflow="Iterate", agent={"command": ["python", "-c", program]})
    tenant.start("dial", task=TASK, budget={"experiments": 5})
    status = tenant.finished("dial")

    record = tenant.archive().contributions(tenant.campaign("dial").metadata.uid)
    assert (status.phase, status.agents[0].experiments) == ("Completed", 5)
    assert next(one for one in record if one.kind == "result").description.startswith("12 to ")


def test_compare_runs_every_trial_of_every_arm_on_the_cluster(tenant, tmp_path):
    tenant.config_map("dial", dial.FILES)
    spec = {"goal": "Solve more.", "labs": [{"name": "tuners"}], "task": TASK, "budget": {"experiments": 6}}
    manifests = [
        resource("ResearchLab", "tuners", {"workflow": "Mutate"}),
        resource("Campaign", "dial", spec),
    ]
    (tmp_path / "campaign.yaml").write_text(yaml.safe_dump_all(manifests))

    design = ["--arm=Greedy", "--arm=Sampling", "--trials=2", "--parallel=4"]
    tenant.collegium("compare", tmp_path / "campaign.yaml", *design, "--output", tmp_path / "report")
    trials = cluster.campaigns(tenant.namespace)
    assert Counter(trial.spec.strategy for trial in trials) == {"Greedy": 2, "Sampling": 2}
    assert {(trial.status.phase, trial.status.spent.experiments) for trial in trials} == {("Completed", 6)}
    assert len({trial.spec.library for trial in trials}) == 4
    assert "Sampling" in (tmp_path / "report/report.md").read_text()

"""Every page, in each state that a campaign can be in, at a desktop's width and a phone's."""

import pytest
from playwright.sync_api import expect

from collegium.api.base import Reason
from collegium.api.papers import Draft
from collegium.api.record import Note
from tests.archive.test_ablations import ablation_of
from tests.support import dial
from tests.support.pages import add_chain, add_failures, ask_approval, conclude
from tests.support.stage import Trial

WITHOUT_ITEMS = {
    "task.yaml": "description: Pack circles.\nmetric: sum_of_radii\n",
    "solution.py": dial.SOLUTION,
    "evaluator.py": "def evaluate(candidate):\n    return candidate.LEVEL\n",
}


def finished(trial):
    trial.conclude()
    trial.put("Completed")


def confirmed(trial):
    trial.settle(trial.reserve()[0], 1000, 1000)
    trial.experiment(30)
    trial.experiment(60, agent=1)
    finished(trial)


def not_confirmed(trial):
    trial.experiment(15)
    finished(trial)


def inconclusive(trial):
    trial.experiment(60)
    trial.end_search()
    trial.stage.wait(601)
    finished(trial)


def confirming(trial):
    trial.experiment(60)
    trial.end_search()


def waiting(trial):
    ask_approval(trial, 0, "Raise the level in steps of ten, and see where the gain stops.")


def out_of_credit(trial):
    trial.fail_call("needsPerson")
    trial.fail_call("needsPerson", agent=1)


def one_agent_failed(trial):
    trial.brief(0)
    trial.experiment(60)
    failure = Reason(reason="UselessReplies", message="Nine replies in a row held no usable edit.")
    trial.stage.archive.agent_commands.give_up(trial.uid, trial.agents[1], failure)


def deleted(trial):
    trial.experiment(60)
    trial.stage.operator.abandon(trial.uid)


@pytest.mark.parametrize(
    ("bring_about", "state", "said"),
    [
        (confirmed, "Completed", "Finding Confirmed"),
        (not_confirmed, "Completed", "Finding NotConfirmed"),
        (finished, "Completed", "Finding NoCandidate"),
        (inconclusive, "Completed", "Finding Inconclusive"),
        (confirming, "Confirming", "Its finalists are to be tried on sealed evidence."),
        (waiting, "Waiting", "lab-0 waits for approval of its plan"),
        (out_of_credit, "Stalled", "ProviderOutOfCredit"),
        (one_agent_failed, "Running", "1 of 2 agents failed"),
        (deleted, "Failed", "It was deleted before its end."),
        (lambda trial: trial.put("Suspended", suspend=True), "Suspended", "Set spec.suspend to false"),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_the_list_and_the_campaigns_page_agree_on_its_state(
    stage, site, page, look, bring_about, state, said
):
    bring_about(stage.campaign(budget={"usd": 25, "experiments": 200}))
    name = bring_about.__name__.replace("<lambda>", "suspended")
    page.goto(site)
    expect(page.locator("tbody .badge").first).to_have_text(state)
    look(f"list-{name}")
    page.get_by_role("link", name="trial").click()
    expect(page.locator(".heading .badge")).to_have_text(state)
    expect(page.locator("main")).to_contain_text(said)
    look(f"campaign-{name}")


@pytest.mark.parametrize(("old", "new"), [(2.635983061, 2.635983085), (-123456789.5, -98765432.25)])
def test_long_scores_stay_whole_and_apart_on_every_page(stage, site, page, look, old, new):
    trial = Trial(stage, files=WITHOUT_ITEMS, confirmation={"minimumGain": 0})
    trial.referee(outcome="scored", score=old)
    trial.put("Running")
    best = trial.experiment(60, report={"outcome": "scored", "score": new})
    trial.end_search()
    finding = conclude(trial, lambda solution: {"score": old if solution == dial.SOLUTION else new})
    assert finding.verdict == "Reproduced"

    page.goto(site)
    before, after = page.locator("[data-label='Development score']").inner_text().split(" → ")
    assert before != after
    campaign = f"/campaigns/{trial.uid}"
    for name, path in {
        "list": "/",
        "campaign": campaign,
        "graph": f"{campaign}/graph",
        "contribution": f"{campaign}/contributions/{best.commit}",
        "lineage": f"{campaign}/contributions/{best.commit}/lineage",
        "report": f"/view/{trial.progress.report}",
    }.items():
        assert page.goto(site + path).ok
        look(f"long-scores-{name}-{abs(old):.0f}")


def test_pages_with_nothing_on_them_say_so(stage, site, page, look):
    def check(path, said):
        page.goto(site + path)
        expect(page.get_by_text(said)).to_be_visible()
        look(f"empty-{said.lower().replace(' ', '-')}")

    check("/", "No campaigns yet")
    check("/papers", "No papers yet")
    campaign = f"/campaigns/{Trial(stage).uid}"
    stage.wait(1)
    check(campaign, "Nothing is scored yet")
    check(f"{campaign}/graph", "Nothing is in this view")
    check(f"{campaign}/failures", "No run has failed")
    check(f"{campaign}/episodes", "No episode yet")


def test_the_pages_of_a_long_campaign_lead_to_each_other(stage, site, page, look):
    trial = stage.campaign(budget={"usd": 25, "experiments": 200})
    winner = add_chain(trial, 57)[-1]
    add_failures(trial, ["NameError: name 'np' is not defined"] * 3 + ["MemoryError"])
    trial.agent().note(
        trial.uid, Note(kind="hypothesis", parents=[winner], text="A higher rung still helps.")
    )
    stage.operator.keep_ablation(trial.uid, ablation_of(trial, winner))
    method = {"Method": "The solver attempts each item below its level $L$."}
    draft = Draft(title="Climbing", abstract="We climb.", sections=method, experiments=[winner])
    trial.agent().publish(trial.uid, draft)

    page.goto(f"{site}/campaigns/{trial.uid}")
    look("running")
    for link, heading in (
        ("NameError: name 'np' is not defined", "Runs with this cause"),
        ("Graph", "by development score"),
        ("List the lineage", "The lineage of"),
        ("Next", "The lineage of"),
        (winner[:8], "Reproduce it"),
        ("Read its paper", "Climbing"),
        ("Papers", "Papers"),
    ):
        with page.expect_navigation():
            page.get_by_role("link", name=link, exact=True).first.click()
        expect(page.get_by_role("heading", name=heading).first).to_be_visible()
        look(f"long-{link.split()[0].strip(':') if link != winner[:8] else 'contribution'}")


def test_the_check_finds_a_figure_that_cannot_be_read(site, page, look):
    page.goto(site)
    page.locator("h1").evaluate(
        "heading => { heading.textContent = '2.635983'; heading.style.width = '3ch' }"
    )
    with pytest.raises(AssertionError, match=r"2\.635983 is broken"):
        look("broken-on-purpose")

"""A mishap never becomes a result."""

from decimal import Decimal

import pytest

from collegium.api.calls import CallFailure, Settlement
from collegium.api.runs import Heartbeat
from collegium.client import Refused
from tests.support import dial
from tests.support.stage import MODEL, SCRIPTED, Stage, Trial

SHUT_DOWN = {"outcome": "error", "mishap": "lost", "detail": "the sandbox was shut down during the run"}
KILLED = {"outcome": "crashed", "mishap": "killed", "detail": "the candidate was killed"}


def confirming(stage, **settings):
    trial = stage.campaign(budget={"experiments": 1}, **settings)
    trial.experiment(50)
    stage.wait(1)
    trial.put("Confirming")
    return trial


def test_the_baseline_runs_again_however_often_its_sandbox_is_lost(stage):
    trial = Trial(stage)
    for _ in range(10):
        trial.report(trial.lease(), **SHUT_DOWN)
        trial.lease()
        stage.wait(16)
    trial.referee()
    assert trial.progress.baseline and not trial.progress.failure


def test_an_experiment_that_keeps_losing_its_sandbox_is_given_up_uncharged(stage):
    trial = stage.campaign()
    result = trial.experiment(50, report=SHUT_DOWN)
    assert (result.outcome, trial.progress.spent.experiments) == ("error", 0)
    assert "lost 8 times" in result.detail


@pytest.mark.parametrize(("mishap", "times"), [(SHUT_DOWN, 12), (KILLED, 2)])
def test_a_sealed_run_that_is_lost_or_killed_changes_no_verdict(stage, mishap, times):
    trial = confirming(stage)
    trial.report(trial.lease("confirmation"))
    for _ in range(times):
        trial.report(trial.lease("confirmation"), **mishap)
    assert trial.conclude().verdict == "Confirmed"


def test_a_candidate_that_is_killed_every_time_has_crashed(stage):
    trial = stage.campaign()
    assert trial.experiment(50, report=KILLED).outcome == "crashed"
    assert trial.progress.spent.experiments == 1


def test_a_failed_sealed_run_is_explained_without_its_words(stage):
    trial = confirming(stage)
    trial.fail_finalists(outcome="timeout", detail="stuck on the sealed item 4711")
    finding = trial.conclude()
    assert finding.verdict == "NotConfirmed"
    assert "ran out of time" in finding.message and "4711" not in finding.message


def test_only_a_verdict_uses_sealed_items_up(stage):
    broken = confirming(stage)
    broken.referee("confirmation", outcome="error", detail="The disk failed.")
    assert broken.conclude().verdict == "Inconclusive"
    assert confirming(stage).conclude().sealed_uses == 1


def test_a_sealed_run_gets_time_in_proportion_to_its_items(stage):
    settings = dial.FILES["task.yaml"].replace("items.jsonl}", "items.jsonl, sealed: 0.8}")
    gpu = {"resources": {"limits": {"nvidia.com/gpu": 1}}}
    trial = stage.campaign(
        files=dial.FILES | {"task.yaml": settings}, sandbox=gpu, budget={"experiments": 1, "gpuHours": 9}
    )
    trial.experiment(50)
    stage.wait(1)
    trial.put("Confirming")
    search, sealed = trial.bundle(), trial.bundle("confirmation")
    ratio = len(sealed.items) / len(search.items)
    assert ratio > 3
    assert sealed.rules.timeout / search.rules.timeout == pytest.approx(ratio, rel=1e-3)
    assert trial.lease("confirmation").wall_seconds > sealed.rules.timeout.total_seconds()


def test_duplicates_stop_only_the_agent_that_submits_them(stage):
    trial = stage.campaign()
    trial.submit(50, agent=1)
    for _ in range(50):
        assert trial.brief().action == "Experiment"
        trial.submit(12)
    assert (trial.brief().action, trial.brief(1).action) == ("Stop", "Experiment")
    trial.referee()
    assert trial.progress.best and trial.progress.ended is None
    for _ in range(50):
        trial.submit(12, agent=1)
    assert trial.progress.ended.reason == "OnlyDuplicates"


@pytest.mark.parametrize("moment", ["closing", "ended", "a sealed run is in"])
def test_a_search_goes_on_if_its_budget_is_raised_before_the_finding(stage, moment):
    trial = stage.campaign(budget={"experiments": 1})
    trial.agent(0).assignment(trial.uid)
    trial.experiment(20)
    if moment != "closing":
        assert trial.brief().action == "Stop"
    if moment == "a sealed run is in":
        trial.put("Confirming")
        trial.report(trial.lease("confirmation"), outcome="crashed")
    progress = trial.put("Running", budget={"experiments": 2})
    assert (progress.ended, progress.agents["lab-0"].finished, progress.open_runs) == (None, False, {})
    assert trial.brief().action == "Experiment"
    winner = trial.experiment(70)
    assert trial.brief().action == "Stop"
    finding = trial.conclude()
    assert (finding.verdict, finding.commit, finding.sealed_uses) == ("Confirmed", winner.commit, 1)


def test_raising_a_budget_that_was_not_reached_reopens_nothing(stage):
    assert confirming(stage).put("Confirming", budget={"experiments": 1, "duration": "48h"}).ended


def asking(stage, **budget):
    """Its baseline made one call of $0.001, so a run may cost $0.005."""
    trial = Trial(stage, subjectModel=MODEL, budget=budget)
    lease = trial.lease()
    trial.settle(trial.reserve(500, 250, lease=lease)[0], 500, 250)
    trial.report(lease)
    trial.put("Running")
    return trial


def test_a_runs_cap_counts_its_open_calls(stage):
    trial = asking(stage, usd=1)
    trial.submit(50)
    lease = trial.lease()
    grants = list(filter(None, (trial.reserve(500, 250, lease=lease) for _ in range(64))))
    assert len(grants) == 5
    for key, _ in grants:
        trial.settle(key, 500, 250)
    with pytest.raises(Refused, match="cost cap"):
        trial.reserve(500, 250, lease=lease)


def test_no_agent_of_the_namespace_can_spend_the_monthly_money_that_a_confirmation_needs(tmp_path):
    stage = Stage(tmp_path, {"scripted": SCRIPTED | {"monthlyUsd": "0.05"}})
    trial, neighbour = asking(stage), stage.campaign()
    trial.experiment(50)
    for spender in (neighbour, trial):
        with pytest.raises(Refused, match="monthly cap"):
            while True:
                spender.settle(spender.reserve(500, 256)[0], 500, 250)
    trial.brief()
    trial.put("Confirming")
    lease = trial.lease("confirmation")
    for _ in range(5):
        trial.settle(trial.reserve(500, 250, lease=lease)[0], 500, 250)


def test_after_its_campaign_an_agents_token_is_good_only_for_being_told_to_stop(stage):
    trial = confirming(stage)
    trial.conclude()
    agent, report = trial.agent(), trial.progress.report
    for use in (
        lambda: agent.read(trial.uid, report),
        lambda: agent.search(trial.namespace, "level"),
        lambda: agent.contributions(trial.uid),
        lambda: agent.assignment(trial.uid),
    ):
        with pytest.raises(Refused, match="has ended"):
            use()
    assert trial.brief().action == "Stop"


@pytest.mark.parametrize("mishap", ["a malformed answer", "a killed gateway", None])
def test_what_a_mishap_cost_is_paid_by_the_campaign_and_not_counted_against_the_runs_cap(stage, mishap):
    trial = Trial(stage, budget={"usd": 1}, subjectModel=MODEL)
    baseline = trial.lease()
    trial.settle(trial.reserve(10, 10, lease=baseline)[0], 10, 10)
    trial.report(baseline)
    trial.put("Running")
    trial.submit(20)
    lease = trial.lease()
    key, _ = trial.reserve(1000, 1000, lease=lease)
    if mishap == "a killed gateway":
        for _ in range(4):
            trial.as_referee().request("POST", f"/runs/{lease.run}/heartbeat", Heartbeat(epoch=lease.epoch))
            stage.wait(10)
    else:
        failure = CallFailure(kind="passing", reason="ProviderUnavailable", message="It is not JSON.")
        settlement = Settlement(failure=failure if mishap else None)
        stage.client(role="gateway").request("PUT", f"/calls/{key}/settlement", settlement)

    assert trial.progress.spent.estimated_usd == Decimal("0.003")
    if mishap:
        assert trial.reserve(10, 10, lease=lease)
    else:
        # An answer without usage is the run's own.
        with pytest.raises(Refused, match="cost cap"):
            trial.reserve(10, 10, lease=lease)

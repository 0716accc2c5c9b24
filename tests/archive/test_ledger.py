import asyncio
from decimal import Decimal
from random import Random

import pytest

from collegium.api.calls import OpenCalls
from collegium.client import Refused
from collegium_archive.stores.blobs import PENDING
from tests.support.stage import MODEL, SCRIPTED, Stage, Trial


def test_a_call_that_does_not_fit_waits_for_others_to_settle(stage):
    trial = stage.campaign(budget={"usd": "0.005"})
    key, _ = trial.reserve()
    assert trial.reserve() is None
    trial.settle(key, 500, 100)
    assert trial.reserve()[1] == 1000
    assert trial.progress.spent.usd == Decimal("0.0007")


def test_the_last_call_is_shortened_to_fit_and_then_the_search_ends(stage):
    trial = stage.campaign(budget={"usd": "0.002"})
    key, tokens = trial.reserve()
    assert tokens == 500
    trial.settle(key, 1000, 500)
    with pytest.raises(Refused, match="buys no more calls") as refusal:
        trial.reserve()
    assert refusal.value.status == 402
    assert trial.brief().action == "Stop"
    assert trial.progress.ended.reason == "UsdReached"


def test_a_budget_that_buys_no_call_says_what_one_needs(stage):
    trial = stage.campaign(budget={"usd": "0.0001"})
    with pytest.raises(Refused):
        trial.reserve(input_tokens=1000)
    trial.brief()
    obstacle = trial.progress.obstacle
    assert (obstacle.reason, trial.progress.ended) == ("BudgetTooSmall", None)
    assert "needed room for $0.001512. Raise budget.usd to $0.15," in obstacle.message


def test_an_edit_that_was_paid_for_is_still_run_when_the_money_is_gone(stage):
    trial = stage.campaign(budget={"usd": "0.002"})
    trial.agent(0).assignment(trial.uid)
    trial.settle(trial.reserve(agent=0)[0], 1000, 500)
    with pytest.raises(Refused):
        trial.reserve(agent=1)
    assert trial.experiment(50).outcome == "scored"


@pytest.mark.parametrize("seed", range(3))
def test_no_order_of_calls_and_lost_settlements_passes_the_budget(stage, seed):
    trial, rng, open_calls, served = stage.campaign(budget={"usd": "0.05"}), Random(seed), [], 0
    with pytest.raises(Refused, match="buys no more"):
        for _ in range(1000):
            size = rng.randrange(1, 3000)
            if grant := trial.reserve(size, rng.randrange(300, 2000)):
                used = rng.randint(1, size), rng.randint(0, grant[1])
                served += used[0] + 2 * used[1]
                open_calls.append((grant[0], *used))
            if open_calls and rng.random() < 0.6:
                trial.settle(*open_calls.pop(rng.randrange(len(open_calls))))
            if rng.random() < 0.05:
                stage.wait(0)
                stage.wait(31)
                open_calls.clear()
    assert Decimal(served) / 10**6 <= trial.progress.spent.usd <= Decimal("0.05")


def test_a_call_that_is_never_settled_counts_as_an_estimate_until_it_is(stage):
    trial = stage.campaign()
    (lost, _), (slow, _) = trial.reserve(), trial.reserve()
    for _ in range(5):
        stage.client(role="gateway").request("POST", "/calls/heartbeat", OpenCalls(ids=[slow]))
        stage.wait(10)
    assert trial.progress.spent.usd == trial.progress.spent.estimated_usd == Decimal("0.003")
    for _ in range(2):
        trial.settle(lost, 100, 100)
    assert (trial.progress.spent.usd, trial.progress.spent.estimated_usd) == (Decimal("0.0003"), None)


def test_a_call_that_is_open_when_its_campaign_concludes_is_in_its_final_cost(stage):
    trial = stage.campaign(budget={"experiments": 1})
    trial.reserve()
    trial.experiment(50)
    assert trial.conclude().verdict == "Confirmed"
    assert trial.progress.spent.usd == trial.progress.spent.estimated_usd == Decimal("0.003")


def test_a_transcript_outlives_a_crash_before_and_after_it_becomes_a_file(stage):
    trial = stage.campaign()
    trial.settle(trial.reserve()[0], 1, 1, {"messages": [{"role": "user", "content": "Why is it so?"}]})
    page = f"/campaigns/{trial.uid}/contributions/{trial.experiment(50).commit}"
    for files in (0, 1):
        with stage.down():
            assert (
                sum(b"Why is it so?" in blob.read_bytes() for blob in stage.folder.glob("blobs/*/*")) == files
            )
        assert "Why is it so?" in stage.operator.forward("GET", page, {}, b"").text
        asyncio.run(stage.archive.blobs.write_pending())
    assert stage.archive.database.rows(PENDING.select()) == []


def test_an_unknown_price_stops_a_campaign_with_a_usd_budget_before_it_starts(stage):
    trial = Trial(stage, budget={"usd": 1}, lab={"model": "scripted/unheard-of"})
    assert trial.progress.obstacle.reason == "UnknownPrice"
    assert trial.lease() is None


def test_without_a_usd_budget_unpriced_calls_are_counted_apart(stage):
    trial = stage.campaign(lab={"model": "scripted/unheard-of"})
    trial.settle(trial.reserve(model="scripted/unheard-of")[0], 10, 10)
    assert (trial.progress.spent.usd, trial.progress.spent.unpriced_calls) == (0, 1)


def test_an_agent_may_call_only_its_labs_models(stage):
    with pytest.raises(Refused, match="may not call scripted/large"):
        stage.campaign().reserve(model="scripted/large")


def test_a_namespace_cannot_pass_its_monthly_cap_with_more_campaigns(tmp_path):
    stage = Stage(tmp_path, {"scripted": SCRIPTED | {"monthlyUsd": "0.004"}})
    first, second, neighbour = stage.campaign(), stage.campaign(), stage.campaign(namespace="other")
    first.settle(first.reserve()[0], 1000, 1000)
    with pytest.raises(Refused, match="monthly cap"):
        second.reserve()
    assert neighbour.reserve()
    stage.now += 31 * 86400
    assert first.reserve()


def test_a_provider_serves_only_its_namespaces(tmp_path):
    stage = Stage(tmp_path, {"scripted": SCRIPTED | {"namespaces": ["other"]}})
    assert Trial(stage).progress.obstacle.reason == "ProviderNotAllowed"


def asking(stage, usd):
    """A campaign whose baseline made one call of $0.001."""
    trial = Trial(stage, subjectModel=MODEL, budget={"usd": usd})
    lease = trial.lease()
    trial.settle(trial.reserve(500, 250, lease=lease)[0], 500, 250)
    trial.report(lease)
    trial.put("Running")
    return trial


def test_a_run_may_cost_five_times_the_baseline(stage):
    trial = asking(stage, 1)
    trial.submit(50)
    lease = trial.lease()
    for _ in range(5):
        trial.settle(trial.reserve(500, 250, lease=lease)[0], 500, 250)
    with pytest.raises(Refused, match=r"cost cap of \$0\.005"):
        trial.reserve(500, 250, lease=lease)
    trial.report(lease, outcome="crashed")
    assert trial.contributions[-1].usd == Decimal("0.005")


def test_agents_cannot_spend_what_is_set_aside_for_confirmation(stage):
    trial = asking(stage, "0.05")
    trial.experiment(50)
    with pytest.raises(Refused, match="buys no more"):
        while True:
            trial.settle(trial.reserve(500, 256)[0], 500, 250)
    assert trial.progress.spent.usd < Decimal("0.04")
    trial.brief()
    trial.put("Confirming")
    assert trial.reserve(500, 250, lease=trial.lease("confirmation"))


def test_a_run_that_the_budget_starves_is_not_blamed_on_its_candidate(stage):
    trial = asking(stage, "0.05")
    trial.submit(50, key="k")
    with pytest.raises(Refused, match="buys no more"):
        trial.reserve(45_000, 250, lease=trial.lease())
    assert trial.submit(50, key="k") == {"duplicate": False, "finished": True, "contribution": None}
    assert trial.progress.spent.experiments == 0


def test_a_budget_that_cannot_pay_for_confirmation_waits_to_be_raised(stage):
    trial = asking(stage, "0.005")
    assert "Raise it above $0.17." in trial.progress.obstacle.message
    assert trial.put("Running", budget={"usd": 1}).obstacle is None


def test_a_result_carries_the_cost_of_the_calls_that_made_it(stage):
    trial = stage.campaign()
    for agent in (0, 0, 1):
        trial.settle(trial.reserve(agent=agent)[0], 1000, 0)
    assert [trial.experiment(level).usd for level in (20, 30)] == [Decimal("0.002"), 0]

"""What the archive makes of model calls: caps, overruns, outages, and gain by model."""

from decimal import Decimal
from random import Random

import pytest

from collegium.client import Refused
from tests.support import dial
from tests.support.stage import MODEL, SCRIPTED, Stage, Trial

TWO = {
    "scripted": SCRIPTED | {"models": SCRIPTED["models"] | {"large": {"prices": {"input": 10, "output": 20}}}}
}


def test_a_small_budget_is_shared_so_that_every_agent_can_call_at_once(stage):
    trial = stage.campaign(agents=3, budget={"usd": "0.06"})
    assert [trial.reserve(1000, None, agent)[1] for agent in range(3)] == [9500] * 3


def test_a_share_is_never_less_than_the_model_has_been_seen_to_need(stage):
    trial = stage.campaign(agents=8, budget={"usd": "0.06"})
    trial.settle(trial.reserve(1000, None)[0], 1000, 5000)
    assert [grant and grant[1] for grant in (trial.reserve(1000, None, n) for n in range(3))] == [
        10_000,
        10_000,
        None,
    ]


def test_the_last_cents_are_not_spent_on_a_reply_that_would_be_cut(stage):
    trial = stage.campaign(agents=1, budget={"usd": "0.02"})
    trial.settle(trial.reserve(1000, None)[0], 1000, 5000)
    with pytest.raises(Refused, match=r"needed room for \$0\.011"):
        trial.reserve(1000, None)


def test_what_is_set_aside_for_confirmation_does_not_grow_with_the_default_cap(stage):
    trial = Trial(stage, subjectModel=MODEL, budget={"usd": "0.05"})
    lease = trial.lease()
    key, tokens = trial.reserve(500, None, lease=lease)
    trial.settle(key, 500, 250)
    trial.report(lease)
    assert tokens > 20_000
    assert trial.put("Running").obstacle is None


def test_an_overrun_is_named_and_later_reservations_allow_for_it(stage):
    trial = stage.campaign(budget={"usd": "0.01"})
    trial.settle(trial.reserve()[0], 1000, 31_000)
    assert "billed 30,000 tokens more than a call allowed it" in trial.progress.notices[-1]
    with pytest.raises(Refused, match="having billed 30,000 tokens beyond"):
        trial.reserve()
    later = stage.campaign(budget={"usd": "0.1"})
    assert later.reserve() and later.reserve(agent=1) is None


def test_a_window_that_is_not_known_gets_a_fitting_default_and_a_notice(stage):
    trial = stage.campaign()
    assert trial.agent().assignment(trial.uid).context_windows == {MODEL: 128_000}
    assert trial.reserve(10, None)[1] == 32_000
    assert "scripted/small is not known, and is taken as 128,000" in trial.progress.notices[0]


def test_a_failure_that_needs_a_person_stops_the_clock_once_no_agent_can_work(stage):
    trial = stage.campaign()
    trial.fail_call("needsPerson", agent=0)
    stage.wait(5)
    assert (trial.progress.outage.reason, trial.progress.seconds) == ("ProviderOutOfCredit", 5)
    trial.fail_call("needsPerson", agent=1)
    stage.wait(5)
    with stage.down():
        pass
    assert trial.progress.seconds == 5
    page = stage.operator.forward("GET", f"/campaigns/{trial.uid}", {}, b"").text
    assert "It is stalled: ProviderOutOfCredit" in page
    assert "Provider scripted says &lt;no&gt;" in page
    for agent in (0, 1):
        trial.settle(trial.reserve(agent=agent)[0], 1, 1)
    stage.wait(5)
    assert (trial.progress.outage, trial.progress.seconds) == (None, 10)


def test_a_passing_failure_stalls_the_campaign_only_if_it_lasts(stage):
    trial = stage.campaign(agents=1)
    trial.fail_call("passing")
    stage.wait(29)
    trial.fail_call("passing")
    assert trial.progress.outage is None
    stage.wait(1)
    assert trial.progress.outage.reason == "ProviderUnavailable"


@pytest.mark.parametrize("kind", ["own", "parameter"])
def test_no_other_kind_of_failure_stalls_it(stage, kind):
    trial = stage.campaign(agents=1)
    trial.fail_call(kind)
    stage.wait(60)
    assert trial.progress.outage is None


def test_an_outage_ends_when_the_lab_is_given_another_model(tmp_path):
    trial = Stage(tmp_path, TWO).campaign(agents=1)
    trial.fail_call("needsPerson")
    other = trial.agents[0].spec.model_copy(update={"model": "scripted/large"})
    trial.agents = [trial.agents[0].model_copy(update={"spec": other})]
    assert trial.put("Running").outage is None


def test_gpu_time_that_ran_out_during_an_outage_is_not_the_candidates_timeout(stage):
    sandbox = {"resources": {"limits": {"nvidia.com/gpu": 1}}}
    trial = stage.campaign(subjectModel=MODEL, sandbox=sandbox, budget={"gpuHours": 10})
    trial.submit(50)
    for _ in range(4):
        lease = trial.lease()
        trial.fail_call("passing", lease=lease)
        trial.report(lease, outcome="timeout", seconds=lease.wall_seconds + 1)
        assert trial.lease() is None
        stage.wait(301)
    trial.referee()
    assert [result.outcome for result in trial.contributions[1:]] == ["scored"]


def test_status_shows_what_each_model_cost_and_gained(tmp_path):
    trial = Stage(tmp_path, TWO).campaign(lab={"models": [MODEL, "scripted/large"]})
    results = []
    for model, level in ((MODEL, 40), ("scripted/large", 5), (MODEL, 6)):
        trial.settle(trial.reserve(model=model)[0], 1000, 0)
        results.append(trial.experiment(level, parent=results[1].commit if len(results) == 2 else None))
    large, small = trial.progress.models
    assert (large.usd, large.experiments, large.improvements, large.gain) == (Decimal("0.01"), 1, 0, 0)
    assert (small.usd, small.experiments, small.improvements) == (Decimal("0.002"), 2, 1)
    assert small.gain == results[0].gain > 0
    assert [result.model for result in results] == [MODEL, "scripted/large", MODEL]


@pytest.mark.slow
def test_briefs_turn_to_the_model_that_gains(tmp_path):
    trial = Stage(tmp_path, TWO).campaign(agents=1, lab={"models": [MODEL, "scripted/large"]})
    chosen, level = [], 12
    for turn in range(50):
        brief = trial.brief()
        chosen.append(brief.model)
        # Both cost the same here, and only the large one's edits help.
        is_large = brief.model == "scripted/large"
        trial.settle(trial.reserve(model=brief.model)[0], 100 if is_large else 1000, 0)
        level += 2 * is_large
        trial.experiment(level if is_large else Random(turn).random(), parent=brief.base.commit)
    assert set(chosen) == {MODEL, "scripted/large"}
    assert chosen[-30:].count("scripted/large") >= 26


def test_a_brief_has_the_budget_left_and_development_items_that_the_base_failed(stage):
    trial = stage.campaign(budget={"usd": 1, "experiments": 5})
    trial.settle(trial.reserve()[0], 1000, 0)
    trial.experiment(60)
    brief, rows = trial.brief(), [item.row for item in trial.bundle().items]
    assert (brief.left.usd, brief.left.experiments) == (Decimal("0.999"), 4)
    failed = {str(row).replace("'", '"') for row in rows if row["difficulty"] >= 60}
    assert len(brief.worst_items) == 3
    assert all(item.row in failed and item.score == 0 for item in brief.worst_items)
    trial.experiment(100)
    assert trial.brief().worst_items == []


def test_a_task_can_keep_its_items_out_of_prompts(stage):
    settings = dial.FILES["task.yaml"].replace("items.jsonl}", "items.jsonl, shown: 0}")
    assert stage.campaign(files=dial.FILES | {"task.yaml": settings}).brief().worst_items == []

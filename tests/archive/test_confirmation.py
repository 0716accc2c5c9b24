import math

import pytest

from collegium.api.base import Reason
from collegium.client import Refused
from tests.support import dial
from tests.support.stage import Trial

ALL_FAILED = Reason(reason="AgentsFailed", message="Every agent failed.")


def with_items(items):
    return dial.FILES | {"task.yaml": f"description: Solve.\nmetric: accuracy\nitems: {items}\n"}


def test_a_real_gain_is_confirmed_on_items_that_no_search_referee_saw(stage):
    trial = stage.campaign()
    best = trial.experiment(60)
    finding = trial.conclude()
    development, sealed = (
        {item.id for item in trial.bundle(pool).items} for pool in ("search", "confirmation")
    )
    assert len(development) + len(sealed) == len(development | sealed) == 200
    assert (finding.verdict, finding.commit, finding.sealed_uses) == ("Confirmed", best.commit, 1)
    assert trial.progress.phase == "Completed"


def test_matching_the_baseline_makes_no_finalist(stage):
    trial = stage.campaign()
    trial.experiment(11.5)
    trial.experiment(3)
    assert trial.conclude().verdict == "NoCandidate"


def test_when_lower_is_better_the_lowest_is_the_best(stage):
    trial = stage.campaign(
        files=dial.FILES | {"task.yaml": dial.FILES["task.yaml"] + "direction: minimize\n"}
    )
    lowest = [trial.experiment(level) for level in (60, 0, 8)][1]
    assert trial.progress.best.commit == trial.brief().base.commit == trial.conclude().commit == lowest.commit


def test_a_finalist_that_fails_on_sealed_items_is_not_confirmed_and_its_words_stay_sealed(stage):
    trial = stage.campaign()
    trial.experiment(60)
    trial.end_search()
    trial.fail_finalists(outcome="crashed", detail="SEALED-CANARY", output="SEALED-CANARY")
    finding = trial.conclude()
    assert finding.verdict == "NotConfirmed"
    report = stage.operator.paper_file(trial.progress.report, "paper.md").decode()
    assert "CANARY" not in report + finding.message + str(trial.contributions)


def test_a_crash_during_confirmation_repeats_no_finished_run_and_picks_no_new_finalist(stage):
    trial = stage.campaign(confirmation={"finalists": 2})
    for level in (30, 60, 40):
        trial.experiment(level)
    trial.end_search()
    done, lost = trial.lease("confirmation"), trial.lease("confirmation")
    trial.report(done)
    with stage.down():
        pass
    with pytest.raises(Refused):
        trial.submit(90)
    stage.wait(0)
    stage.wait(16)
    again = [trial.lease("confirmation") for _ in range(3)]
    assert again[0].run == lost.run
    assert again[2] is None
    ran = {lease.solution["solution.py"] for lease in (done, *again[:2])}
    assert ran == {dial.SOLUTION, dial.solution(60), dial.solution(40)}
    for lease in again[:2]:
        trial.report(lease)
    finding = trial.conclude()
    assert (finding.verdict, finding.sealed_uses) == ("Confirmed", 1)


def test_the_finding_counts_the_uses_of_its_sealed_items_within_a_library(stage):
    uses = []
    for library in ("a", "a", "b"):
        trial = stage.campaign(library=library)
        trial.experiment(60)
        uses.append(trial.conclude().sealed_uses)
    assert uses == [1, 2, 1]


def test_an_item_once_used_for_development_is_never_sealed_in_that_library(stage):
    findings = []
    for files in (with_items("{file: items.jsonl, sealed: 0}"), dial.FILES):
        trial = stage.campaign(files=files)
        trial.experiment(60)
        findings.append(trial.conclude())
    assert [finding.verdict for finding in findings] == ["Inconclusive"] * 2
    assert "No item is sealed" in findings[0].message
    assert "used every sealed item for development" in findings[1].message


def test_sealed_seeds_are_fresh(stage):
    trial = Trial(stage, files=with_items("{seeds: 8}"))
    trial.referee(outcome="scored", score=0, values=[0] * 8)
    trial.put("Running")
    trial.experiment(60, report={"outcome": "scored", "score": 1, "values": [1] * 8})
    trial.end_search()
    used, fresh = (
        {item.row["seed"] for item in trial.bundle(pool).items} for pool in ("search", "confirmation")
    )
    assert len(fresh - used) == 8


def test_confirmation_that_runs_far_past_the_duration_is_inconclusive(stage):
    trial = stage.campaign()
    trial.experiment(60)
    trial.end_search()
    stage.wait(601)
    assert trial.conclude().verdict == "Inconclusive"


def test_a_failing_baseline_fails_the_campaign_before_any_agent_spends(stage):
    trial = Trial(stage)
    trial.referee(outcome="crashed", detail="No module named 'tensorflow'")
    assert "No module named 'tensorflow'" in trial.progress.failure.message
    with pytest.raises(Refused, match="is Failed"):
        trial.reserve()


def test_when_every_agent_fails_the_campaign_fails_only_if_nothing_was_scored(stage):
    barren, fruitful = stage.campaign(), stage.campaign()
    fruitful.experiment(60)
    assert barren.put("Running", ALL_FAILED).failure == ALL_FAILED
    assert fruitful.put("Running", ALL_FAILED).failure is None
    assert fruitful.conclude().verdict == "Confirmed"


def test_a_finished_campaign_stays_finished(stage):
    trial = stage.campaign(budget={"experiments": 1})
    trial.experiment(60)
    trial.conclude()
    assert trial.put("Running", budget={"experiments": 9}).phase == "Completed"
    assert trial.brief().action == "Stop"


def test_a_score_that_is_better_only_by_rounding_is_no_finalist_and_uses_no_sealed_item(stage):
    trial = stage.campaign()
    score = math.nextafter(trial.progress.baseline.score, 1)
    trial.experiment(
        60, report={"outcome": "scored", "score": score, "values": [score] * len(trial.bundle().items)}
    )
    finding = trial.conclude()
    assert (finding.verdict, finding.sealed_uses) == ("NoCandidate", None)

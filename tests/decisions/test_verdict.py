import pytest

from benchmarks.findings_simulated import ALPHA, KINDS, simulate
from collegium.api.runs import Report
from collegium.api.task import TaskRules
from collegium.decisions.verdict import Measured, detectable, judge, repeats_needed

GROUPS = [str(number) for number in range(100)]


def rules(**changes):
    settings = {"description": "", "metric": "accuracy", "evidence": "items", "editable": ["a"], "entry": "a"}
    return TaskRules(**settings | changes)


def right(count):
    values = [float(number < count) for number in range(100)]
    return Measured(f"right-{count}", [Report(epoch=1, outcome="scored", score=count / 100, values=values)])


def failed(outcome):
    return Measured(outcome, [Report(epoch=1, outcome=outcome, detail="the sealed label is 7")])


def runs(*scores):
    return Measured("runs", [Report(epoch=1, outcome="scored", score=score) for score in scores])


def resampled(score, resamples):
    return Measured("auc", [Report(epoch=1, outcome="scored", score=score, resamples=resamples)])


def test_a_gain_on_sealed_items_is_confirmed_with_its_figures():
    finding = judge(rules(), GROUPS, right(60), [right(70)], 0.05)
    assert (finding.verdict, finding.method, finding.commit) == ("Confirmed", "McNemar", "right-70")
    assert (finding.score, finding.baseline) == (0.7, 0.6)
    assert finding.p_value == pytest.approx(2 / 2**10)
    assert 0 < finding.interval.low < 0.1 < finding.interval.high


def test_a_sure_loss_is_not_a_finding():
    finding = judge(rules(), GROUPS, right(60), [right(30)], 0.05)
    assert finding.verdict == "NotConfirmed"
    assert finding.interval.high < 0


def test_lower_is_a_gain_when_minimizing():
    finding = judge(rules(direction="minimize"), GROUPS, right(60), [right(70), right(30)], 0.05)
    assert (finding.verdict, finding.method, finding.commit) == ("Confirmed", "McNemar", "right-30")
    assert finding.interval.low > 0


def test_minimizing_holds_for_reruns_and_aggregates_too():
    lower = rules(direction="minimize", evidence="repeats")
    assert judge(lower, [], runs(6, 7, 8, 9, 10), [runs(1, 2, 3, 4, 5)], 0.05).verdict == "Reproduced"
    old, new = resampled(5, [4.9, 5.1] * 500), resampled(4, [4.1, 3.9] * 500)
    finding = judge(rules(direction="minimize"), GROUPS, old, [new], 0.05)
    assert (finding.verdict, finding.method) == ("Confirmed", "PairedBootstrap")
    assert judge(rules(), GROUPS, old, [new], 0.05).verdict == "NotConfirmed"


def test_the_winner_is_chosen_by_development_rank_not_by_its_sealed_score():
    assert judge(rules(), GROUPS, right(60), [right(61), right(75), right(95)], 0.05).commit == "right-75"


@pytest.mark.parametrize("outcome", ["crashed", "timeout", "invalid"])
def test_a_finalist_that_fails_is_not_confirmed_and_still_counts_as_a_try(outcome):
    assert judge(rules(), GROUPS, right(60), [right(66)], 0.05).verdict == "Confirmed"
    assert judge(rules(), GROUPS, right(60), [failed(outcome), right(66)], 0.05).verdict == "NotConfirmed"
    alone = judge(rules(), GROUPS, right(60), [failed(outcome)], 0.05)
    assert (alone.verdict, alone.score) == ("NotConfirmed", None)
    assert "label" not in alone.model_dump_json()


def test_one_failed_rerun_is_enough_to_lose():
    flaky = Measured("flaky", [*runs(9, 9, 9, 9, 9).reports, *failed("crashed").reports])
    assert (
        judge(rules(evidence="repeats"), [], runs(1, 1, 1, 1, 1, 1), [flaky], 0.05).verdict == "NotConfirmed"
    )


@pytest.mark.parametrize(
    ("groups", "baseline", "finalists"),
    [
        ([], right(60), [right(90)]),
        (GROUPS, failed("crashed"), [right(90)]),
        (GROUPS, right(60), [right(90), failed("error")]),
        (GROUPS, right(60), [Measured("never run", [])]),
        (GROUPS[:50], right(60), [right(90)]),
        (GROUPS, resampled(0.5, [0.4, 0.6, None] * 100), [resampled(0.9, [0.8, 1.0, None] * 100)]),
    ],
)
def test_missing_or_broken_evidence_is_inconclusive(groups, baseline, finalists):
    assert judge(rules(), groups, baseline, finalists, 0.05).verdict == "Inconclusive"


def test_no_finalist_is_no_candidate():
    assert judge(rules(), [], right(60), [], 0.05).verdict == "NoCandidate"


@pytest.mark.parametrize("changes", [{"evidence": "seeds"}, {"shape": "command"}, {"shape": "openevolve"}])
def test_seeds_and_self_reported_scores_are_only_reproduced(changes):
    assert judge(rules(**changes), GROUPS, right(60), [right(90)], 0.05).verdict == "Reproduced"


def test_a_steady_gain_is_reproduced_but_a_rounding_error_is_not():
    steady = rules(evidence="repeats")
    assert judge(steady, [], runs(*[0.3] * 5), [runs(*[0.300001] * 5)] * 3, 0.05).verdict == "Reproduced"
    assert judge(steady, [], runs(*[0.3] * 5), [runs(*[0.1 + 0.2] * 5)], 0.05).verdict == "NotConfirmed"


def test_a_score_near_the_largest_float_does_not_break_the_judge():
    finding = judge(rules(evidence="repeats"), [], runs(1, 2, 3, 4, 5), [runs(*[1.7e308] * 5)], 0.05)
    assert finding.verdict == "NotConfirmed"


@pytest.mark.parametrize(("finalists", "alpha", "needed"), [(3, 0.05, 5), (7, 0.05, 6), (3, 0.001, 8)])
def test_there_are_just_enough_repeats_for_a_clean_sweep_to_pass(finalists, alpha, needed):
    def sweep(count):
        others = [runs(*[0] * count)] * (finalists - 1)
        return judge(rules(evidence="repeats"), [], runs(*[0] * count), [runs(*[1] * count), *others], alpha)

    assert repeats_needed(5, finalists, alpha) == needed
    assert (sweep(needed - 1).verdict, sweep(needed).verdict) == ("NotConfirmed", "Reproduced")


def test_the_forecast_follows_the_number_of_sealed_items():
    report = right(70).reports[0]
    # (z for 0.05 / 3, two-sided, plus z for 80%) * sqrt(0.7 * 0.3 / 500)
    assert detectable(rules(), report, 500, 3, 0.05) == pytest.approx(0.0663, rel=0.02)
    assert detectable(rules(), report, 0, 3, 0.05) is None
    assert detectable(rules(evidence="repeats"), runs(1).reports[0], 0, 3, 0.05) is None


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.slow
def test_false_findings_stay_within_alpha_and_a_large_gain_is_found(kind):
    null, planted = simulate(kind, 300), simulate(kind, 30, gain=3.0)
    assert null["Confirmed"] + null["Reproduced"] <= ALPHA * 300
    assert planted["Confirmed"] + planted["Reproduced"] > 15

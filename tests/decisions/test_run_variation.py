import numpy as np
import pytest
from scipy import stats

from benchmarks.findings_simulated import ALPHA
from benchmarks.findings_varying import KINDS, simulate
from collegium.api.runs import Report
from collegium.decisions.repeating import more_runs
from collegium.decisions.verdict import Measured, compare, judge
from tests.decisions.test_verdict import GROUPS, failed, right, rules, runs


def measured(table, commit="new", **facts):
    reports = [
        Report(epoch=1, outcome="scored", score=np.mean(row), values=list(row), **facts) for row in table
    ]
    return Measured(commit, reports)


def several(commit, *counts):
    return Measured(commit, [report for count in counts for report in right(count).reports])


def noisy(rng, by_run):
    return rng.normal(size=100) + by_run * rng.normal(size=(5, 1)) + rng.normal(size=(5, 100))


def mean_squares(table):
    """Of runs and of the residual, from a two-way analysis of variance by least squares."""
    count, items = table.shape
    by_item = np.tile(np.eye(items), (count, 1))
    by_run = np.repeat(np.eye(count), items, axis=0)

    def unexplained(design):
        fitted = design @ np.linalg.lstsq(design, table.ravel())[0]
        return np.square(table.ravel() - fitted).sum()

    residual = unexplained(np.hstack([by_item, by_run]))
    return (unexplained(by_item) - residual) / (count - 1), residual / ((count - 1) * (items - 1))


@pytest.mark.parametrize("seed", range(3))
def test_it_agrees_with_the_quasi_f_ratio_of_an_analysis_of_variance(seed):
    rng = np.random.default_rng(seed)
    old, new = noisy(rng, 1), noisy(rng, 0.7) + 1.5
    terms = [(np.var(new.mean(0) - old.mean(0), ddof=1) / 100, 99)]
    for table in (old, new):
        of_runs, residual = mean_squares(table)
        terms += [(of_runs / 500, 4), (-residual / 500, 4 * 99)]
    variance = sum(term for term, _ in terms)
    freedom = variance**2 / sum(term**2 / own for term, own in terms)
    gain = new.mean() - old.mean()

    found = compare(rules(), GROUPS, measured(old), measured(new), 0.05)
    assert found.method == "ItemsAndRuns"
    assert found.p_value == pytest.approx(stats.f.sf(gain**2 / variance, 1, freedom))
    assert (found.low, found.high) == pytest.approx(stats.t.interval(0.95, freedom, gain, variance**0.5))


def test_where_runs_are_alike_it_is_the_paired_t_test():
    old, new = np.random.default_rng(0).normal(size=(2, 100))
    found = compare(rules(), GROUPS, measured([old] * 5), measured([new] * 5), 0.05)
    assert found.p_value == pytest.approx(stats.ttest_rel(new, old).pvalue)


def test_where_a_run_moves_every_item_alike_it_is_welchs_test():
    rng = np.random.default_rng(0)
    items, old, new = rng.normal(size=100), rng.normal(size=(5, 1)), 3 * rng.normal(size=(5, 1)) + 2
    found = compare(rules(), GROUPS, measured(items + old), measured(items + new), 0.05)
    assert found.p_value == pytest.approx(stats.ttest_ind(new[:, 0], old[:, 0], equal_var=False).pvalue)


def test_on_resamples_of_a_mean_it_agrees_with_the_test_on_items():
    rng = np.random.default_rng(0)
    old, new, drawn = noisy(rng, 0.2), noisy(rng, 0.2) + 0.5, rng.integers(100, size=(4000, 100))

    def aggregated(table):
        scores = [(row.mean(), row[drawn].mean(1).tolist()) for row in table]
        return Measured("", [Report(epoch=1, outcome="scored", score=s, resamples=r) for s, r in scores])

    by_items = compare(rules(direction="minimize"), GROUPS, measured(old), measured(new), 0.05)
    by_resamples = compare(rules(direction="minimize"), GROUPS, aggregated(old), aggregated(new), 0.05)
    assert by_resamples.gain == pytest.approx(old.mean() - new.mean())
    assert by_resamples.detectable == pytest.approx(by_items.detectable, rel=0.04)


def test_a_gain_on_a_few_items_is_no_surer_for_being_repeated():
    found = compare(rules(), GROUPS, several("old", 60, 60, 60), several("new", 65, 65, 64), 0.05)
    assert found.p_value == 2 / 2**5


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_false_findings_stay_near_alpha_and_a_planted_gain_is_found(kind):
    # Two standard errors of 300 findings are allowed for. The benchmark has 4,000.
    assert simulate(kind, 300).confirmed <= ALPHA + 0.025
    assert simulate(kind, 40, planted=True).confirmed >= 0.4


def next_runs(baseline, *finalists, calls_a_model=False, most=100):
    finding = judge(rules(), GROUPS, baseline, list(finalists), 0.05, calls_a_model=calls_a_model)

    def affords(more):
        return sum(more.values()) <= most

    return finding, more_runs(rules(), finding, baseline, list(finalists), 5, calls_a_model, affords)


def test_steady_runs_are_repeated_once_and_keep_the_exact_test():
    others = [several("b", 80), several("c", 70)]
    assert next_runs(several("old", 60), several("a", 61), *others)[1] == {"old": 1, "b": 1}
    finding, more = next_runs(several("old", 60, 60), several("a", 61), several("b", 80, 80), others[1])
    assert (finding.verdict, finding.method, finding.variation, more) == (
        "Confirmed",
        "McNemar",
        "Steady",
        {},
    )
    assert finding.caveats == []


@pytest.mark.parametrize(("old", "new"), [((60, 61), (80, 80)), ((60, 60), (80, 79))])
def test_if_either_side_varies_all_are_repeated_as_far_as_the_budget_goes(old, new):
    solutions = several("old", *old), several("a", *new), several("b", 70), failed("crashed")
    assert next_runs(*solutions)[1] == {"old": 3, "a": 3, "b": 4}
    assert next_runs(*solutions, most=9)[1] == {"old": 3, "a": 3}
    finding, more = next_runs(*solutions, most=5)
    assert (finding.verdict, finding.variation, more) == ("Confirmed", "Uncounted", {})
    assert "luck in one run" in finding.caveats[0]


def test_a_lucky_first_run_is_no_finding_once_it_is_repeated():
    finding, more = next_runs(several("old", 50, 70, 62, 75, 55), several("a", 80, 58, 66, 52, 71))
    assert (finding.verdict, finding.variation, finding.runs, more) == ("NotConfirmed", "Counted", 5, {})
    assert (finding.score, finding.baseline) == pytest.approx((0.654, 0.624))


def test_a_finalist_that_was_not_repeated_cannot_win_on_its_one_run():
    finding, _ = next_runs(several("old", 50, 70, 62, 75, 55), several("a", 80, 58, 66), several("b", 99))
    assert (finding.verdict, finding.commit) == ("NotConfirmed", "a")


def test_a_finalist_that_fails_when_repeated_gives_way_to_the_next():
    flaky = Measured("a", [*right(90).reports, *failed("crashed").reports])
    finding, more = next_runs(several("old", 60, 60), flaky, several("b", 80))
    assert (finding.commit, more) == ("b", {"b": 1})


def test_a_repeat_that_the_platform_lost_leaves_the_first_runs_standing():
    lost = Measured("a", [*right(90).reports, *failed("error").reports])
    finding, more = next_runs(several("old", 60, 60), lost)
    assert (finding.verdict, finding.variation, more) == ("Confirmed", "Unknown", {})
    assert "not known whether runs vary" in finding.caveats[0]


def test_paid_runs_are_repeated_only_for_a_gain_and_no_further_if_only_items_vary():
    assert next_runs(several("old", 60), several("a", 62), calls_a_model=True)[1] == {}
    finding, more = next_runs(several("old", 60, 62), several("a", 85, 83), calls_a_model=True)
    assert (finding.verdict, finding.variation, finding.caveats, more) == ("Confirmed", "ByItem", [], {})
    shifted = next_runs(several("old", 60, 70), several("a", 85, 83), several("b", 80), calls_a_model=True)
    assert shifted[1] == {"old": 3, "a": 3}


def test_an_evaluators_slack_is_too_small_to_count_and_the_figures_differ():
    finding = judge(rules(evidence="repeats"), [], runs(*[2.635983] * 5), [runs(*[2.635983026] * 5)], 0.05)
    assert finding.verdict == "NotConfirmed"
    assert "2.63598303 against the baseline's 2.63598300" in finding.message
    assert "minimumGain" in finding.message


@pytest.mark.parametrize("direction", ["maximize", "minimize"])
@pytest.mark.parametrize(
    ("least", "verdict"), [(0, "Confirmed"), (0.19, "Confirmed"), (0.21, "NotConfirmed")]
)
def test_a_gain_must_pass_the_minimum(direction, least, verdict):
    better = 80 if direction == "maximize" else 40
    finding = judge(
        rules(direction=direction),
        GROUPS,
        several("old", 60, 60),
        [several("a", better, better)],
        0.05,
        least,
    )
    assert finding.verdict == verdict
    assert any("below minimumGain" in caveat for caveat in finding.caveats) == (least == 0.19)


def test_a_gain_that_holds_with_an_interval_below_zero_says_so():
    finding = judge(rules(evidence="repeats"), [], runs(1, 2, 3, 4, 5), [runs(6, 7, 8, 9, 90)], 0.05)
    assert finding.verdict == "Reproduced" and finding.interval.low < 0
    assert any("reaches below zero" in caveat for caveat in finding.caveats)


def test_a_later_finalist_wins_if_the_first_ones_gain_is_too_small():
    assert judge(rules(), GROUPS, right(60), [right(75), right(90)], 0.05, 0.2).commit == "right-90"


@pytest.mark.parametrize(
    ("reseed", "reseeded", "scores", "rules_out_luck"),
    [
        (True, ["NumPy"], (7, 8, 9, 10, 11), True),
        (True, [], (7, 8, 9, 10, 11), False),
        (True, ["random"], (9, 9, 9, 9, 9), False),
        (False, [], (7, 8, 9, 10, 11), False),
    ],
)
def test_luck_is_ruled_out_only_where_changing_the_codes_seeds_changed_its_score(
    reseed, reseeded, scores, rules_out_luck
):
    new = Measured("new", [Report(epoch=1, outcome="scored", score=s, reseeded=reseeded) for s in scores])
    command = rules(evidence="repeats", shape="command", reseed=reseed)
    finding = judge(command, [], runs(1, 2, 3, 4, 5), [new], 0.05)
    assert finding.verdict == "Reproduced"
    assert ("among those is ruled out" in finding.message) == rules_out_luck
    assert any("lucky seed is not" in one for one in finding.caveats) == (reseed and not rules_out_luck)
    assert ("no other was tried" in finding.message) == (not reseed)

"""Each test against a computation that shares no code with it."""

import math
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from collegium.decisions import statistics


@pytest.mark.parametrize(("wins", "losses"), [(0, 0), (5, 0), (10, 2), (3, 9), (7, 7), (140, 100)])
def test_mcnemar_is_the_exact_count_of_coin_tosses(wins, losses):
    tosses = wins + losses
    extreme = sum(
        math.comb(tosses, k) for k in range(tosses + 1) if abs(2 * k - tosses) >= abs(wins - losses)
    )
    new = [1.0] * wins + [0.0] * losses + [1.0, 0.0] * 25
    old = [0.0] * wins + [1.0] * losses + [1.0, 0.0] * 25
    result = statistics.paired(new, old, list(map(str, range(len(new)))), 0.05)
    assert result.method == "McNemar"
    assert result.p_value == pytest.approx(extreme / 2**tosses)
    assert result.gain == pytest.approx(np.mean(new) - np.mean(old))


@pytest.mark.parametrize(("count", "win", "loss"), [(30, 0.2, 0.02), (200, 0.1, 0.1), (500, 0.5, 0.01)])
def test_mcnemars_interval_covers_the_true_gain(count, win, loss):
    draws = np.random.default_rng(0).multinomial(count, [win, loss, 1 - win - loss], 4000)
    results = [statistics.mcnemar(int(wins), int(losses), count, 0.05) for wins, losses, _ in draws]
    assert 0.935 < np.mean([each.low <= win - loss <= each.high for each in results]) < 0.985


def test_the_paired_t_test_agrees_with_scipys():
    rng = np.random.default_rng(1)
    old = rng.normal(size=12)
    new = old + rng.normal(0.4, size=12)
    result = statistics.paired(new.tolist(), old.tolist(), list("abcdefghijkl"), 0.02)
    expected = stats.ttest_rel(new, old)
    assert result.method == "PairedT"
    assert result.p_value == pytest.approx(expected.pvalue)
    assert (result.low, result.high) == pytest.approx(expected.confidence_interval(0.98))


def test_copies_of_an_item_add_no_certainty():
    new, old = [0.9, 0.4, 0.75, 0.2], [0.5, 0.45, 0.3, 0.1]
    once = statistics.paired(new, old, list("abcd"), 0.05)
    often = statistics.paired(new * 50, old * 50, list("abcd") * 50, 0.05)
    assert (often.p_value, often.low) == pytest.approx((once.p_value, once.low))


def test_with_unequal_groups_the_gain_is_still_the_scores():
    assert statistics.paired([1, 1, 1, 0], [0, 0, 0, 1], list("aaab"), 0.05).gain == pytest.approx(0.5)


def test_three_equal_steps_up_are_no_surer_than_three_heads():
    assert statistics.paired_t([2.0, 2.0, 2.0], 0.05).p_value == 0.25


def test_the_bootstrap_of_a_mean_agrees_with_the_t_test():
    rng = np.random.default_rng(2)
    gains = rng.normal(0.3, size=40)
    result = statistics.paired_bootstrap(
        gains.mean(), rng.choice(gains, (20_000, 40)).mean(1).tolist(), 40, 0.05
    )
    expected = stats.ttest_1samp(gains, 0)
    assert result.p_value == pytest.approx(expected.pvalue, rel=0.1)
    assert (result.low, result.high) == pytest.approx(expected.confidence_interval(), abs=0.005)


def test_the_bootstrap_of_auc_agrees_with_delongs_test():
    rng = np.random.default_rng(3)
    shared = rng.normal(size=(2, 150))
    models = [shared + rng.normal(size=(2, 150)) + np.array([[skill], [0]]) for skill in (1.3, 1.0)]
    new, old = ((positive[:, None] > negative).astype(float) for positive, negative in models)
    pairs = new - old
    error = math.sqrt(pairs.mean(1).var(ddof=1) / 150 + pairs.mean(0).var(ddof=1) / 150)
    counts = rng.multinomial(300, [1 / 300] * 300, 4000)
    gains = [row[:150] @ pairs @ row[150:] / row[:150].sum() / row[150:].sum() for row in counts]
    result = statistics.paired_bootstrap(pairs.mean(), gains, 300, 0.05)
    assert result.high - result.gain == pytest.approx(1.96 * error, rel=0.04)


@pytest.mark.parametrize(
    ("new", "old"),
    [([9, 7, 8, 4, 6], [3, 5, 4, 1, 2]), ([2] * 5, [1] * 5), ([1, 2, 2, 1, 1], [2, 2, 2, 1, 2])],
)
def test_the_permutation_test_counts_every_arrangement(new, old):
    distances = [abs(2 * sum(half) - sum(new + old)) for half in combinations(new + old, 5)]
    expected = Fraction(sum(distance >= abs(sum(new) - sum(old)) for distance in distances), 252)
    scaled = [[1000 + score / 10 for score in scores] for scores in (new, old)]
    assert statistics.permutation(*scaled, 0.05).p_value == pytest.approx(float(expected))


def test_the_interval_of_reruns_is_welchs():
    new, old = [9.0, 7, 8, 4, 6], [3.0, 3.5, 4, 3, 2]
    result = statistics.permutation(new, old, 0.01)
    expected = stats.ttest_ind(new, old, equal_var=False).confidence_interval(0.99)
    assert (result.low, result.high) == pytest.approx(expected)


def test_holm_agrees_with_closed_testing():
    p_values = [0.04, 0.001, 0.03, 0.6, 0.012]
    subsets = [subset for size in range(1, 6) for subset in combinations(p_values, size)]
    expected = [max(min(1, len(each) * min(each)) for each in subsets if p in each) for p in p_values]
    assert statistics.holm(p_values) == pytest.approx(expected)


def test_the_detectable_gain_is_found_four_times_in_five():
    gain = statistics.smallest_gain(1 / math.sqrt(30), 0.05 / 3, 29)
    samples = np.random.default_rng(4).normal(gain, size=(5000, 30))
    assert np.mean(stats.ttest_1samp(samples, 0, axis=1).pvalue < 0.05 / 3) == pytest.approx(0.8, abs=0.02)

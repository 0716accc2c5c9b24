from collections import Counter
from random import Random

import pytest

from collegium.api.lab import ModelChoice
from collegium.decisions.model_choice import RECENT_CALLS, PastCall, choose

pytestmark = pytest.mark.slow


def shares(models, calls=400, seeds=10, weights=(1, 1)):
    """The first model's share of the later calls. Each model has a cost, and its chance of a gain by turn."""
    choices = [ModelChoice(name=f"p/{n}", weight=weight) for n, weight in enumerate(weights)]
    late = Counter()
    for seed in range(seeds):
        rng, past = Random(seed), []
        for turn in range(calls):
            name = choose(choices, past[-RECENT_CALLS:], rng)
            cost, chance = models[int(name[-1])]
            past.append(PastCall(name, cost, rng.expovariate(1) * (rng.random() < chance(turn))))
            late[name] += turn >= calls * 3 // 4
    return late["p/0"] / late.total()


def steady(chance):
    return lambda turn: chance


def test_of_two_that_gain_alike_the_cheaper_gets_most_calls():
    assert shares([(1, steady(0.2)), (5, steady(0.2))]) > 0.85


def test_a_dearer_model_gets_most_calls_if_it_gains_more_for_each_dollar():
    assert shares([(3, steady(0.4)), (1, steady(0.02))]) > 0.85


def test_weights_share_the_calls_between_equals():
    assert shares([(1, steady(0.3))] * 2, weights=(3, 1)) == pytest.approx(0.75, abs=0.1)


def test_calls_move_on_when_a_model_runs_out_of_ideas():
    assert shares([(1, lambda turn: 0.5 * (turn < 100)), (2, steady(0.2))], calls=600, seeds=5) < 0.2


def test_beside_a_free_model_gain_is_counted_by_the_call():
    assert shares([(0, steady(0.02)), (9, steady(0.4))]) < 0.15

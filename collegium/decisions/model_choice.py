"""Which of a lab's models gets the next piece of work.

It is Thompson sampling. Each model's gain for a dollar is drawn from what its recent calls make plausible, so
one that has had few calls still gets some, and its chance is its weight times the square of that draw.
"""

from collections.abc import Sequence
from random import Random
from statistics import median
from typing import NamedTuple

from collegium.api.lab import ModelChoice

RECENT_CALLS = 300
"""Older calls are forgotten: a model that finds the easy gains may not find the hard ones."""
MOST_CREDIT = 3
"""One improvement counts as this many typical ones at the most, so that an early leap does not rule."""


class PastCall(NamedTuple):
    model: str
    cost: int
    gain: float


def choose(choices: Sequence[ModelChoice], calls: Sequence[PastCall], rng: Random) -> str:
    own = {choice.name: [call for call in calls if call.model == choice.name] for choice in choices}
    if untried := [choice for choice in choices if not own[choice.name]]:
        return rng.choices(untried, [float(choice.weight) for choice in untried])[0].name
    costs = {name: sum(call.cost for call in made) for name, made in own.items()}
    if not all(costs.values()):
        # Beside a model that is free, or has no price, dollars tell nothing. Calls are counted instead.
        costs = {name: len(made) for name, made in own.items()}
    gains = [call.gain for call in calls if call.gain > 0]
    typical = median(gains) if gains else 1
    calls_for_a_gain = len(calls) / (len(gains) + 1)

    def draw(name: str) -> float:
        """Before its own calls say otherwise, a model is taken to improve as often as the others."""
        credit = sum(min(call.gain / typical, MOST_CREDIT) for call in own[name])
        prior_cost = calls_for_a_gain * costs[name] / len(own[name])
        return rng.gammavariate(1 + credit, 1) / (prior_cost + costs[name])

    chances = [float(choice.weight) * draw(choice.name) ** 2 for choice in choices]
    return rng.choices(choices, chances)[0].name

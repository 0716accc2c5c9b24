"""Agents build on a corpus of candidates that each showed something new, as a fuzzer does."""

from random import Random

from collegium.api.agents import Brief
from collegium.api.plan import Agent
from collegium.api.record import Node, Signal
from collegium.decisions import ranking
from collegium.decisions.strategies import variety
from collegium.decisions.strategies.protocol import HISTORY, Record, Strategy

FRONTIER = 100
LEADER = 1 / 3
"""The share of effort that the leader gets, whatever its energy."""
WORTH: dict[Signal, float] = {
    "best": 4,
    "newItems": 3,
    "pastError": 2,
    "surprise": 1,
    "newPattern": 1,
    "newError": 1,
}
_SHOWED: dict[Signal, str] = {
    "best": "was once the best",
    "newItems": "did better on some items than any run before",
    "pastError": "got past an error that stopped others",
    "surprise": "scored far from its prediction",
    "newPattern": "won and lost a new pattern of items",
    "newError": "failed in a new way",
}


class Fuzz(Strategy):
    needs_noise = True

    def brief(self, record: Record, agent: Agent, rng: Random) -> Brief:
        frontier = record.frontier(FRONTIER)
        corpus = [node for node in frontier if node.contribution.signals or node.contribution.number == 0]
        # Only words can mend an error. Perturbing a crashed program mostly crashes it again.
        corpus = [node for node in corpus if node.merit is not None or agent.spec.has_words]
        merits = [float("-inf") if node.merit is None else node.merit for node in corpus]
        energies = [
            energy(node, quality) for node, quality in zip(corpus, ranking.percentiles(merits), strict=True)
        ]
        base = (
            rng.choices(corpus, energies)[0].contribution
            if corpus and rng.random() > LEADER
            else record.leaders(1)[0]
        )
        reason = f"It {', and '.join(_SHOWED[signal] for signal in base.signals)}." if base.signals else ""
        brief = Brief(
            action="Experiment",
            reason=reason,
            base=base,
            history=record.recent(HISTORY),
            others=record.in_flight(),
        )
        return variety.varied(brief, frontier, record, rng)


def energy(node: Node, quality: float) -> float:
    """It rises with each follow-up that showed a signal, and falls with each that showed none."""
    worth = sum(WORTH[signal] for signal in node.contribution.signals) or 1
    return worth * (0.1 + quality**2) * (1 + node.fruitful) / (1 + node.follow_ups)

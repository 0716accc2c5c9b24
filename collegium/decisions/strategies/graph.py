"""Agents build on the best result until it stops giving, and then on the most promising of the rest.

A result's promise is its score, less a little for each experiment that has built on it. While edits succeed
the leader is always new, so this climbs as Greedy does. When they stop succeeding, the search moves on to
worse results: that crosses valleys, and leaves a leader that was only lucky. If it finds nothing there, the
leader is the most promising again. docs/search-benchmark.md shows how the constants were chosen.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from collegium.api.agents import Brief
from collegium.api.plan import Agent
from collegium.api.record import Node
from collegium.decisions import ranking
from collegium.decisions.strategies import hypotheses, variety
from collegium.decisions.strategies.protocol import HISTORY, Conclusion, Record, Strategy

FREE_TRIES = 3
"""So many experiments may build on a result before its promise falls."""
COST_OF_A_TRY = 0.3
"""How far it falls with each one after those, in typical gains."""
SETTLED = 10
"""A leader is verified once it has outlasted so many results. One that is soon beaten is not worth a run."""
TRUSTED = 50
"""After a verification that confirmed, so many contributions pass before the next."""


@dataclass(frozen=True)
class Graph(Strategy):
    free_tries: int = FREE_TRIES
    cost_of_a_try: float = COST_OF_A_TRY
    frontier = 20
    """It chooses among so many of the best runs and of the latest, so a brief never slows down."""

    def brief(self, record: Record, agent: Agent, rng: Random) -> Brief:
        scored = (node for node in record.frontier(self.frontier) if node.merit is not None)
        nodes = [node for node in scored if not node.is_refuted]
        leader, others = nodes[0], record.in_flight()
        if _is_due(record, leader, agent) and not any(other.verifies for other in others):
            return Brief(
                action="Verify", reason="It leads, and nobody has run it again.", base=leader.contribution
            )

        base, reason = self.choose(nodes, record, rng)
        hypothesis = None
        if base is not leader and agent.spec.has_words:
            untested = [node.contribution for node in record.open_hypotheses() if not node.follow_ups]
            hypothesis = rng.choice(untested) if untested else None
        brief = Brief(
            action="Experiment",
            reason=reason,
            base=base.contribution,
            parents=[hypothesis.commit] if hypothesis else [],
            direction=f"Test this hypothesis: {hypothesis.description}" if hypothesis else "",
            suggestions={slot: node.contribution.commit for slot, node in ranking.slots(nodes).items()},
            history=record.recent(HISTORY, ("result", "insight", "hypothesis", "verification", "wip")),
            others=others,
            wants_hypotheses=True,
        )
        return variety.varied(brief, nodes, record, rng)

    def choose(self, nodes: Sequence[Node], record: Record, rng: Random) -> tuple[Node, str]:
        """What to build on, and why. `nodes` have scores, and the best comes first."""
        gain = variety.typical_gain(record.recent(variety.LATELY, ("result",)))
        # Results with the very same score are mostly one method, so what was tried on one counts for all.
        tries: Counter[float | None] = Counter()
        for node in nodes:
            tries[node.merit] += node.follow_ups

        def promise(node: Node) -> tuple[float, int]:
            """Of equals, the first gets the free tries. The latest gets the rest, to cross the plateau."""
            paid, number = max(0, tries[node.merit] - self.free_tries), node.contribution.number
            return (node.merit or 0) - self.cost_of_a_try * gain * paid, number if paid else -number

        base = max(nodes, key=promise)
        if base is nodes[0]:
            return base, "It has the best score so far."
        return base, "Much has been tried on the better results. Take this one where they have not gone."

    def conclude(self, record: Record) -> list[Conclusion]:
        return hypotheses.conclusions(record)


def _is_due(record: Record, leader: Node, agent: Agent) -> bool:
    result = leader.contribution
    if (
        result.kind != "result"
        or result.author == agent.name
        or record.children(result.commit, "verification")
    ):
        return False
    latest = record.recent(SETTLED, ("result",))
    checks = record.recent(1, ("verification",))
    quiet_until = [check.number + (TRUSTED - SETTLED) * (check.judgement == "Confirmed") for check in checks]
    return latest[0].number > max([result.number, *quiet_until])

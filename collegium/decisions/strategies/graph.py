"""Agents build on the leader, a neglected branch or a new direction, as in Agora."""

from random import Random

from collegium.api.agents import Brief, Slot
from collegium.api.plan import Agent
from collegium.api.record import Node
from collegium.decisions import ranking
from collegium.decisions.strategies import hypotheses, variety
from collegium.decisions.strategies.protocol import HISTORY, Conclusion, Record, Strategy

FRONTIER = 50
"""The bound is worked out over so many of the best runs and of the latest, so a brief never slows down."""
EXPLOIT, LEAST_EXPLOIT, WEARINESS = 0.7, 0.2, 0.02
"""The chance of the exploit slot, which falls with each follow-up of the leader that did not replace it."""
NOVEL = 1 / 3
"""The share of exploration that goes to the novel slot."""
SETTLED = 10
"""A leader is verified once it has outlasted so many results. One that is soon beaten is not worth a run."""
_REASONS: dict[Slot, str] = {
    "exploit": "It has the best score so far.",
    "exploreKnown": "It is promising, and has been neglected. Take it where the leader has not gone.",
    "exploreNovel": "Little like it has been tried. Strike out from it in a new direction.",
}


class Graph(Strategy):
    def brief(self, record: Record, agent: Agent, rng: Random) -> Brief:
        nodes = [node for node in record.frontier(FRONTIER) if node.merit is not None and not node.is_refuted]
        slots = _slots(nodes)
        leader, others = slots["exploit"], record.in_flight()
        if _is_due(record, leader, agent) and not any(other.verifies for other in others):
            return Brief(
                action="Verify", reason="It leads, and nobody has run it again.", base=leader.contribution
            )

        slot: Slot = "exploit"
        if rng.random() > max(LEAST_EXPLOIT, EXPLOIT - WEARINESS * leader.follow_ups):
            slot = "exploreNovel" if rng.random() < NOVEL else "exploreKnown"
        untested = [node.contribution for node in record.open_hypotheses() if not node.follow_ups]
        hypothesis = rng.choice(untested) if untested and slot != "exploit" and agent.spec.has_words else None
        brief = Brief(
            action="Experiment",
            reason=_REASONS["exploit" if slots[slot] is leader else slot],
            base=slots[slot].contribution,
            parents=[hypothesis.commit] if hypothesis else [],
            direction=f"Test this hypothesis: {hypothesis.description}" if hypothesis else "",
            suggestions={name: node.contribution.commit for name, node in slots.items()},
            history=record.recent(HISTORY, ("result", "insight", "hypothesis", "verification", "wip")),
            others=others,
            wants_hypotheses=True,
        )
        return variety.varied(brief, nodes, record, rng)

    def conclude(self, record: Record) -> list[Conclusion]:
        return hypotheses.conclusions(record)


def _slots(nodes: list[Node]) -> dict[Slot, Node]:
    leader = nodes[0]
    ranked = [node for node in ranking.by_upper_bound(nodes) if node is not leader] or [leader]
    rest = ranked[1:] or ranked
    # Of equals, min keeps the first, which has the highest bound.
    novel = min(rest, key=lambda node: (node.follow_ups > 0, node.near_duplicates))
    return {"exploit": leader, "exploreKnown": ranked[0], "exploreNovel": novel}


def _is_due(record: Record, leader: Node, agent: Agent) -> bool:
    result = leader.contribution
    if (
        result.kind != "result"
        or result.author == agent.name
        or record.children(result.commit, "verification")
    ):
        return False
    latest = record.recent(SETTLED, ("result",))
    checked = max((check.number for check in record.recent(1, ("verification",))), default=0)
    return latest[0].number > max(result.number, checked)

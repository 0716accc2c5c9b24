"""Agents build on the leader, a neglected branch or a new direction, by chance, as in Agora."""

from collections.abc import Sequence
from random import Random

from collegium.api.agents import Slot
from collegium.api.record import Node
from collegium.decisions import ranking
from collegium.decisions.strategies.graph import Graph
from collegium.decisions.strategies.protocol import Record

EXPLOIT, LEAST_EXPLOIT, WEARINESS = 0.7, 0.2, 0.02
"""The chance of the exploit slot, which falls with each follow-up of the leader that did not replace it."""
NOVEL = 1 / 3
"""The share of exploration that goes to the novel slot."""
_REASONS: dict[Slot, str] = {
    "exploit": "It has the best score so far.",
    "exploreKnown": "It is promising, and has been neglected. Take it where the leader has not gone.",
    "exploreNovel": "Little like it has been tried. Strike out from it in a new direction.",
}


class Agora(Graph):
    needs_clusters = True
    frontier = 50

    def choose(self, nodes: Sequence[Node], record: Record, rng: Random) -> tuple[Node, str]:
        slots, leader = ranking.slots(nodes), nodes[0]
        slot: Slot = "exploit"
        if rng.random() > max(LEAST_EXPLOIT, EXPLOIT - WEARINESS * leader.follow_ups):
            slot = "exploreNovel" if rng.random() < NOVEL else "exploreKnown"
        return slots[slot], _REASONS["exploit" if slots[slot] is leader else slot]

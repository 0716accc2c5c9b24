"""Agora's evidence and its diversity-aware upper confidence bound. The unpublished C and D are ours."""

import math
from bisect import bisect_left
from collections.abc import Sequence

from collegium.api.agents import Slot
from collegium.api.record import Contribution, Node

USE = 5
VERIFICATION = {"Confirmed": 20, "Partly": 10, "Failed": -20}
EXPLORATION = 10.0
"""C, while the top scores are far apart. It grows to three times this as they bunch together."""
DIVERSITY = 0.2
"""D."""
TOP = 10
BUNCHED = 0.02
"""A score is bunched with the leader's within this share of the range of scores."""


def weight(child: Contribution) -> int:
    """What a child adds to the evidence of each parent that has another author."""
    if child.kind == "verification":
        return VERIFICATION.get(child.judgement or "", 0)
    return USE if child.kind in ("setup", "result", "insight", "hypothesis", "report") else 0


def percentiles(merits: Sequence[float]) -> list[float]:
    """The share of the others that each is strictly better than."""
    ordered = sorted(merits)
    return [bisect_left(ordered, merit) / max(1, len(merits) - 1) for merit in merits]


def exploration(merits: Sequence[float]) -> float:
    best, *followers = sorted(merits, reverse=True)[:TOP]
    bunched = sum(best - merit <= BUNCHED * (best - min(merits)) for merit in followers)
    return EXPLORATION * (1 + 2 * bunched / (TOP - 1))


def upper_bound(
    quality: float, follow_ups: int, all_follow_ups: int, near_duplicates: int, c: float
) -> float:
    neglect = math.sqrt(math.log(all_follow_ups + 1) / (follow_ups + 1))
    return 100 * quality + c * neglect + 100 * DIVERSITY / math.sqrt(1 + near_duplicates)


def by_upper_bound(nodes: Sequence[Node]) -> list[Node]:
    """The scored nodes, the highest bound first. Evidence, and then recency, break a tie."""
    scored = [node for node in nodes if node.merit is not None]
    merits = [node.merit for node in scored if node.merit is not None]
    if not scored:
        return []
    c, total = exploration(merits), sum(node.follow_ups for node in scored)
    bounds = {
        node.contribution.number: upper_bound(quality, node.follow_ups, total, node.near_duplicates, c)
        for node, quality in zip(scored, percentiles(merits), strict=True)
    }
    return sorted(
        scored, key=lambda n: (bounds[n.contribution.number], n.evidence, n.contribution.number), reverse=True
    )


def slots(nodes: Sequence[Node]) -> dict[Slot, Node]:
    """Agora's three suggestions. `nodes` have scores, and the best comes first."""
    leader = nodes[0]
    ranked = [node for node in by_upper_bound(nodes) if node is not leader] or [leader]
    rest = ranked[1:] or ranked
    # Of equals, min keeps the first, which has the highest bound.
    novel = min(rest, key=lambda node: (node.follow_ups > 0, node.near_duplicates))
    return {"exploit": leader, "exploreKnown": ranked[0], "exploreNovel": novel}

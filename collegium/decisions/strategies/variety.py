"""Keeps a search from narrowing: other programs to learn from or to combine, and a change of course."""

from collections.abc import Mapping, Sequence
from random import Random

from collegium.api.agents import Brief, Program
from collegium.api.record import Contribution, Node
from collegium.decisions.strategies.protocol import Record

INSPIRATIONS = 2
CANDIDATES = 6
"""Inspirations are drawn from so many of the best programs that differ from the base."""
COMBINE = 0.2
"""The chance that a brief with an inspiration asks for it to be combined with the base."""
PLATEAU = 8
"""So many results in a row with no new best."""
CHANGE_COURSE = 0.5
"""The share of briefs on a plateau that ask for it. The others go on refining."""


def varied(brief: Brief, frontier: Sequence[Node], record: Record, rng: Random) -> Brief:
    """`frontier` has the best first. The archive adds the inspirations' files."""
    if not record.reader.spec.has_words or brief.base is None:
        return brief
    different = _good_and_different(brief.base, frontier)
    shown = rng.sample(different, min(INSPIRATIONS, len(different)))
    changes: dict[str, object] = {"inspirations": [Program(contribution=one, files={}) for one in shown]}
    if brief.direction:
        return brief.model_copy(update=changes)
    if _is_on_a_plateau(record) and rng.random() < CHANGE_COURSE:
        changes["direction"] = (
            f"None of the last {PLATEAU} experiments set a new best. Change course: leave the tuning of "
            "what is there, and try another kind of method, even if it scores worse at first."
        )
    elif shown and rng.random() < COMBINE:
        changes["parents"] = [shown[0].commit]
        changes["direction"] = (
            f"Combine this solution with {shown[0].commit[:8]}: keep what is best in each, in one program."
        )
    return brief.model_copy(update=changes)


def _is_on_a_plateau(record: Record) -> bool:
    latest = record.recent(PLATEAU, ("result",))
    return len(latest) == PLATEAU and not any("best" in result.signals for result in latest)


def _good_and_different(base: Contribution, frontier: Sequence[Node]) -> list[Contribution]:
    """Better than the baseline, neither an ancestor nor a descendant of the base, and one of each cluster."""
    nodes = {node.contribution.commit: node for node in frontier}
    to_beat = next((node.merit for node in frontier if node.contribution.number == 0), None)
    ancestors = _ancestors(base, nodes)
    clusters = {nodes[base.commit].cluster} if base.commit in nodes else set()
    found: list[Contribution] = []
    for node in frontier:
        other = node.contribution
        if node.merit is None or to_beat is None or node.merit <= to_beat or len(found) == CANDIDATES:
            break
        is_related = other.commit in ancestors or base.commit in _ancestors(other, nodes)
        says_the_same = node.cluster is not None and node.cluster in clusters
        if not (is_related or says_the_same or node.is_refuted):
            found.append(other)
            clusters.add(node.cluster)
    return found


def _ancestors(start: Contribution, nodes: Mapping[str, Node]) -> set[str]:
    """With `start` itself, as far back as `nodes` reach."""
    found, waiting = {start.commit}, list(start.parents)
    while waiting:
        commit = waiting.pop()
        if commit not in found and commit in nodes:
            waiting += nodes[commit].contribution.parents
        found.add(commit)
    return found

"""Keeps a search from narrowing: other programs to learn from or to combine, and a change of course."""

from collections.abc import Mapping, Sequence
from random import Random
from statistics import median

from collegium.api.agents import Brief, Program
from collegium.api.record import Contribution, Node
from collegium.decisions.strategies.protocol import Record

INSPIRATIONS = 2
CANDIDATES = 6
"""Inspirations are drawn from so many of the best programs that differ from the base."""
COMBINE = 0.2
"""On a plateau, the chance that a brief that keeps its course asks to combine the base and an inspiration."""
PLATEAU = 8
"""So many results in a row with no new best."""
CHANGE_COURSE = 0.5
"""The share of briefs on a plateau that ask for it. The others go on refining."""
LATELY = 30
"""The typical gain is the median over so many of the latest results."""


def varied(brief: Brief, frontier: Sequence[Node], record: Record, rng: Random) -> Brief:
    """`frontier` has the best first. The archive adds the inspirations' files."""
    if not record.reader.spec.has_words or brief.base is None:
        return brief
    different = _good_and_different(brief.base, frontier)
    shown = rng.sample(different, min(INSPIRATIONS, len(different)))
    if brief.direction:
        return _showing(brief, shown)

    lately = record.recent(LATELY, ("result",))
    latest = lately[-PLATEAU:]
    overtaken = _overtaken(brief.base, latest, frontier, typical_gain(lately) / 2)
    # Many agents may ask before the combination has a score, and two are enough to make it.
    if overtaken and rng.random() * len(record.peers()) < 2:
        return _combining(brief, [overtaken])
    is_on_a_plateau = len(latest) == PLATEAU and not any("best" in result.signals for result in latest)
    if is_on_a_plateau and rng.random() < CHANGE_COURSE:
        direction = (
            f"None of the last {PLATEAU} experiments set a new best. Change course: leave the tuning of "
            "what is there, and try another kind of method, even if it scores worse at first."
        )
        return _showing(brief.model_copy(update={"direction": direction}), shown)
    if is_on_a_plateau and shown and rng.random() < COMBINE:
        return _combining(brief, shown)
    return _showing(brief, shown)


def typical_gain(lately: Sequence[Contribution]) -> float:
    """What an edit has lately gained when it succeeded. If none did, what one has lost."""
    changes = [result.gain for result in lately if result.gain]
    return abs(median([gain for gain in changes if gain > 0] or changes or [0.0]))


def _showing(brief: Brief, shown: Sequence[Contribution]) -> Brief:
    return brief.model_copy(update={"inspirations": [Program(contribution=one, files={}) for one in shown]})


def _combining(brief: Brief, shown: Sequence[Contribution]) -> Brief:
    """With the first of those shown."""
    other = shown[0].commit
    direction = f"Combine this solution with {other[:8]}: keep what is best in each, in one program."
    return _showing(brief.model_copy(update={"parents": [other], "direction": direction}), shown)


def _overtaken(
    base: Contribution, latest: Sequence[Contribution], frontier: Sequence[Node], least: float
) -> Contribution | None:
    """A clear gain that would be lost: it was made beside the base's line, and nobody has built on it."""
    nodes = {node.contribution.commit: node for node in frontier}
    line = _ancestors(base, nodes)
    for result in latest if base in latest else ():
        is_beside = result.commit not in line and result.parents[0] in line - {base.commit}
        is_unused = result.commit in nodes and not nodes[result.commit].follow_ups
        if is_beside and is_unused and (result.gain or 0) >= least > 0:
            return result
    return None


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

"""Merges results and notes into the short digest that briefs carry. It calls no model."""

from collections.abc import Callable, Iterable, Sequence

from collegium.api.agents import DigestEntry, RecordDigest
from collegium.api.record import Contribution, Node
from collegium.clipping import beginning

RESULTS, NOTES, SCRIPTS = 5, 8, 8
"""The most entries of each list. `worked` and `failed` are each of results."""
RESULT_CHARACTERS, NOTE_CHARACTERS = 200, 700


def digest(nodes: Sequence[Node], scripts: Sequence[Contribution]) -> RecordDigest:
    """`nodes` are results and insights, in any order."""
    latest_first = sorted(nodes, key=lambda node: -node.contribution.number)
    results = [node for node in latest_first if node.contribution.outcome not in (None, "error")]
    notes = [node for node in latest_first if not (node.contribution.outcome or node.contribution.script)]
    worked = sorted(filter(_worked, results), key=lambda node: -(node.contribution.gain or 0))
    return RecordDigest(
        worked=_merged(worked, _result)[:RESULTS],
        failed=_most_often_first(_merged(filter(_failed, results), _result))[:RESULTS],
        notes=_most_often_first(_merged(notes, _note))[:NOTES],
        scripts=[DigestEntry(commit=one.commit, text=f"{one.script}: {_result(one)}") for one in scripts],
    )


def _worked(node: Node) -> bool:
    """Climbing back from a bad parent is a gain too, and teaches nothing."""
    result = node.contribution
    return "best" in result.signals and (result.gain or 0) > 0 and not node.is_refuted


def _failed(node: Node) -> bool:
    result = node.contribution
    return result.score is None or bool(result.broken) or (result.gain is not None and result.gain <= 0)


def _merged(nodes: Iterable[Node], words: Callable[[Contribution], str]) -> list[DigestEntry]:
    """The first of those that say nearly the same stands for them all."""
    groups: dict[object, list[Contribution]] = {}
    for node in nodes:
        sense = node.contribution.description.casefold() if node.cluster is None else node.cluster
        groups.setdefault(sense, []).append(node.contribution)
    return [
        DigestEntry(commit=group[0].commit, text=words(group[0]), gain=group[0].gain, times=len(group))
        for group in groups.values()
    ]


def _most_often_first(entries: list[DigestEntry]) -> list[DigestEntry]:
    return sorted(entries, key=lambda entry: -entry.times)


def _result(result: Contribution) -> str:
    ending = f" ({result.outcome})" if result.outcome and result.score is None else ""
    ending += f" (it broke the constraint on {', '.join(result.broken)})" if result.broken else ""
    return _short(result.description, RESULT_CHARACTERS) + ending


def _note(note: Contribution) -> str:
    return _short(note.description, NOTE_CHARACTERS)


def _short(text: str, characters: int) -> str:
    kept = beginning(text, characters)
    return " ".join(kept.split()) + " …" * (kept != text)

"""What measured results say of hypotheses and directions, by AutoScientists' rules.

A keep is a result that beat the best so far. Any other is a discard, and one that scored without beating
what it built on is also a refutation. A round is one result for each agent concerned.
"""

from collections import defaultdict
from collections.abc import Sequence

from collegium.api.record import Contribution
from collegium.decisions.strategies.protocol import Conclusion, Record

ROUNDS = 3
REFUTATIONS = 3
DISCARDS = 3
STALE_DISCARDS, OF_LAST, FEW_DIRECTIONS = 8, 10, 3
WINDOW = 200


def is_keep(result: Contribution) -> bool:
    return "best" in result.signals


def trials(record: Record, hypothesis: str | None = None) -> list[Contribution]:
    return [
        result
        for result in record.recent(WINDOW, ("result",), hypothesis=hypothesis)
        if result.outcome != "error"
    ]


def since_last_keep(results: Sequence[Contribution]) -> Sequence[Contribution]:
    return results[max((place + 1 for place, result in enumerate(results) if is_keep(result)), default=0) :]


def is_falsified(results: Sequence[Contribution]) -> bool:
    barren, members = since_last_keep(results), len({result.author for result in results})
    refutations = sum(result.gain is not None and result.gain <= 0 for result in barren)
    return len(barren) >= ROUNDS * members and refutations >= REFUTATIONS


def is_stagnant(results: Sequence[Contribution], agents: int) -> bool:
    discards = [result for result in results[-OF_LAST:] if not is_keep(result)]
    narrow = (
        len(results) >= OF_LAST
        and len(discards) >= STALE_DISCARDS
        and len({tuple(r.tags[:1]) for r in discards}) <= FEW_DIRECTIONS
    )
    return narrow or len(since_last_keep(results)) >= ROUNDS * max(1, agents)


def dead_ends(results: Sequence[Contribution], noise: float) -> list[str]:
    """A direction whose discards all lay within the noise is reopened, once."""
    by_direction = defaultdict(list)
    for result in results:
        if result.tags:
            by_direction[result.tags[0]].append(result)
    dead = []
    for direction, tried in by_direction.items():
        unclear = noise > 0 and all(
            result.gain is not None and abs(result.gain) <= 2 * noise for result in tried
        )
        if len(tried) >= DISCARDS * (2 if unclear else 1) and not any(map(is_keep, tried)):
            dead.append(direction)
    return dead


def conclusions(record: Record) -> list[Conclusion]:
    drawn = []
    for node in record.open_hypotheses():
        commit = node.contribution.commit
        results = trials(record, commit)
        if is_falsified(results):
            text = f"Falsified: its last {len(since_last_keep(results))} experiments brought no new best."
            drawn.append(Conclusion(commit, "Falsified", text))
        elif node.standing is None and any(map(is_keep, results)):
            drawn.append(Conclusion(commit, "Supported", "Supported: an experiment under it set a new best."))
    return drawn

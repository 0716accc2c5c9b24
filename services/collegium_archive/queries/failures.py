"""A campaign's failed runs, grouped by cause."""

import re
from dataclasses import dataclass, field

from cachetools import LRUCache

from collegium.api.record import Contribution
from collegium_archive.stores.record.store import RecordStore

_EXCEPTION = re.compile(r"^\s*([\w.]*(?:Error|Exception|Exit|Interrupt)\b.*)$", re.MULTILINE)
_NUMBER = re.compile(r"\b(?:0x[0-9a-f]+|\d+(?:[.,]\d+)*)")


@dataclass
class FailureGroup:
    outcome: str
    cause: str
    """In the words of its first run."""
    numbers: list[int] = field(default_factory=list)
    """Its runs' places in the record, oldest first. The first one names the group in an address."""


def cause_of(run: Contribution) -> str:
    """Every traceback begins alike, and ends with what tells it from the others."""
    lines = _EXCEPTION.findall(run.detail)[-1:] or run.detail.strip().splitlines()
    return lines[0].strip()[:200] if lines else "No cause was given."


class FailureQuery:
    """The record only grows, so each run is read once, however often a page asks."""

    def __init__(self, record: RecordStore) -> None:
        self._record = record
        self._known: LRUCache[str, tuple[int, dict[tuple[str, str], FailureGroup]]] = LRUCache(64)

    def groups(self, uid: str) -> list[FailureGroup]:
        """The commonest first. Causes that differ only in their numbers are one."""
        last, groups = self._known.get(uid, (-1, {}))
        for run in self._record.view(uid).failed_after(last):
            last, outcome, cause = run.number, str(run.outcome), cause_of(run)
            group = groups.setdefault((outcome, _NUMBER.sub("#", cause)), FailureGroup(outcome, cause))
            group.numbers.append(run.number)
        self._known[uid] = (last, groups)
        return sorted(groups.values(), key=lambda group: -len(group.numbers))

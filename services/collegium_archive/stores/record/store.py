"""Adds a contribution to a campaign's record, and reads its files back."""

import json
from collections.abc import Mapping
from datetime import UTC, datetime
from functools import lru_cache
from textwrap import shorten
from typing import Any

from cachetools import LRUCache

from collegium.api.record import Contribution, Kind, Script
from collegium.decisions.lifecycle.state import CampaignState
from collegium.decisions.strategies.protocol import Scope
from collegium_archive.stores.database import Database
from collegium_archive.stores.record.index import ContributionIndex
from collegium_archive.stores.record.objects import Entries, GitObjectStore, blob, make_commit
from collegium_archive.stores.record.views import RecordView
from collegium_archive.stores.tasks import TaskStore
from collegium_archive.system import Clock

FACTS = ".collegium/"
"""The folder of a commit that holds what is not code."""
PINS_FILE = "pins.txt"
SCRIPT_FILE = "script"
"""The attachment that holds a note's script."""
EVERYTHING = Scope()


class RecordStore:
    def __init__(self, database: Database, objects: GitObjectStore, tasks: TaskStore, clock: Clock) -> None:
        self.database = database
        self._objects = objects
        self._tasks = tasks
        self.clock = clock
        self._index = ContributionIndex(database)
        self._public: LRUCache[str, Entries] = LRUCache(64)
        # What an id names never changes, so these are never stale.
        self._entries = lru_cache(maxsize=256)(objects.entries)
        self._content = lru_cache(maxsize=64)(objects.content)

    def view(self, uid: str, scope: Scope = EVERYTHING) -> RecordView:
        return RecordView(self.database, uid, scope)

    def count(self, uid: str) -> int:
        return self._objects.count_commits(uid)

    def add(
        self,
        campaign: CampaignState,
        kind: Kind,
        author: str,
        parents: list[str],
        description: str,
        solution: Mapping[str, str] | None = None,
        attachments: Mapping[str, bytes] | None = None,
        **measured: Any,
    ) -> Contribution:
        """Makes the commit. Without `solution`, it has its first parent's."""
        uid = campaign.uid
        built_on = map(self.view(uid).get, parents)
        facts = Contribution(
            hypothesis=next((parent.tests for parent in built_on if parent.tests), None),
            number=self.count(uid),
            kind=kind,
            author=author,
            parents=list(dict.fromkeys(parents)),
            description=description,
            created=datetime.fromtimestamp(self.clock(), UTC),
            **measured,
        )
        kept = self._public_entries(campaign)
        if solution is None:
            kept = kept | self._solution_entries(campaign, parents[0])
        written = {path: text.encode() for path, text in (solution or {}).items()}
        written |= {FACTS + name: content for name, content in (attachments or {}).items()}
        written[FACTS + "contribution.json"] = facts.model_dump_json(exclude_defaults=True, indent=2).encode()
        commit, objects = make_commit(kept, written, facts.parents, author, facts.created, _message(facts))
        contribution = facts.model_copy(update={"commit": commit})
        self._objects.add(uid, facts.number, objects)
        self._index.add(uid, contribution, campaign.merit(contribution))
        return contribution

    def solution(self, campaign: CampaignState, commit: str) -> dict[str, str]:
        entries = self._solution_entries(campaign, commit)
        return {path: self._content(campaign.uid, sha).decode() for path, sha in entries.items()}

    def attachment(self, uid: str, commit: str, name: str) -> bytes | None:
        sha = self._entries(uid, commit).get(FACTS + name)
        return self._content(uid, sha) if sha else None

    def script(self, uid: str, note: Contribution) -> Script | None:
        content = self.attachment(uid, note.commit, SCRIPT_FILE)
        return Script(name=note.script, text=content.decode()) if note.script and content else None

    def item_values(self, uid: str, commit: str) -> list[float]:
        """A run's score on each development item. Empty for a task that has no such scores."""
        return [value for _, value in json.loads(self.attachment(uid, commit, "items.json") or b"[]")]

    def patch(self, campaign: CampaignState, old: str, new: str) -> bytes:
        before, after = self._solution_entries(campaign, old), self._solution_entries(campaign, new)
        return self._objects.diff(campaign.uid, before, after)

    def is_indexed(self, uid: str) -> bool:
        return self._index.count(uid) == self.count(uid)

    def reindex(self, campaign: CampaignState) -> None:
        self._index.forget(campaign.uid)
        for commit in self._objects.commits(campaign.uid):
            facts = self.attachment(campaign.uid, commit, "contribution.json") or b""
            contribution = Contribution.model_validate_json(facts).model_copy(update={"commit": commit})
            self._index.add(campaign.uid, contribution, campaign.merit(contribution))

    def _public_entries(self, campaign: CampaignState) -> Entries:
        if campaign.task_blob not in self._public:
            public = self._tasks.of(campaign).public
            self._public[campaign.task_blob] = {path: blob(content).id for path, content in public.items()}
        return self._public[campaign.task_blob]

    def _solution_entries(self, campaign: CampaignState, commit: str) -> Entries:
        entries, public = self._entries(campaign.uid, commit), self._public_entries(campaign)
        return {
            path: sha for path, sha in entries.items() if path not in public and not path.startswith(FACTS)
        }


def _message(facts: Contribution) -> str:
    subject: str = facts.kind
    if facts.score is not None:
        subject += f" {facts.score:.6g}"
    elif facts.outcome:
        subject += f" ({facts.outcome})"
    first_line = shorten(facts.description.strip().partition("\n")[0], 72, placeholder="…")
    body = f"\n{facts.description}\n" if first_line != facts.description.strip() else ""
    return f"{subject}: {first_line}\n{body}"

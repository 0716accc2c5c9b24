"""Adds contributions so that no crash loses one.

A contribution's Git objects are first a row of state.db, in the transaction that charges for it. They are
then written to Git and the views, and the row is deleted only when Git's files have reached the disk.
"""

import asyncio
import json
from base64 import b64decode, b64encode
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from textwrap import shorten
from typing import Any

from collegium.api.record import Contribution, Kind
from collegium.decisions.strategies.protocol import Scope
from collegium_archive import files
from collegium_archive.campaigns.store import Campaign, Campaigns
from collegium_archive.campaigns.tasks import Tasks
from collegium_archive.database import Database
from collegium_archive.record.git import Entries, Git, blob, make_commit
from collegium_archive.record.index import Index
from collegium_archive.record.views import View

FACTS = ".collegium/"


class Record:
    def __init__(
        self,
        database: Database,
        campaigns: Campaigns,
        tasks: Tasks,
        folder: Path,
        staging: Path,
        clock: Callable[[], float],
    ) -> None:
        self._database = database
        self._campaigns = campaigns
        self._tasks = tasks
        self._clock = clock
        self.git = Git(folder / "git", staging)
        self.index = Index(folder / "index")
        self._public = lru_cache(maxsize=64)(self._public_entries)
        self._solution = lru_cache(maxsize=64)(self._read_solution)
        self._written = 0
        self._unflushed: list[Path] = []

    def of(self, uid: str, scope: Scope) -> View:
        return View(self.index, uid, scope)

    def add(
        self,
        uid: str,
        kind: Kind,
        author: str,
        parents: list[str],
        description: str,
        solution: Mapping[str, str] | None = None,
        attachments: Mapping[str, bytes] | None = None,
        **measured: Any,
    ) -> Contribution:
        """Call it inside a transaction. Without `solution`, the commit has its first parent's."""
        campaign = self._campaigns.get(uid)
        built_on = map(self.of(uid, Scope()).get, parents)
        facts = Contribution(
            hypothesis=next((parent.tests for parent in built_on if parent.tests), None),
            number=campaign.state.contributions,
            kind=kind,
            author=author,
            parents=list(dict.fromkeys(parents)),
            description=description,
            created=datetime.fromtimestamp(self._clock(), UTC),
            **measured,
        )
        code = self.solution(uid, parents[0]) if solution is None else solution
        written = {path: text.encode() for path, text in code.items()}
        written |= {FACTS + name: content for name, content in (attachments or {}).items()}
        written[FACTS + "contribution.json"] = facts.model_dump_json(exclude_defaults=True, indent=2).encode()
        commit, objects = make_commit(
            self._public(uid), written, facts.parents, author, facts.created, _message(facts)
        )
        contribution = facts.model_copy(update={"commit": commit})
        new = {made.id.decode(): made for made in objects if not self.git.has(uid, made.id.decode())}
        self._database.insert(
            "pending_commits",
            campaign=uid,
            contribution=contribution.model_dump_json(),
            merit=self.merit(campaign, contribution),
            objects=json.dumps(
                {sha: b64encode(made.as_legacy_object()).decode() for sha, made in new.items()}
            ),
        )
        self._campaigns.update(uid, contributions=facts.number + 1)
        return contribution

    def merit(self, campaign: Campaign, contribution: Contribution) -> float | None:
        """The score, signed so that more is better."""
        if contribution.score is None or contribution.kind not in ("setup", "result"):
            return None
        return contribution.score * self._tasks.rules(campaign).sign

    def solution(self, uid: str, commit: str) -> dict[str, str]:
        return dict(self._solution(uid, commit))

    def attachment(self, uid: str, commit: str, name: str) -> bytes | None:
        return self.git.read(uid, commit, FACTS + name)

    def patch(self, uid: str, old: str, new: str) -> bytes:
        return self.git.diff(uid, self._solution_entries(uid, old), self._solution_entries(uid, new))

    def catch_up(self) -> None:
        """Brings Git and the views up to date with state.db."""
        for row in self._database.rows(
            "SELECT * FROM pending_commits WHERE id > ? ORDER BY id", self._written
        ):
            uid, contribution = row["campaign"], Contribution.model_validate_json(row["contribution"])
            objects = {sha: b64decode(content) for sha, content in json.loads(row["objects"]).items()}
            branches = {
                f"{contribution.author[-200:].lstrip('.')}/{contribution.number}": contribution.commit
            }
            state = self._campaigns.get(uid).state
            if contribution.number == 0 or (state.best and state.best.commit == contribution.commit):
                branches["main"] = contribution.commit
            self._unflushed += self.git.store(uid, objects, branches)
            self.index.add(uid, contribution, row["merit"])
            self._written = row["id"]

    async def make_durable(self) -> None:
        written, paths = self._written, self._unflushed[:]
        if paths:
            await asyncio.to_thread(files.flush, paths, self.git.folder)
            self._database.run("DELETE FROM pending_commits WHERE id <= ?", written)
            del self._unflushed[: len(paths)]

    def recover(self) -> None:
        """Finishes what a crash interrupted, and rebuilds the views that lack something."""
        self.catch_up()
        for campaign in self._campaigns.all():
            if self.index.count(campaign.uid) != campaign.state.contributions:
                self.reindex(campaign)

    def close(self) -> None:
        self.index.database.close()

    def reindex(self, campaign: Campaign) -> None:
        found = [self._read_facts(campaign.uid, commit) for commit in self.git.commits(campaign.uid)]
        with self.index.database.transaction():
            self.index.forget(campaign.uid)
            for contribution in sorted(found, key=lambda contribution: contribution.number):
                self.index.add(campaign.uid, contribution, self.merit(campaign, contribution))

    def _read_facts(self, uid: str, commit: str) -> Contribution:
        facts = self.attachment(uid, commit, "contribution.json") or b""
        return Contribution.model_validate_json(facts).model_copy(update={"commit": commit})

    def _public_entries(self, uid: str) -> Entries:
        public = self._tasks.of(self._campaigns.get(uid)).public
        return {path: blob(content).id for path, content in public.items()}

    def _solution_entries(self, uid: str, commit: str) -> Entries:
        entries, public = self.git.entries(uid, commit), self._public(uid)
        return {
            path: sha for path, sha in entries.items() if path not in public and not path.startswith(FACTS)
        }

    def _read_solution(self, uid: str, commit: str) -> dict[str, str]:
        entries = self._solution_entries(uid, commit)
        return {path: self.git.content(uid, sha).decode() for path, sha in entries.items()}


def _message(facts: Contribution) -> str:
    measured = (
        f" {facts.score:.6g}" if facts.score is not None else f" ({facts.outcome})" * bool(facts.outcome)
    )
    first_line = shorten(facts.description.strip().partition("\n")[0], 72, placeholder="…")
    body = f"\n{facts.description}\n" if first_line != facts.description.strip() else ""
    return f"{facts.kind}{measured}: {first_line}\n{body}"

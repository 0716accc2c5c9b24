"""One bare Git repository for each campaign. It is a view: one that is missing or behind is written again."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

from collegium.decisions.lifecycle.state import CampaignState
from collegium_archive.stores.record.objects import GitObjectStore, blob
from collegium_archive.stores.record.store import RecordStore
from collegium_archive.stores.tasks import TaskStore
from collegium_archive.system import files

BATCH = 200
MARK = "collegium-written"
"""A file that counts the contributions which have reached the disk. Later ones are written over."""


class Repositories:
    def __init__(
        self, folder: Path, staging: Path, record: RecordStore, objects: GitObjectStore, tasks: TaskStore
    ) -> None:
        self._folder = folder
        self._staging = staging
        self._record = record
        self._objects = objects
        self._tasks = tasks
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    def path(self, uid: str) -> Path:
        return self._folder / f"{uid}.git"

    def is_behind(self, uid: str) -> bool:
        return self._written(uid) < self._record.count(uid)

    async def catch_up(self, campaign: CampaignState) -> None:
        """Writes what the campaign's record held when this was called."""
        uid, count = campaign.uid, self._record.count(campaign.uid)
        leader = campaign.best or campaign.baseline
        async with self._turns[uid]:
            while (first := self._written(uid)) < count:
                if first == 0:
                    await asyncio.to_thread(self._create, uid, self._tasks.of(campaign).public.values())
                batch = self._record.view(uid).after(first - 1, min(BATCH, count - first))
                branches = {f"{one.author[-200:].lstrip('.')}/{one.number}": one.commit for one in batch}
                for one in batch:
                    if one.number == 0 or (leader and one.commit == leader.commit):
                        branches["main"] = one.commit
                objects = {
                    row.sha: row.content for row in self._objects.first_used_by(uid, first, batch[-1].number)
                }
                await asyncio.to_thread(self._extend, uid, objects, branches, first + len(batch))

    def _written(self, uid: str) -> int:
        mark = self.path(uid) / MARK
        return int(mark.read_text()) if mark.exists() else 0

    def _create(self, uid: str, public: Iterable[bytes]) -> None:
        root = self.path(uid)
        for folder in ("objects/pack", "objects/info", "refs/heads"):
            (root / folder).mkdir(parents=True, exist_ok=True)
        layout = {
            "HEAD": b"ref: refs/heads/main\n",
            "config": b"[core]\n\trepositoryformatversion = 0\n\tbare = true\n",
        }
        blobs = {_loose(made.id.decode()): made.as_legacy_object() for made in map(blob, public)}
        self._write(root, layout | blobs)

    def _extend(
        self, uid: str, objects: Mapping[str, bytes], branches: Mapping[str, str], count: int
    ) -> None:
        """Objects come before the branches that lead to them, so that a reader finds no gap."""
        root = self.path(uid)
        contents = {_loose(sha): content for sha, content in objects.items()}
        contents |= {f"refs/heads/{branch}": f"{commit}\n".encode() for branch, commit in branches.items()}
        self._write(root, contents)
        files.replace(root / MARK, str(count).encode(), self._staging, durable=True)

    def _write(self, root: Path, contents: Mapping[str, bytes]) -> None:
        for name, content in contents.items():
            files.replace(root / name, content, self._staging, durable=False)
        files.flush([root / name for name in contents], self._folder.parent)


def _loose(sha: str) -> str:
    return f"objects/{sha[:2]}/{sha[2:]}"

"""One bare Git repository for each campaign. It is a view: one that is missing or behind is written again."""

import asyncio
import shutil
from collections import defaultdict
from collections.abc import Iterable, Mapping
from io import BytesIO
from pathlib import Path

from dulwich.objects import ObjectID, ShaFile
from dulwich.refs import Ref, write_packed_refs
from dulwich.repo import Repo

from collegium.decisions.lifecycle.state import CampaignState
from collegium_archive.stores.record.objects import GitObjectStore, blob
from collegium_archive.stores.record.store import RecordStore
from collegium_archive.stores.tasks import TaskStore
from collegium_archive.system import files

CONTRIBUTIONS_IN_A_PACK = 500
MOST_PACKS = 100
MARK = "collegium-written"
"""A file that counts the contributions in the repository. It is absent during a write, so that a repository
which a crash left half written is made anew."""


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
                batch = self._record.view(uid).after(first - 1, min(CONTRIBUTIONS_IN_A_PACK, count - first))
                if not batch:
                    return  # It has been purged.
                branches = {f"{one.author[-200:].lstrip('.')}/{one.number}": one.commit for one in batch}
                for one in batch:
                    if one.number == 0 or (leader and one.commit == leader.commit):
                        branches["main"] = one.commit
                objects = self._objects.first_used_by(uid, first, batch[-1].number)
                await asyncio.to_thread(self._extend, uid, objects, branches, first + len(batch))

    async def remove(self, uid: str) -> None:
        async with self._turns[uid]:
            await asyncio.to_thread(shutil.rmtree, self.path(uid), ignore_errors=True)

    def _written(self, uid: str) -> int:
        mark = self.path(uid) / MARK
        return int(mark.read_text()) if mark.exists() else 0

    def _create(self, uid: str, public: Iterable[bytes]) -> None:
        root = self.path(uid)
        shutil.rmtree(root, ignore_errors=True)
        root.mkdir(parents=True)
        with Repo.init_bare(root, default_branch=b"main") as repository:
            repository.object_store.add_objects([(blob(content), None) for content in set(public)])
        files.flush(root.rglob("*"), self._folder.parent)

    def _extend(self, uid: str, objects: Iterable[bytes], branches: Mapping[str, str], count: int) -> None:
        """Objects come before the branches that lead to them, so that a reader finds no gap."""
        root, listing = self.path(uid), BytesIO()
        added = {Ref(f"refs/heads/{name}".encode()): ObjectID(sha.encode()) for name, sha in branches.items()}
        (root / MARK).unlink(missing_ok=True)
        files.flush([root], root)
        with Repo(root, bare=True) as repository:
            store = repository.object_store
            store.add_objects([(ShaFile.from_file(BytesIO(content)), None) for content in objects])
            if len(store.packs) > MOST_PACKS:
                store.repack()
            write_packed_refs(listing, repository.refs.get_packed_refs() | added)
        files.flush((root / "objects/pack").iterdir(), root)
        files.replace(root / "packed-refs", listing.getvalue(), self._staging)
        files.replace(root / MARK, str(count).encode(), self._staging)

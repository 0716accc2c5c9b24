"""Tasks: who may use one that was pushed, and each campaign's as it was loaded."""

from functools import lru_cache

from pydantic import TypeAdapter
from sqlalchemy import Column, Table, Text, delete, select

from collegium.api.task import Item, Task
from collegium.decisions.lifecycle.state import CampaignState
from collegium_archive.stores.blobs import BlobStore, Holder
from collegium_archive.stores.database import TABLES, Database

ITEMS = TypeAdapter(list[Item])
TASKS = Table(
    "tasks",
    TABLES,
    Column("namespace", Text, primary_key=True),
    Column("digest", Text, primary_key=True),
)


class TaskStore:
    def __init__(self, database: Database, blobs: BlobStore) -> None:
        self._blobs = blobs
        self._database = database
        self._read = lru_cache(maxsize=8)(lambda blob: Task.model_validate_json(blobs.get(blob)))

    def grant(self, namespace: str, digest: str) -> None:
        """Knowing a digest is not enough to use a task: it must have been pushed to the namespace."""
        grant = self._database.insert(TASKS).on_conflict_do_nothing()
        self._database.run(grant, namespace=namespace, digest=digest)
        self._blobs.hold(digest, Holder.pushed_tasks(namespace))

    def hold(self, campaign: CampaignState) -> None:
        """Keeps the task that a campaign has just pinned, for as long as the campaign is kept."""
        for digest in {campaign.task or campaign.task_blob, campaign.task_blob}:
            self._blobs.hold(digest, Holder.campaign(campaign))

    def remove(self, namespace: str) -> None:
        self._database.run(delete(TASKS).filter_by(namespace=namespace))
        self._blobs.release(Holder.pushed_tasks(namespace))

    def move(self, old: str, new: str) -> None:
        self._database.move_rows(TASKS, old, new)

    def is_granted(self, namespace: str, digest: str) -> bool:
        return self._database.row(select(TASKS).filter_by(namespace=namespace, digest=digest)) is not None

    def of(self, campaign: CampaignState) -> Task:
        return self._read(campaign.task_blob)

    def sealed_items(self, campaign: CampaignState) -> list[Item]:
        """What its confirmation runs on. Empty until the finalists are chosen."""
        return ITEMS.validate_json(self._blobs.get(campaign.finalists.items)) if campaign.finalists else []

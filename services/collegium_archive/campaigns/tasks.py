"""Tasks: as they were pushed, and as campaigns loaded them."""

from functools import lru_cache

from collegium.api.task import Task, TaskFiles, TaskRules
from collegium_archive.blobs import Blobs
from collegium_archive.campaigns.store import Campaign
from collegium_archive.database import Database
from collegium_archive.errors import Refusal


class Tasks:
    def __init__(self, database: Database, blobs: Blobs) -> None:
        self._database = database
        self._blobs = blobs
        self._task = lru_cache(maxsize=8)(lambda blob: Task.model_validate_json(blobs.get(blob)))
        self._rules = lru_cache(maxsize=1024)(lambda blob: self._task(blob).rules)

    def grant(self, namespace: str, digest: str) -> None:
        """Knowing a digest is not enough to use a task: it must have been pushed to the namespace."""
        self._database.run("INSERT OR IGNORE INTO tasks VALUES (?, ?)", namespace, digest)

    def is_granted(self, namespace: str, digest: str) -> bool:
        sql = "SELECT 1 FROM tasks WHERE namespace = ? AND digest = ?"
        return self._database.value(sql, namespace, digest) is not None

    def files(self, digest: str) -> dict[str, bytes]:
        return TaskFiles.model_validate_json(self._blobs.get(digest)).files

    def of(self, campaign: Campaign) -> Task:
        return self._task(_loaded(campaign))

    def rules(self, campaign: Campaign) -> TaskRules:
        return self._rules(_loaded(campaign))


def _loaded(campaign: Campaign) -> str:
    if campaign.state.loaded is None:
        raise Refusal(409, "NoTask", f"The task of campaign {campaign.desired.name} is not loaded yet.")
    return campaign.state.loaded

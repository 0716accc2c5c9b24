"""A driver gives a campaign a task that another campaign has loaded, so that its split stays as it was."""

from dataclasses import dataclass

from pydantic import ValidationError

from collegium.api.base import explain
from collegium.api.status import FINISHED
from collegium.api.task import Task
from collegium.decisions.fingerprint import fingerprint
from collegium.decisions.lifecycle.events import TaskLoaded
from collegium.decisions.lifecycle.state import CampaignState
from collegium.decisions.refusals import Invalid
from collegium_archive.commands.lifecycle import Lifecycle
from collegium_archive.stores.blob_files import BlobFiles
from collegium_archive.stores.campaigns import CampaignStore
from collegium_archive.system.workers import WorkerPool


@dataclass(frozen=True)
class LoadedTaskCommands:
    lifecycle: Lifecycle
    campaigns: CampaignStore
    blobs: BlobFiles
    workers: WorkerPool

    async def pin(self, uid: str, sent: bytes) -> CampaignState:
        """`sent` is a `Task` as JSON."""
        campaign = self.campaigns.get(uid)
        if campaign.loaded or campaign.phase in FINISHED:
            return campaign
        return self.lifecycle.apply(uid, await self.workers.run_if_large(len(sent), _store, self.blobs, sent))


def _store(blobs: BlobFiles, sent: bytes) -> TaskLoaded:
    try:
        task = Task.model_validate_json(sent)
    except ValidationError as error:
        raise Invalid("Invalid", explain(error.errors())) from None
    blob = blobs.put(sent)
    return TaskLoaded(
        digest=blob,
        blob=blob,
        rules=task.rules,
        solution_fingerprint=fingerprint(task.solution),
        notices=task.notices,
    )

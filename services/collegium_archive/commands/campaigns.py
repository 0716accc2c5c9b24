"""A driver says what a campaign should be, gives it its task, or deletes it."""

from dataclasses import dataclass

from collegium.api.base import Reason
from collegium.api.plan import Desired
from collegium.api.status import FINISHED
from collegium.decisions.lifecycle import events
from collegium.decisions.lifecycle.state import CampaignState
from collegium.decisions.refusals import Refusal
from collegium_archive.commands.lifecycle import Lifecycle
from collegium_archive.commands.task_loading import load_task, store_task
from collegium_archive.queries.earlier import EarlierCampaigns
from collegium_archive.queries.quotas import StorageQuotas
from collegium_archive.stores.blob_files import BlobFiles
from collegium_archive.stores.campaigns import CampaignStore
from collegium_archive.stores.tasks import TaskStore
from collegium_archive.system.workers import WorkerPool


@dataclass(frozen=True)
class CampaignCommands:
    lifecycle: Lifecycle
    campaigns: CampaignStore
    tasks: TaskStore
    earlier: EarlierCampaigns
    blobs: BlobFiles
    quotas: StorageQuotas
    workers: WorkerPool

    async def apply(self, uid: str, desired: Desired) -> CampaignState:
        with self.lifecycle.changing(uid, if_new=desired) as change:
            change.apply(events.Applied(desired))
        # The files of any other task are the driver's to send.
        if desired.spec.task.builtin or desired.spec.task.digest:
            return await self.pin_task(uid)
        return change.campaign

    async def pin_task(self, uid: str, sent: bytes | None = None) -> CampaignState:
        """`sent` is `TaskFiles` as JSON. Without it, the task is the one that the spec names."""
        campaign = self.campaigns.get(uid)
        if campaign.loaded or campaign.phase in FINISHED:
            return campaign
        return self.lifecycle.apply(uid, await self._load(campaign, sent))

    async def push_task(self, namespace: str, sent: bytes) -> str:
        """It gives the task's digest, and the task to each campaign that was waiting for it."""
        self.quotas.require_room(namespace, len(sent))
        digest = await self.workers.run_if_large(len(sent), store_task, self.blobs, sent)
        with self.lifecycle.database.transaction():
            self.tasks.grant(namespace, digest)
        for campaign in self.campaigns.all(namespace):
            if campaign.spec.task.digest == digest:
                await self.pin_task(campaign.uid)
        return digest

    def delete(self, uid: str) -> None:
        """Its record stays."""
        if self.campaigns.find(uid):
            self.lifecycle.apply(uid, events.Deleted())

    async def _load(self, campaign: CampaignState, sent: bytes | None) -> events.Event:
        source, namespace, size = campaign.spec.task, campaign.namespace, len(sent or b"")
        if sent is None and source.digest:
            if not self.tasks.is_granted(namespace, source.digest):
                message = f"Namespace {namespace} has no task {source.digest}. Run `collegium task push`."
                return events.TaskRefused(Reason(reason="TaskNotFound", message=message))
            size = self.blobs.size(source.digest)
        start = None
        if campaign.spec.start_from or campaign.spec.continue_from:
            try:
                start = self.earlier.solution(campaign)
            except Refusal as refusal:
                field = "startFrom" if campaign.spec.start_from else "continueFrom"
                return events.TaskRefused(Reason(reason="InvalidTask", message=f"spec.{field}: {refusal}"))
        earlier = self.earlier.tasks_with_items(campaign)
        size += sum(map(self.blobs.size, earlier))
        return await self.workers.run_if_large(size, load_task, self.blobs, source, sent, start, earlier)

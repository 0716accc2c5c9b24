"""What an owner needs for an ablation, and the ablations that were kept."""

from dataclasses import dataclass

from collegium.api.ablation import Ablation, Development
from collegium.api.campaign import CampaignSpec
from collegium.api.record import PLATFORM
from collegium.api.task import Task
from collegium.decisions.lifecycle.state import CampaignState
from collegium.decisions.refusals import NotFound
from collegium_archive.stores.blob_files import BlobFiles
from collegium_archive.stores.replies import ReplyStore
from collegium_archive.system.workers import WorkerPool


@dataclass(frozen=True)
class AblationQuery:
    replies: ReplyStore
    blobs: BlobFiles
    workers: WorkerPool

    async def development(self, campaign: CampaignState) -> bytes:
        """A `Development` as JSON."""
        if campaign.loaded is None:
            raise NotFound("TaskNotFound", "The campaign has not loaded its task yet.")
        blob = campaign.task_blob
        size = self.blobs.size(blob)
        return await self.workers.run_if_large(size, _development, self.blobs, blob, campaign.spec)

    def of(self, uid: str) -> list[Ablation]:
        """Oldest first."""
        kept = self.replies.all(uid, PLATFORM, Ablation)
        return sorted(kept, key=lambda one: one.created.timestamp() if one.created else 0)

    def latest(self, uid: str, winner: str | None) -> Ablation | None:
        """The winner's, if it has one."""
        kept = self.of(uid)
        preferred = [one for one in kept if one.commit == winner] or kept
        return preferred[-1] if preferred else None


def _development(blobs: BlobFiles, blob: str, spec: CampaignSpec) -> bytes:
    whole = Task.model_validate_json(blobs.get(blob))
    # Only what a sandbox of the search gets goes out. Even a notice may quote a sealed row.
    task = Task(
        rules=whole.rules,
        solution=whole.solution,
        public=whole.public,
        hidden=whole.hidden,
        development=whole.development,
    )
    return Development(spec=spec, task=task).model_dump_json().encode()

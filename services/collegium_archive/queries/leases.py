"""What a referee is told: the task once, and a lease for each run."""

import json
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

from collegium.api.runs import Bundle, Lease, Pool
from collegium.api.task import Task
from collegium.decisions import verdict
from collegium.decisions.lifecycle.leasing import HEARTBEAT_SECONDS
from collegium.decisions.lifecycle.state import CampaignState, Run
from collegium.decisions.refusals import Unavailable
from collegium.providers import Providers
from collegium_archive.queries.agent_view import AgentView, author_of
from collegium_archive.stores.blob_files import BlobFiles
from collegium_archive.stores.blobs import BlobStore
from collegium_archive.stores.record.store import RecordStore
from collegium_archive.stores.tasks import ITEMS, TaskStore
from collegium_archive.system.workers import WorkerPool

FORECAST_SECONDS = 2


@dataclass(frozen=True)
class LeaseQuery:
    record: RecordStore
    tasks: TaskStore
    blobs: BlobStore
    providers: Providers
    workers: WorkerPool

    async def bundle(self, campaign: CampaignState, pool: Pool) -> bytes:
        """A `Bundle` as JSON. Only the confirmation's has the sealed items."""
        task, sealed = campaign.task_blob, None
        if pool == "confirmation":
            if campaign.finalists is None:
                raise Unavailable("NotFrozen", "The sealed evidence is not frozen yet.")
            sealed = self.blobs.get(campaign.finalists.items)
        subject, folder = campaign.spec.subject_model, self.blobs.files
        is_provided = (subject or "").partition("/")[0] in self.providers.providers
        api = self.providers.plain_api(subject) if subject and is_provided else "chat"
        sandbox = campaign.spec.sandbox
        more = {
            "subject_model": subject,
            "subject_api": api,
            "gpus": sandbox.resources.gpus * sandbox.check_gpus,
        }
        return await self.workers.run_if_large(folder.size(task), _bundle, folder, task, sealed, more)

    def lease(self, campaign: CampaignState, run: Run) -> Lease:
        assert run.seed is not None
        return Lease(
            run=run.id,
            epoch=run.epoch,
            kind=run.kind,
            solution=self._solution(campaign, run),
            seed=run.seed,
            reseed=campaign.rules.reseed and (run.kind == "sealed" or campaign.desired.reseeds_all_runs),
            heartbeat_seconds=HEARTBEAT_SECONDS,
            wall_seconds=run.wall_seconds,
            resamples=verdict.RESAMPLES if run.kind in ("sealed", "baseline") else 0,
            resample_seconds=FORECAST_SECONDS if run.kind == "baseline" else None,
            resample_seed=int.from_bytes(sha256(campaign.uid.encode()).digest()[:3]),
            keep_outputs=run.keep_outputs,
            command=run.probe.command if run.probe else None,
            **self._pace(campaign, run),
        )

    def _solution(self, campaign: CampaignState, run: Run) -> dict[str, str]:
        if run.submission:
            return run.submission.files
        if run.probe:
            return run.probe.files
        if run.subject:
            return self.record.solution(campaign, run.subject)
        return self.tasks.of(campaign).solution

    def _pace(self, campaign: CampaignState, run: Run) -> dict[str, Any]:
        """The best run that its author may see, by which a hopeless one is known early."""
        if run.kind != "experiment" or not campaign.rules.stop_early:
            return {}
        best = AgentView(self.record, campaign, author_of(campaign, run)).leaders(1)[0].commit
        curve = self.record.attachment(campaign.uid, best, "curve.json")
        return {
            "best_values": self.record.item_values(campaign.uid, best) or None,
            "best_curve": json.loads(curve or b"null"),
        }


def _bundle(blobs: BlobFiles, blob: str, sealed: bytes | None, more: dict[str, Any]) -> bytes:
    task = Task.model_validate_json(blobs.get(blob))
    items = task.development if sealed is None else ITEMS.validate_json(sealed)
    # The task's timeout was chosen for the development items.
    scale = max(1, len(items) / len(task.development)) if task.development else 1
    bundle = Bundle(
        rules=task.rules.model_copy(update={"timeout": task.rules.timeout * scale}),
        public=task.public,
        hidden=task.hidden,
        items=items,
        **more,
    )
    return bundle.model_dump_json().encode()

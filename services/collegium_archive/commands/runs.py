"""A referee leases a run, shows that it is alive, and hands in what came of it."""

from collections.abc import AsyncIterable, AsyncIterator
from dataclasses import dataclass

from collegium.api.runs import MAX_OUTPUT_BYTES, Lease, Report
from collegium.decisions import verdict
from collegium.decisions.lifecycle import effects, events
from collegium.decisions.lifecycle.state import CampaignState, Run
from collegium.decisions.refusals import NoMoreRuns, TooLarge
from collegium_archive.commands.lifecycle import Lifecycle
from collegium_archive.effects.sealing import Sealing
from collegium_archive.queries.leases import LeaseQuery
from collegium_archive.stores.blobs import BlobStore, Holder
from collegium_archive.stores.calls import CallStore
from collegium_archive.stores.campaigns import CampaignStore
from collegium_archive.stores.runs import RunStore, RunSummary
from collegium_archive.stores.tasks import TaskStore
from collegium_archive.system.heartbeats import Heartbeats
from collegium_archive.system.workers import WorkerPool


@dataclass(frozen=True)
class RunCommands:
    lifecycle: Lifecycle
    campaigns: CampaignStore
    runs: RunStore
    calls: CallStore
    tasks: TaskStore
    blobs: BlobStore
    leases: LeaseQuery
    sealing: Sealing
    heartbeats: Heartbeats
    workers: WorkerPool

    def lease(self, uid: str, asked: events.LeaseAsked) -> Lease | None:
        """The pool's next run, or the one that the same key was given before. None if none is ready."""
        with self.lifecycle.changing(uid) as change:
            decided = change.apply(asked)
        for effect in decided:
            if isinstance(effect, effects.DismissSandbox):
                raise NoMoreRuns("PoolClosed", effect.message)
        runs = change.campaign.runs_of(asked.pool)
        leased = next((run for run in runs if run.lease_key == asked.key), None)
        return self.leases.lease(change.campaign, leased) if leased else None

    def heartbeat(self, run: RunSummary, epoch: int) -> Run:
        held = self.campaigns.get(run.campaign).held_run(run.id, epoch)
        self.heartbeats.from_run(run.campaign, run.id)
        return held

    async def report(self, run: RunSummary, report: Report) -> None:
        detectable = None
        if run.kind == "baseline" and run.outcome is None and report.outcome == "scored":
            self.heartbeat(run, report.epoch)
            detectable = await self._detectable(self.campaigns.get(run.campaign), report)
            run = self.runs.get(run.id)
        if (run.outcome, run.epoch) == (report.outcome, report.epoch):
            return
        with self.lifecycle.changing(run.campaign) as change:
            met_outage = report.outcome == "timeout" and self.calls.of_lease(run.id, report.epoch).outages > 0
            change.apply(events.RunReported(run.id, report, met_outage, detectable))

    async def keep_output(self, run: RunSummary, epoch: int, path: str, parts: AsyncIterable[bytes]) -> None:
        if not (self.heartbeat(run, epoch).keep_outputs or run.kind == "baseline"):
            raise TooLarge("TooLarge", "Only a finalist's first sealed run keeps its outputs.")
        room = MAX_OUTPUT_BYTES - self.runs.output_bytes(run.id, besides=path)
        blob, size = await self.blobs.files.put_stream(_at_most(room, parts))
        with self.lifecycle.changing(run.campaign) as change:
            change.campaign.held_run(run.id, epoch)
            self.blobs.hold(blob, Holder.campaign(change.campaign))
            self.runs.keep_output(run.id, path, blob, size)

    async def _detectable(self, campaign: CampaignState, report: Report) -> float | None:
        """The smallest gain that the sealed evidence is likely to show."""
        asked = campaign.spec.confirmation
        sealed = len({item.group for item in self.sealing.sealed_evidence(campaign)})
        developed = len({item.group for item in self.tasks.of(campaign).development})
        return await self.workers.run(
            verdict.detectable, campaign.rules, report, sealed, asked.finalists, float(asked.alpha), developed
        )


async def _at_most(room: int, parts: AsyncIterable[bytes]) -> AsyncIterator[bytes]:
    async for part in parts:
        room -= len(part)
        if room < 0:
            raise TooLarge(
                "TooLarge", f"A finalist's outputs may take {MAX_OUTPUT_BYTES // 2**30} GiB in all."
            )
        yield part

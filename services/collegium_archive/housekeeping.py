"""What happens with nobody asking: clocks run, campaigns conclude, and the views catch up."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from collegium_archive.commands.findings import FindingCommands
from collegium_archive.commands.ticks import TickCommands
from collegium_archive.stores.blobs import BlobStore
from collegium_archive.stores.campaigns import CampaignStore
from collegium_archive.stores.record.clusters import ClusterStore
from collegium_archive.stores.record.repositories import Repositories
from collegium_archive.stores.search.index import SearchIndex
from collegium_archive.system import Clock
from collegium_archive.system.signals import ANY, Signals

TICK_SECONDS = 1.0
GAP_SECONDS = 5.0
"""A longer time between two ticks means that the archive was paused, or could not write."""
BLOBS_SECONDS = 10
GIT_SECONDS = 60
"""A clone catches up by itself. This keeps the state folder's own repositories near the record."""
EMBEDDING_SECONDS = 60
"""A search or a view catches up by itself. Until then, a short campaign need not load the model."""
log = logging.getLogger(__name__)


@dataclass
class Housekeeping:
    ticks: TickCommands
    findings: FindingCommands
    campaigns: CampaignStore
    blobs: BlobStore
    repositories: Repositories
    search: SearchIndex
    clusters: ClusterStore
    signals: Signals
    clock: Clock
    _ticked_at: float | None = None
    _concluded_until: str | None = None
    _written_until: str | None = None

    async def run(self) -> None:
        await asyncio.gather(
            _repeat(self._tick, TICK_SECONDS),
            _repeat(self._conclude, 0.05),
            _repeat(self.write_repositories, GIT_SECONDS),
            _repeat(self.blobs.write_pending, BLOBS_SECONDS),
            _repeat(self._embed, EMBEDDING_SECONDS),
        )

    async def write_repositories(self) -> None:
        changed, cursor = self.signals.since(self._written_until), self.signals.cursor
        for uid in self.campaigns.uids() if changed is None else changed:
            if self.repositories.is_behind(uid):
                await self.repositories.catch_up(self.campaigns.get(uid))
        self._written_until = cursor

    async def _tick(self) -> None:
        now = self.clock()
        if self._ticked_at is None:
            self.ticks.tick(TICK_SECONDS, after_gap=True)
        else:
            elapsed = max(0, now - self._ticked_at)
            self.ticks.tick(min(elapsed, GAP_SECONDS), after_gap=elapsed > GAP_SECONDS)
        self._ticked_at = now

    async def _conclude(self) -> None:
        changed = self.signals.since(self._concluded_until)
        self._concluded_until = self.signals.cursor
        # When nothing has changed for a while, all are looked at, so that one that failed is tried again.
        for uid in changed or self.campaigns.active_uids():
            try:
                await self.findings.conclude(uid)
            except Exception:
                log.exception("Campaign %s could not be concluded", uid)
        if self._concluded_until == self.signals.cursor:
            await self.signals.wait(ANY, 5)

    async def _embed(self) -> None:
        await self.search.catch_up()
        for campaign in map(self.campaigns.get, self.campaigns.active_uids()):
            # Graph ranks by clusters, and the digest for agents that read is merged by them.
            is_read = any(agent.spec.has_words for agent in campaign.desired.agents)
            if campaign.searching and (is_read or campaign.spec.strategy == "Graph"):
                await self.clusters.catch_up(campaign.uid)


async def _repeat(work: Callable[[], Awaitable[None]], pause: float) -> None:
    while True:
        await asyncio.sleep(pause)
        try:
            await work()
        except Exception:
            log.exception("Housekeeping failed, and will try again")

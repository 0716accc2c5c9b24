"""What happens with nobody asking: clocks run, campaigns conclude, people are told, and the views catch up.

Of several replicas, the leader does what concerns the database, and each keeps up its own views.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from collegium.decisions.strategies import STRATEGIES
from collegium_archive.commands.announcements import AnnouncementCommands
from collegium_archive.commands.findings import FindingCommands
from collegium_archive.commands.purges import PurgeCommands
from collegium_archive.commands.ticks import TickCommands
from collegium_archive.stores.blobs import BlobStore
from collegium_archive.stores.campaigns import CampaignStore
from collegium_archive.stores.leadership import Leadership
from collegium_archive.stores.record.clusters import ClusterStore
from collegium_archive.stores.record.repositories import Repositories
from collegium_archive.stores.search.index import SearchIndex
from collegium_archive.system import Clock
from collegium_archive.system.peers import Peers
from collegium_archive.system.signals import ANY, Signals

TICK_SECONDS = 1.0
GAP_SECONDS = 5.0
"""A longer time between two ticks means that the archive was paused, or could not write."""
BLOBS_SECONDS = 10
GIT_SECONDS = 60
"""A clone catches up by itself. This keeps the state folder's own repositories near the record."""
EMBEDDING_SECONDS = 60
"""A search or a view catches up by itself. Until then, a short campaign need not load the model."""
PURGE_SECONDS = 30
ANNOUNCE_SECONDS = 2
log = logging.getLogger(__name__)


@dataclass
class Housekeeping:
    ticks: TickCommands
    findings: FindingCommands
    purges: PurgeCommands
    announcements: AnnouncementCommands
    leadership: Leadership
    peers: Peers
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
    _announced_until: str | None = None
    _to_announce: set[str] = field(default_factory=set)

    async def run(self) -> None:
        await asyncio.gather(
            self.peers.run(),
            _repeat(self._tick, TICK_SECONDS),
            _repeat(self._conclude, 0.05),
            _repeat(self._write_blobs, BLOBS_SECONDS),
            _repeat(self._embed, EMBEDDING_SECONDS),
            _repeat(self._purge, PURGE_SECONDS),
            *(
                [_repeat(self.announce, ANNOUNCE_SECONDS)]
                if self.announcements.settings.notifications
                else []
            ),
            # A replica's folder lasts no longer than its pod, and nobody looks into it.
            *([_repeat(self.write_repositories, GIT_SECONDS)] if self.ticks.database.is_sqlite else []),
        )

    async def write_repositories(self) -> None:
        changed, cursor = self.signals.since(self._written_until), self.signals.cursor
        for uid in self.campaigns.uids() if changed is None else changed:
            if self.repositories.is_behind(uid):
                await self.repositories.catch_up(self.campaigns.get(uid))
        self._written_until = cursor

    async def announce(self) -> None:
        if not self.leadership.is_leader:
            return
        changed, cursor = self.signals.since(self._announced_until), self.signals.cursor
        uids = self._to_announce.union(self.campaigns.uids() if changed is None else changed)
        self._to_announce = {
            one.uid for one in self.campaigns.found(sorted(uids)) if await self.announcements.announce(one)
        }
        self._announced_until = cursor

    async def _write_blobs(self) -> None:
        if self.leadership.is_leader:
            await self.blobs.write_pending()

    async def _purge(self) -> None:
        if self.leadership.is_leader:
            self.purges.expire()
        await self.purges.finish()

    async def _tick(self) -> None:
        if not self.leadership.stand():
            self._ticked_at = None
            self.ticks.heartbeats.clear()
            return
        now = self.clock()
        if self._ticked_at is None:
            self.ticks.tick(TICK_SECONDS, after_gap=True)
        else:
            elapsed = max(0, now - self._ticked_at)
            self.ticks.tick(min(elapsed, GAP_SECONDS), after_gap=elapsed > GAP_SECONDS)
        self._ticked_at = now

    async def _conclude(self) -> None:
        if not self.leadership.is_leader:
            self._concluded_until = None
            return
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
        for campaign in self.campaigns.found(
            self.campaigns.active_uids() if self.leadership.is_leader else []
        ):
            # The digest for agents that read is merged by clusters.
            is_read = any(agent.spec.has_words for agent in campaign.desired.agents)
            if campaign.searching and (is_read or STRATEGIES[campaign.spec.strategy].needs_clusters):
                await self.clusters.catch_up(campaign.uid)


async def _repeat(work: Callable[[], Awaitable[None]], pause: float) -> None:
    while True:
        await asyncio.sleep(pause)
        try:
            await work()
        except Exception:
            log.exception("Housekeeping failed, and will try again")

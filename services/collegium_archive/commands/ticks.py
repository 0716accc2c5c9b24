"""Time passes: campaigns' clocks run, and silent leases and calls lapse."""

import logging
from dataclasses import dataclass

from collegium.decisions.lifecycle import events
from collegium_archive.commands.lifecycle import Lifecycle
from collegium_archive.commands.settlements import CALL_SILENCE_SECONDS
from collegium_archive.effects.billing import Billing
from collegium_archive.queries.obstacles import Obstacles
from collegium_archive.stores.calls import CallEntry, CallStore
from collegium_archive.stores.campaigns import CampaignStore
from collegium_archive.stores.database import Database
from collegium_archive.system import Clock
from collegium_archive.system.heartbeats import Heartbeats

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TickCommands:
    lifecycle: Lifecycle
    database: Database
    campaigns: CampaignStore
    calls: CallStore
    billing: Billing
    obstacles: Obstacles
    heartbeats: Heartbeats
    clock: Clock
    has_driver: bool
    """False for an archive that was started only to be read, under which no campaign is running."""

    def tick(self, seconds: float, after_gap: bool = False) -> None:
        """`after_gap` says that the archive was down or paused, and so could have heard no heartbeat."""
        with self.database.batch():
            if after_gap:
                self.calls.renew(self.clock() + CALL_SILENCE_SECONDS)
            expired = self.calls.expired(self.clock())
            for uid in sorted({*self.campaigns.active_uids(), *(call.campaign for call in expired)}):
                try:
                    self._tick(uid, seconds, after_gap, [call for call in expired if call.campaign == uid])
                except Exception:
                    log.exception("Campaign %s could not be advanced", uid)
        self.heartbeats.clear()

    def _tick(self, uid: str, seconds: float, after_gap: bool, expired: list[CallEntry]) -> None:
        with self.lifecycle.changing(uid) as change:
            for call in expired:
                # Another replica may have settled or renewed it since it was read.
                if self.calls.find(call.id) == call:
                    for event in self.billing.estimate(call):
                        change.apply(event)
            change.apply(self.heartbeats.heard(uid))
            if after_gap:
                change.apply(events.ArchiveResumed())
            if self.has_driver and self.obstacles.of(change.campaign) is None:
                change.apply(events.TimePassed(seconds))
            change.apply(events.DeadlinesDue())

"""Sends what each campaign's `notify` asks for. After a crash, a message may be sent twice."""

import asyncio
import logging
from dataclasses import dataclass, field

from collegium.api.base import Reason
from collegium.decisions import announcements
from collegium.decisions.announcements import Announcement
from collegium.decisions.lifecycle.state import CampaignState
from collegium_archive.queries.standing import StandingQuery
from collegium_archive.stores.milestones import MilestoneStore
from collegium_archive.system import Clock
from collegium_archive.system.settings import ArchiveSettings

STALL_SECONDS = 60
"""A shorter stall is not worth a message, as when a lab is applied just after its campaign."""
RETRY_SECONDS = 60
GIVE_UP_SECONDS = 86400
"""After a campaign's end."""
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class AnnouncementCommands:
    settings: ArchiveSettings
    standing: StandingQuery
    milestones: MilestoneStore
    clock: Clock
    _stalls: dict[str, tuple[str, float]] = field(default_factory=dict)
    """By campaign, its stall's reason and when that was first seen."""
    _failed_at: dict[str, float] = field(default_factory=dict)

    async def announce(self, campaign: CampaignState) -> bool:
        """It says whether the campaign may have more to tell."""
        names = [
            name for name in campaign.spec.notify if not self.settings.why_unheard(name, campaign.namespace)
        ]
        if not names or self.clock() - (campaign.finished_at or self.clock()) > GIVE_UP_SECONDS:
            return False
        standing = self.standing.of(campaign)
        stall = self._lasting(campaign.uid, None if campaign.finished_at else standing.hindrance)
        is_all_sent = True
        for name in names:
            sent = self.milestones.sent(campaign.uid, name)
            for announcement in announcements.due(campaign, stall, standing.approvals, sent, self.clock()):
                if await self._send(name, announcement):
                    self.milestones.note_sent(campaign.uid, name, announcement.key, self.clock())
                else:
                    is_all_sent = False
        return not (is_all_sent and campaign.finished_at)

    def _lasting(self, uid: str, stall: Reason | None) -> Reason | None:
        reason, since = self._stalls.pop(uid, ("", 0))
        if stall is None:
            return None
        since = since if reason == stall.reason else self.clock()
        self._stalls[uid] = (stall.reason, since)
        return stall if self.clock() - since >= STALL_SECONDS else None

    async def _send(self, name: str, announcement: Announcement) -> bool:
        if self.clock() - self._failed_at.get(name, 0) < RETRY_SECONDS:
            return False
        if await asyncio.to_thread(_deliver, self.settings.notifications[name].url, announcement):
            return True
        log.warning("A message to %s was not delivered, and will be sent again. Check its URL.", name)
        self._failed_at[name] = self.clock()
        return False


def _deliver(url: str, announcement: Announcement) -> bool:
    import apprise

    kind = apprise.NotifyType.WARNING if announcement.is_trouble else apprise.NotifyType.INFO
    sender = apprise.Apprise(url)
    return bool(sender.notify(announcement.text, announcement.title, kind, apprise.NotifyFormat.TEXT))

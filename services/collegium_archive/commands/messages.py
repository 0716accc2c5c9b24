"""A campaign's owner tells its agents something."""

from dataclasses import dataclass

from collegium.api.record import MESSAGE, PLATFORM, Contribution, OwnersMessage
from collegium.api.status import FINISHED
from collegium.decisions.refusals import Conflict
from collegium_archive.commands.lifecycle import Lifecycle
from collegium_archive.stores.record.store import RecordStore
from collegium_archive.stores.replies import ReplyStore


@dataclass(frozen=True)
class MessageCommands:
    lifecycle: Lifecycle
    record: RecordStore
    replies: ReplyStore

    def tell(self, uid: str, message: OwnersMessage, key: str) -> Contribution:
        """It becomes a setup contribution, which every agent may see under every strategy."""
        with self.lifecycle.changing(uid) as change:
            if earlier := self.replies.find(uid, PLATFORM, key, Contribution):
                return earlier
            campaign = change.campaign
            if campaign.ended or campaign.phase in FINISHED:
                raise Conflict("NotSearching", "The search is over, so no agent would get the message.")
            if campaign.baseline is None or campaign.baseline.commit is None:
                raise Conflict("NotSearching", "The baseline has not been scored yet. Try again once it has.")
            text = message.text.replace("\r\n", "\n").strip()
            told = self.record.add(
                campaign, "setup", PLATFORM, [campaign.baseline.commit], text, tags=[MESSAGE]
            )
            self.replies.keep(uid, PLATFORM, key, told)
            change.is_news = True
        return told

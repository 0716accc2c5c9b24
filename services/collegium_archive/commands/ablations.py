"""A campaign's owner keeps an ablation with it."""

from dataclasses import dataclass
from datetime import UTC, datetime

from collegium.api.ablation import Ablation
from collegium.api.record import PLATFORM
from collegium.decisions.lifecycle.state import CampaignState
from collegium.decisions.refusals import Invalid
from collegium_archive.stores.database import Database
from collegium_archive.stores.record.store import RecordStore
from collegium_archive.stores.replies import ReplyStore
from collegium_archive.system import Clock


@dataclass(frozen=True)
class AblationCommands:
    database: Database
    record: RecordStore
    replies: ReplyStore
    clock: Clock

    def keep(self, campaign: CampaignState, ablation: Ablation, key: str) -> Ablation:
        """It is kept as the reply to its key. In the record, agents would read it and could build on it."""
        with self.database.transaction():
            self.database.lock(f"campaign {campaign.uid}")
            if earlier := self.replies.find(campaign.uid, PLATFORM, key, Ablation):
                return earlier
            self.record.view(campaign.uid).get(ablation.commit)
            if campaign.baseline is None or campaign.baseline.commit != ablation.baseline_commit:
                raise Invalid("Invalid", f"{ablation.baseline_commit} is not this campaign's baseline.")
            kept = ablation.model_copy(update={"created": datetime.fromtimestamp(self.clock(), UTC)})
            self.replies.keep(campaign.uid, PLATFORM, key, kept)
        return kept

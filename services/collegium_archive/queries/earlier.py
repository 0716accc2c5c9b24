"""Earlier work: what spec.startFrom or spec.continueFrom names, and the library's other tasks."""

import re
from dataclasses import dataclass

from collegium.api.record import Contribution
from collegium.api.status import FINISHED
from collegium.decisions.lifecycle.state import CampaignState
from collegium.decisions.refusals import Invalid, NotFound
from collegium_archive.stores.campaigns import CampaignStore
from collegium_archive.stores.record.store import RecordStore

LEADERS = 200


@dataclass(frozen=True)
class EarlierCampaigns:
    campaigns: CampaignStore
    record: RecordStore

    def start_of(self, campaign: CampaignState) -> tuple[CampaignState, Contribution]:
        """The campaign that it goes on from, and the contribution whose solution is its baseline."""
        named = campaign.spec.continue_from or campaign.spec.start_from or ""
        others = [
            other for other in self.campaigns.all(campaign.namespace)[::-1] if other.uid != campaign.uid
        ]
        found = self._by_name(others, named) or self._by_commit(others, named)
        if found is None:
            names = ", ".join(dict.fromkeys(other.desired.name for other in others[:20] if other.baseline))
            is_short = re.fullmatch("[0-9a-f]{1,6}", named)
            mend = "Give seven or more characters of an id." if is_short else f"There are: {names or 'none'}."
            raise NotFound(
                "NotFound", f"{named} is no campaign or commit of namespace {campaign.namespace}. {mend}"
            )
        if found[1].outcome and found[1].score is None:
            raise Invalid(
                "NotScored", f"{named} has no score ({found[1].outcome}), so it cannot be a baseline."
            )
        if campaign.spec.continue_from and found[0].phase not in FINISHED:
            raise Invalid(
                "NotFinished",
                f"campaign {found[0].desired.name} has not finished. To give it more, raise its budget.",
            )
        return found

    def solution(self, campaign: CampaignState) -> dict[str, str]:
        earlier, start = self.start_of(campaign)
        return self.record.solution(earlier, start.commit)

    def tasks_with_items(self, campaign: CampaignState) -> list[str]:
        """The blobs of those that its library has loaded, the oldest first, and each task only once."""
        blobs: dict[tuple[str | None, str], str] = {}
        for other in self.campaigns.all(campaign.namespace):
            if (
                other.spec.library == campaign.spec.library
                and other.loaded
                and other.rules.evidence == "items"
            ):
                blobs.setdefault((other.task, str(other.spec.task.overrides)), other.loaded)
        return list(blobs.values())

    def _by_name(self, others: list[CampaignState], name: str) -> tuple[CampaignState, Contribution] | None:
        """Its best by development score. The finding's choice would carry sealed evidence over."""
        for other in others:
            if other.desired.name == name and other.baseline:
                leaders = self.record.view(other.uid).named("leaders", LEADERS)
                return other, next((node for node in leaders if not node.is_refuted), leaders[0]).contribution
        return None

    def _by_commit(
        self, others: list[CampaignState], prefix: str
    ) -> tuple[CampaignState, Contribution] | None:
        if not re.fullmatch("[0-9a-f]{7,40}", prefix):
            return None
        found = [
            (other, one) for other in others if (one := self.record.view(other.uid).beginning_with(prefix))
        ]
        if len({one.commit for _, one in found}) > 1:
            raise Invalid(
                "AmbiguousCommit", f"several contributions begin with {prefix}. Give more of the id."
            )
        return found[0] if found else None

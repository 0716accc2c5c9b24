"""Keeps sealed evidence apart from development evidence, and chooses what is judged on it."""

import secrets
from dataclasses import dataclass
from itertools import takewhile
from math import isclose

from collegium.api.task import Item
from collegium.decisions import verdict
from collegium.decisions.lifecycle.events import FinalistsChosen
from collegium.decisions.lifecycle.state import CampaignState, Finalists
from collegium_archive.stores.blobs import BlobStore, Holder
from collegium_archive.stores.item_uses import ItemUseStore
from collegium_archive.stores.record.store import RecordStore
from collegium_archive.stores.tasks import ITEMS, TaskStore

LEADERS = 200
ROUNDING = 1e-14
"""Scores that differ by no more than this share are one sum, added in another order."""


def sealed_repeats(campaign: CampaignState) -> int:
    """How many sealed runs the baseline and each finalist get."""
    asked = campaign.spec.confirmation
    if campaign.rules.evidence == "repeats":
        return verdict.repeats_needed(asked.repeats, asked.finalists, float(asked.alpha))
    return 1


@dataclass(frozen=True)
class Sealing:
    record: RecordStore
    tasks: TaskStore
    item_uses: ItemUseStore
    blobs: BlobStore

    def use_development_items(self, campaign: CampaignState) -> None:
        if campaign.rules.evidence == "items":
            self.item_uses.develop(campaign, self.tasks.of(campaign).development)

    def choose_finalists(self, campaign: CampaignState) -> FinalistsChosen:
        view = self.record.view(campaign.uid)
        baseline = view.baseline()
        leaders = [node for node in view.named("leaders", LEADERS) if not node.is_refuted]
        ranked = [node.contribution for node in leaders[: campaign.spec.confirmation.finalists]]
        # The baseline is the earliest contribution, so whatever ranks above it is strictly better.
        better = takewhile(lambda one: one.commit != baseline.commit, ranked)
        commits = [
            one.commit for one in better if not isclose(one.score or 0, baseline.score or 0, rel_tol=ROUNDING)
        ]
        items = self.sealed_evidence(campaign) if commits else []
        can_be_judged = commits and (items or campaign.rules.evidence == "repeats")
        sealed = self.blobs.put(ITEMS.dump_json(items), Holder.campaign(campaign))
        finalists = Finalists(commits=commits, items=sealed)
        return FinalistsChosen(finalists, sealed_repeats(campaign) if can_be_judged else 0)

    def sealed_evidence(self, campaign: CampaignState) -> list[Item]:
        """The sealed items that the library has never shown to an agent, or else fresh seeds."""
        task = self.tasks.of(campaign)
        if task.rules.evidence == "items":
            return self.item_uses.unseen(campaign, task.sealed)
        used = {item.row["seed"] for item in task.development}
        drawn = secrets.SystemRandom().sample(range(2**31), 2 * len(used))
        fresh = [seed for seed in drawn if seed not in used][: len(used)]
        return [Item(id=str(seed), group=str(seed), row={"seed": seed}) for seed in fresh]

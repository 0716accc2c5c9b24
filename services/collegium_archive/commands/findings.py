"""The last sealed run is in, and the campaign gets its finding."""

from dataclasses import dataclass

from collegium.api.status import Finding
from collegium.decisions import verdict
from collegium.decisions.caveats import caveats
from collegium.decisions.lifecycle import events
from collegium.decisions.lifecycle.state import CampaignState
from collegium_archive.commands.lifecycle import Lifecycle
from collegium_archive.stores.campaigns import CampaignStore
from collegium_archive.stores.item_uses import ItemUseStore
from collegium_archive.stores.record.store import RecordStore
from collegium_archive.stores.runs import RunStore
from collegium_archive.stores.tasks import TaskStore
from collegium_archive.system.workers import WorkerPool


@dataclass(frozen=True)
class FindingCommands:
    lifecycle: Lifecycle
    campaigns: CampaignStore
    record: RecordStore
    runs: RunStore
    tasks: TaskStore
    item_uses: ItemUseStore
    workers: WorkerPool

    async def conclude(self, uid: str) -> None:
        """It does nothing unless the campaign awaits its finding."""
        judged = self.campaigns.get(uid)
        if not judged.awaits_finding:
            return
        finding = await self._judge(judged)
        with self.lifecycle.changing(uid) as change:
            # A raised budget may have reopened the search meanwhile.
            if change.campaign.awaits_finding and change.campaign.finalists == judged.finalists:
                more = {
                    "sealed_uses": self._count_use(judged, finding),
                    "caveats": caveats(self.record.view(uid).authors(), judged.unconfined or ()),
                }
                change.apply(events.Judged(finding.model_copy(update=more)))

    async def _judge(self, campaign: CampaignState) -> Finding:
        assert campaign.finalists and campaign.baseline and campaign.baseline.commit
        baseline, *finalists = [
            verdict.Measured(commit, self.runs.sealed_reports(campaign.uid, commit))
            for commit in (campaign.baseline.commit, *campaign.finalists.commits)
        ]
        if finalists and not baseline.reports:
            why = "No item is sealed"
            if self.tasks.of(campaign).sealed:
                why = "This library has used every sealed item for development"
            message = f"{why}, so nothing can judge the best development score, which is optimistic."
            return Finding(verdict="Inconclusive", message=message, commit=finalists[0].commit)
        groups = [item.group for item in self.tasks.sealed_items(campaign)]
        alpha = float(campaign.spec.confirmation.alpha)
        return await self.workers.run(verdict.judge, campaign.rules, groups, baseline, finalists, alpha)

    def _count_use(self, campaign: CampaignState, finding: Finding) -> int | None:
        """Sealed items are used up by what a verdict tells of them, and by nothing else."""
        assert campaign.finalists
        if campaign.finalists.uses or finding.verdict in ("Inconclusive", "NoCandidate"):
            return campaign.finalists.uses
        if campaign.rules.evidence != "items":
            return None
        return self.item_uses.seal(campaign, self.tasks.sealed_items(campaign))

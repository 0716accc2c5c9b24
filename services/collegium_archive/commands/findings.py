"""The last sealed run is in, and the campaign gets its finding."""

from dataclasses import dataclass

from collegium.api.status import GAIN_HELD, Finding
from collegium.decisions import verdict
from collegium.decisions.caveats import MAY_BE_A_LEAK, about_evidence, caveats
from collegium.decisions.lifecycle import events
from collegium.decisions.lifecycle.leasing import affords_repeats
from collegium.decisions.lifecycle.state import CampaignState
from collegium.decisions.measured import Measured
from collegium.decisions.repeating import MoreRuns, more_runs
from collegium_archive.commands.lifecycle import Lifecycle
from collegium_archive.stores.calls import CallStore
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
    calls: CallStore
    tasks: TaskStore
    item_uses: ItemUseStore
    workers: WorkerPool

    async def conclude(self, uid: str) -> None:
        """It does nothing unless the campaign awaits its finding. It may queue more sealed runs instead."""
        judged = self.campaigns.find(uid)
        if judged is None or not judged.awaits_finding:
            return
        assert judged.finalists and judged.baseline and judged.baseline.commit
        baseline, *finalists = [
            Measured(commit, self.runs.sealed_reports(uid, commit))
            for commit in (judged.baseline.commit, *judged.finalists.commits)
        ]
        finding = await self._judge(judged, baseline, finalists)
        with self.lifecycle.changing(uid) as change:
            campaign = change.campaign
            # A raised budget may have reopened the search meanwhile.
            if not campaign.awaits_finding or campaign.finalists != judged.finalists:
                return
            if more := self._more_runs(campaign, finding, baseline, finalists):
                change.apply(events.RepeatsNeeded(more))
            else:
                change.apply(events.Judged(self._with_caveats(campaign, finding)))

    async def _judge(self, campaign: CampaignState, baseline: Measured, finalists: list[Measured]) -> Finding:
        if finalists and not baseline.reports:
            why = "No item is sealed"
            if self.tasks.of(campaign).sealed:
                why = "This library has used every sealed item for development"
            message = f"{why}, so nothing can judge the best development score, which is optimistic."
            return Finding(verdict="Inconclusive", message=message, commit=finalists[0].commit)
        asked = campaign.spec.confirmation
        return await self.workers.run(
            verdict.judge,
            campaign.rules,
            [item.group for item in self.tasks.sealed_items(campaign)],
            baseline,
            finalists,
            float(asked.alpha),
            minimum_gain=None if asked.minimum_gain is None else float(asked.minimum_gain),
            calls_a_model=campaign.spec.subject_model is not None,
        )

    def _more_runs(
        self, campaign: CampaignState, finding: Finding, baseline: Measured, finalists: list[Measured]
    ) -> MoreRuns:
        first_reports = {one.commit: one.reports[0] for one in (baseline, *finalists) if one.reports}

        def affords(more: MoreRuns) -> bool:
            """If each costs what its solution's first run did."""
            seconds, nano = 0.0, 0
            for commit, count in more.items():
                run = self.runs.first_sealed(campaign.uid, commit)
                seconds += count * first_reports[commit].seconds
                nano += count * self.calls.of_lease(run.id, run.epoch).cost
            return affords_repeats(campaign, seconds, nano)

        repeats, calls_a_model = campaign.spec.confirmation.repeats, campaign.spec.subject_model is not None
        return more_runs(campaign.rules, finding, baseline, finalists, repeats, calls_a_model, affords)

    def _with_caveats(self, campaign: CampaignState, finding: Finding) -> Finding:
        uses = self._count_use(campaign, finding)
        found = caveats(self.record.view(campaign.uid).authors(), campaign.unconfined or ())
        message = finding.message
        if finding.score is not None:
            leaks = self.tasks.of(campaign).leaks
            found += about_evidence(campaign.rules, uses, leaks)
            if leaks and finding.verdict in GAIN_HELD:
                message += f" {MAY_BE_A_LEAK}"
        found += finding.caveats
        return finding.model_copy(update={"sealed_uses": uses, "message": message, "caveats": found})

    def _count_use(self, campaign: CampaignState, finding: Finding) -> int | None:
        """Sealed items are used up by what a verdict tells of them, and by nothing else."""
        assert campaign.finalists
        if campaign.finalists.uses or finding.verdict in ("Inconclusive", "NoCandidate"):
            return campaign.finalists.uses
        if campaign.rules.evidence != "items":
            return None
        return self.item_uses.seal(campaign, self.tasks.sealed_items(campaign))

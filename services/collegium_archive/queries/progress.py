"""What the archive tells drivers of a campaign."""

from collections import Counter
from dataclasses import dataclass
from decimal import Decimal

from collegium.api.plan import AgentProgress, Progress
from collegium.api.status import Forecast, ModelStatus, Spent
from collegium.api.task import TaskNeeds
from collegium.decisions import budget
from collegium.decisions.lifecycle import outages
from collegium.decisions.lifecycle.state import CampaignState
from collegium.providers import Providers
from collegium_archive.queries.obstacles import Obstacles
from collegium_archive.stores.approvals import ApprovalStore
from collegium_archive.stores.totals import Totals, TotalStore
from collegium_archive.system import Clock
from collegium_archive.system.settings import ArchiveSettings


@dataclass(frozen=True)
class ProgressQuery:
    totals: TotalStore
    approvals: ApprovalStore
    obstacles: Obstacles
    providers: Providers
    settings: ArchiveSettings
    clock: Clock

    def of(self, campaign: CampaignState) -> Progress:
        totals, rules = self.totals.of_campaign(campaign.uid), campaign.task_rules
        return Progress(
            uid=campaign.uid,
            namespace=campaign.namespace,
            name=campaign.desired.name,
            revision=campaign.desired.revision,
            phase=campaign.phase,
            task=campaign.task,
            needs=TaskNeeds(requirements=rules.requirements, checkpoint=rules.checkpoint)
            if rules
            else TaskNeeds(),
            notices=self._notices(campaign),
            obstacle=self.obstacles.of(campaign),
            outage=outages.stalled_on(campaign, self.clock()),
            failure=campaign.failure,
            ended=campaign.ended,
            baseline=campaign.baseline,
            forecast=_forecast(campaign),
            best=campaign.best,
            finding=campaign.finding,
            report=campaign.report,
            spent=spent(campaign, totals),
            models=_by_model(totals),
            papers=campaign.papers,
            duplicates=campaign.duplicates,
            diversity=campaign.diversity,
            seconds=campaign.seconds,
            agents=self._agents(campaign),
            open_runs=Counter(run.pool for run in campaign.runs),
            ttl_after_finished=campaign.spec.ttl_after_finished,
            deleted=campaign.deleted,
        )

    def _agents(self, campaign: CampaignState) -> dict[str, AgentProgress]:
        asked = self.approvals.open(campaign.uid)
        waiting = {one.agent: one.as_reason() for one in asked if campaign.awaits(one.agent)}
        return {
            name: AgentProgress(
                stage=entry.stage,
                experiments=entry.experiments,
                finished=entry.finished,
                waiting=waiting.get(name),
                failure=entry.failure,
            )
            for name, entry in sorted(campaign.agents.items())
        }

    def _notices(self, campaign: CampaignState) -> list[str]:
        known = self.providers.providers
        models = [model for model in campaign.desired.models if model.partition("/")[0] in known]
        about_models = [notice for model in models for notice in self.providers.notices(model)]
        unspent = self.bought_nothing(campaign)
        unheard = [
            f"Nothing is sent to {name}: {why}."
            for name in campaign.spec.notify
            if (why := self.settings.why_unheard(name, campaign.namespace))
        ]
        return [*about_models, *unheard, *campaign.notices, *([unspent] if unspent else [])]

    def bought_nothing(self, campaign: CampaignState) -> str | None:
        """What to do about a search whose money was gone before its first experiment."""
        has_run_out = campaign.ended is not None and campaign.ended.reason == "UsdReached"
        if not has_run_out or campaign.outcomes or campaign.allowance is None:
            return None
        enough = self.obstacles.enough_usd(campaign, campaign.allowance)
        return f"budget.usd was spent before the first experiment. Give a new campaign {enough} or more."


def spent(campaign: CampaignState, totals: list[Totals]) -> Spent:
    return Spent(
        usd=budget.to_usd(campaign.spent_nano),
        estimated_usd=budget.to_usd(sum(part.estimated for part in totals)) or None,
        unpriced_calls=sum(part.unpriced for part in totals) or None,
        experiments=campaign.experiments,
        gpu_hours=round(Decimal(campaign.gpu_seconds / 3600), 6),
    )


def budgets(campaign: CampaignState) -> list[tuple[str, float, float]]:
    """The name, the limit and the use of each budget that is set. Pages and metrics show these."""
    limits = campaign.spec.budget
    every = (
        ("usd", limits.usd, campaign.spent_nano / budget.NANO),
        ("experiments", limits.experiments, campaign.experiments),
        ("papers", limits.papers, campaign.papers),
        ("seconds", limits.duration.total_seconds(), campaign.seconds),
        ("gpu_hours", limits.gpu_hours, campaign.gpu_seconds / 3600),
    )
    return [(name, float(limit), used) for name, limit, used in every if limit is not None]


def _by_model(totals: list[Totals]) -> list[ModelStatus]:
    """Of agents' calls."""
    of_agents = [part for part in totals if part.lab]
    statuses = []
    for model in sorted({part.model for part in of_agents}):
        parts = [part for part in of_agents if part.model == model]
        status = ModelStatus(
            name=model,
            usd=budget.to_usd(sum(part.cost for part in parts)),
            experiments=sum(part.experiments for part in parts),
            improvements=sum(part.improvements for part in parts),
            gain=sum(part.gain for part in parts),
        )
        statuses.append(status)
    return statuses


def _forecast(campaign: CampaignState) -> Forecast | None:
    if campaign.allowance is None:
        return None
    experiments = budget.expected_experiments(campaign.spec, campaign.allowance)
    return Forecast(experiments=experiments, detectable=campaign.detectable)

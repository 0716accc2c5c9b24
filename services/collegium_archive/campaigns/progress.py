"""What the archive tells drivers of a campaign."""

import shutil
from decimal import Decimal

from collegium.api.base import Reason
from collegium.api.plan import AgentProgress, Progress
from collegium.api.status import FINISHED, Forecast, Spent
from collegium.decisions import budget
from collegium.decisions.strategies import STRATEGIES
from collegium_archive.archive import Archive
from collegium_archive.campaigns import waiting
from collegium_archive.campaigns.store import Campaign
from collegium_archive.errors import DISK_FULL

LEAST_FREE_BYTES = 2**20


def progress(archive: Archive, campaign: Campaign) -> Progress:
    uid, state = campaign.uid, campaign.state
    approvals = {approval.agent: approval.as_reason() for approval in archive.approvals.open(uid)}
    return Progress(
        uid=uid,
        namespace=campaign.namespace,
        name=campaign.desired.name,
        revision=campaign.desired.revision,
        phase=campaign.phase,
        task=state.task,
        notices=_notices(archive, campaign),
        obstacle=obstacle(archive, campaign),
        outage=waiting.outage(archive, campaign),
        failure=state.failure,
        ended=state.ended,
        baseline=state.baseline,
        forecast=_forecast(campaign),
        best=state.best,
        finding=state.finding,
        report=state.report,
        spent=spent(archive, campaign),
        models=archive.calls.by_model(uid),
        papers=state.papers,
        duplicates=state.duplicates,
        diversity=state.diversity,
        seconds=campaign.seconds,
        agents={
            name: AgentProgress(
                stage=agent.stage,
                experiments=agent.experiments,
                finished=agent.finished,
                waiting=approvals.get(name),
                failure=agent.failure,
            )
            for name, agent in archive.roster.all(uid).items()
        },
        open_runs=archive.runs.count_open(uid),
    )


def spent(archive: Archive, campaign: Campaign) -> Spent:
    totals = archive.calls.totals(campaign.uid)
    return Spent(
        usd=budget.to_usd(totals.cost),
        estimated_usd=budget.to_usd(totals.estimated) or None,
        unpriced_calls=totals.unpriced or None,
        experiments=campaign.state.experiments,
        gpu_hours=round(Decimal(campaign.state.gpu_seconds / 3600), 6),
    )


def budgets(campaign: Campaign, usd: float) -> list[tuple[str, float, float]]:
    """The name, the limit and the use of each budget that is set."""
    limits, state = campaign.spec.budget, campaign.state
    every = (
        ("usd", limits.usd, usd),
        ("experiments", limits.experiments, state.experiments),
        ("papers", limits.papers, state.papers),
        ("seconds", limits.duration.total_seconds(), campaign.seconds),
        ("gpu_hours", limits.gpu_hours, state.gpu_seconds / 3600),
    )
    return [(name, float(limit), used) for name, limit, used in every if limit is not None]


def obstacle(archive: Archive, campaign: Campaign) -> Reason | None:
    """What a person must mend before the campaign goes on."""
    spec, state = campaign.spec, campaign.state
    if campaign.phase in FINISHED:
        return None
    if shutil.disk_usage(archive.folder).free < LEAST_FREE_BYTES:
        return DISK_FULL
    if state.ended:
        return None
    if state.loaded is None:
        return state.task_trouble
    rules = archive.tasks.rules(campaign)
    if rules.asks and spec.subject_model is None:
        message = (
            "The task's solution calls a model. Make the campaign anew, naming one in spec.subjectModel."
        )
        return Reason(reason="NoSubjectModel", message=message)
    has_words = {agent.spec.has_words for agent in campaign.desired.agents}
    if STRATEGIES[spec.strategy].needs_words and has_words == {False}:
        message = (
            f"The {spec.strategy} strategy works through words, and Mutate has none. Add a lab with a model."
        )
        return Reason(reason="StrategyNeedsWords", message=message)
    for model in campaign.desired.models:
        if trouble := archive.providers.obstacle(model, campaign.namespace, spec.budget.usd is not None):
            return trouble
    before_baseline = budget.Allowance(lease_seconds=rules.timeout.total_seconds() + budget.LEASE_SLACK)
    return None if state.outcomes else budget.shortfall(spec, state.allowance or before_baseline)


def _notices(archive: Archive, campaign: Campaign) -> list[str]:
    providers = archive.providers
    models = [model for model in campaign.desired.models if model.partition("/")[0] in providers.providers]
    return [notice for model in models for notice in providers.notices(model)] + campaign.state.notices


def _forecast(campaign: Campaign) -> Forecast | None:
    allowance = campaign.state.allowance
    if allowance is None:
        return None
    experiments = budget.expected_experiments(campaign.spec, allowance)
    return Forecast(experiments=experiments, detectable=campaign.state.detectable)

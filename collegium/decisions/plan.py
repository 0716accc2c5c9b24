"""From a campaign, its labs and what is observed, to its status and what should exist."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from collegium.api.base import Reason
from collegium.api.campaign import Campaign
from collegium.api.lab import ResearchLab
from collegium.api.plan import Agent, Desired, Observed, Plan, Progress
from collegium.api.status import FINISHED, MAX_AGENT_LINES, AgentStatus, CampaignStatus, Phase, Rounded
from collegium.decisions import workloads as wanted
from collegium.decisions.conditions import conditions
from collegium.figures import all_apart, apart


def plan(
    campaign: Campaign,
    labs: Mapping[str, ResearchLab],
    progress: Progress | None,
    workloads: Sequence[Observed],
    now: datetime,
) -> Plan:
    agents = _agents(campaign, labs)
    if campaign.status.phase in FINISHED:
        return _stay_finished(campaign, agents, progress)

    observed = {workload.name: workload for workload in workloads}
    missing_lab = _missing_lab(campaign, labs)
    obstacle = missing_lab or (progress.obstacle if progress else None)
    phase = _phase(campaign, progress, obstacle)
    lines = [wanted.agent_status(agent, phase, progress, observed) for agent in agents]
    if phase in ("Confirming", *FINISHED):
        lines = wanted.with_earlier_crashes(lines, campaign.status.agents)
    planned = wanted.workloads(campaign, agents, phase, progress, observed, now)
    trouble = next(filter(None, (wanted.trouble(workload, observed) for workload in planned)), None)
    stalled = obstacle or (progress and progress.outage) or trouble

    status = _measurements(progress).model_copy(
        update={
            "phase": phase,
            "observed_generation": campaign.metadata.generation,
            "agents": lines[:MAX_AGENT_LINES],
            "conditions": conditions(campaign, phase, progress, stalled, now, bool(agents)),
        }
    )
    ended = _no_agent_left(lines) if phase == "Running" else None
    idle = wanted.idle_agents(lines, phase, progress)
    desired = _desired(campaign, agents, phase, idle, ended, stalled=missing_lab or trouble)
    return Plan(status=_with_rounded(status), workloads=planned, desired=desired)


def _agents(campaign: Campaign, labs: Mapping[str, ResearchLab]) -> list[Agent]:
    return [
        Agent(name=f"{name}-{replica}", lab=name, spec=labs[name].spec.model_copy(update={"replicas": 1}))
        for name in (lab.name for lab in campaign.spec.labs if lab.name in labs)
        for replica in range(labs[name].spec.replicas)
    ]


def _stay_finished(campaign: Campaign, agents: list[Agent], progress: Progress | None) -> Plan:
    status = campaign.status.model_copy(update={"observed_generation": campaign.metadata.generation})
    status = _with_rounded(status)
    if progress is None:
        return Plan(status=status)
    if progress.phase in FINISHED and progress.ttl_after_finished == campaign.spec.ttl_after_finished:
        return Plan(status=status)
    idle = wanted.idle_agents(status.agents, status.phase, progress)
    return Plan(status=status, desired=_desired(campaign, agents, status.phase, idle))


def _missing_lab(campaign: Campaign, labs: Mapping[str, ResearchLab]) -> Reason | None:
    missing = [lab.name for lab in campaign.spec.labs if lab.name not in labs]
    if not missing:
        return None
    unused = sorted(labs.keys() - {lab.name for lab in campaign.spec.labs})
    known = f" These labs exist, and are not named there: {', '.join(unused)}." if unused else ""
    return Reason(
        reason="LabNotFound",
        message=f"Waiting for ResearchLab {', '.join(missing)} in namespace {campaign.metadata.namespace}. "
        f"Create it, or correct spec.labs.{known}",
    )


def _phase(campaign: Campaign, progress: Progress | None, obstacle: Reason | None) -> Phase:
    if progress and progress.failure:
        return "Failed"
    if progress and progress.report is not None:
        return "Completed"
    if campaign.spec.suspend:
        return "Suspended"
    if progress is None or progress.task is None:
        return "Pending"
    if progress.baseline is None:
        return "Pending" if obstacle else "Baselining"
    return "Confirming" if progress.ended else "Running"


def _no_agent_left(lines: list[AgentStatus]) -> Reason | None:
    if not lines or any(line.state not in ("Failed", "Finished") for line in lines):
        return None
    if any(line.state == "Finished" for line in lines):
        return Reason(reason="AgentsFinished", message="Every agent has finished.")
    first = lines[0]
    return Reason(
        reason="AgentsFailed", message=f"Every agent failed. {first.name} ({first.reason}): {first.message}"
    )


def _measurements(progress: Progress | None) -> CampaignStatus:
    if progress is None:
        return CampaignStatus()
    return CampaignStatus(
        baseline=progress.baseline,
        forecast=progress.forecast,
        best=progress.best,
        finding=progress.finding,
        spent=progress.spent,
        models=progress.models,
        notices=progress.notices,
        papers=progress.papers,
        duplicates=progress.duplicates,
        diversity=progress.diversity,
    )


def _with_rounded(status: CampaignStatus) -> CampaignStatus:
    if status.baseline is None:
        return status
    shown = all_apart([scored.score for scored in (status.baseline, status.best) if scored])
    finding, sealed = status.finding, None
    if finding and finding.score is not None and finding.baseline is not None:
        sealed, _ = apart(finding.score, finding.baseline)
    best = shown[status.best.score] if status.best else None
    rounded = Rounded(baseline=shown[status.baseline.score], best=best, sealed=sealed)
    return status.model_copy(update={"rounded": rounded})


def _desired(
    campaign: Campaign,
    agents: list[Agent],
    phase: Phase,
    idle: dict[str, AgentStatus],
    ended: Reason | None = None,
    stalled: Reason | None = None,
) -> Desired:
    metadata = campaign.metadata
    return Desired(
        namespace=metadata.namespace,
        name=metadata.name,
        spec=campaign.spec,
        agents=agents,
        phase=phase,
        ended=ended,
        stalled=stalled,
        idle_agents=idle,
    )

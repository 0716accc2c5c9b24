"""From a campaign, its labs and what is observed, to its status and what should exist."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from collegium.api.base import Reason
from collegium.api.campaign import Campaign
from collegium.api.lab import ResearchLab
from collegium.api.plan import Agent, Desired, Observed, Plan, Progress
from collegium.api.status import FINISHED, MAX_AGENT_LINES, AgentStatus, CampaignStatus, Phase
from collegium.decisions import workloads as wanted
from collegium.decisions.conditions import conditions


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
    obstacle = _missing_lab(campaign, labs) or (progress.obstacle if progress else None)
    phase = _phase(campaign, progress, obstacle)
    lines = [wanted.agent_status(agent, phase, progress, observed) for agent in agents]
    planned = wanted.workloads(campaign, agents, phase, progress, observed, now)
    troubles = (wanted.trouble(workload, observed) for workload in planned)
    stalled = obstacle or (progress and progress.outage) or next(filter(None, troubles), None)

    status = _measurements(progress).model_copy(
        update={
            "phase": phase,
            "observed_generation": campaign.metadata.generation,
            "agents": lines[:MAX_AGENT_LINES],
            "conditions": conditions(campaign, phase, progress, stalled, now, bool(agents)),
        }
    )
    ended = _no_agent_left(lines) if phase == "Running" else None
    return Plan(status=status, workloads=planned, desired=_desired(campaign, agents, phase, ended))


def _agents(campaign: Campaign, labs: Mapping[str, ResearchLab]) -> list[Agent]:
    return [
        Agent(name=f"{name}-{replica}", lab=name, spec=labs[name].spec.model_copy(update={"replicas": 1}))
        for name in (lab.name for lab in campaign.spec.labs if lab.name in labs)
        for replica in range(labs[name].spec.replicas)
    ]


def _stay_finished(campaign: Campaign, agents: list[Agent], progress: Progress | None) -> Plan:
    status = campaign.status.model_copy(update={"observed_generation": campaign.metadata.generation})
    if progress is None or progress.phase in FINISHED:
        return Plan(status=status)
    return Plan(status=status, desired=_desired(campaign, agents, status.phase, None))


def _missing_lab(campaign: Campaign, labs: Mapping[str, ResearchLab]) -> Reason | None:
    missing = [lab.name for lab in campaign.spec.labs if lab.name not in labs]
    if not missing:
        return None
    return Reason(
        reason="LabNotFound",
        message=f"Waiting for ResearchLab {', '.join(missing)} in namespace {campaign.metadata.namespace}. "
        "Create it, or correct spec.labs.",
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


def _desired(campaign: Campaign, agents: list[Agent], phase: Phase, ended: Reason | None) -> Desired:
    metadata = campaign.metadata
    return Desired(
        namespace=metadata.namespace,
        name=metadata.name,
        spec=campaign.spec,
        agents=agents,
        phase=phase,
        ended=ended,
    )

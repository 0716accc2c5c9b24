"""Which agents and sandboxes a campaign should have, and how its agents are doing."""

from collections.abc import Mapping
from datetime import datetime, timedelta

from collegium.api.base import Reason
from collegium.api.campaign import Campaign
from collegium.api.plan import INSTALLER, Agent, AgentProgress, Observed, Progress, Workload, revision_of
from collegium.api.runs import Pool
from collegium.api.status import AgentState, AgentStatus, Phase

RETRY_FAILED_SANDBOX = timedelta(seconds=30)
_CRASHED = Reason(reason="Crashed", message="Its process kept exiting. Read its log.")


def workloads(
    campaign: Campaign,
    agents: list[Agent],
    phase: Phase,
    progress: Progress | None,
    observed: Mapping[str, Observed],
    now: datetime,
) -> list[Workload]:
    if progress is None or phase not in ("Baselining", "Running", "Confirming"):
        return []
    wanted = []
    if progress.needs.requirements:
        # It stays once it has succeeded, since that is how the next plan knows.
        seen = observed.get(INSTALLER)
        if not (seen and _has_backed_off(seen, now)):
            wanted.append(Workload(name=INSTALLER, needs=progress.needs))
        if seen is None or seen.state != "Succeeded":
            return wanted
    sandboxes = _sandboxes(campaign, _pool(phase, progress), progress, observed, now)
    wanted += sandboxes
    if phase != "Running" or progress.obstacle or _are_crowded_out(sandboxes, observed):
        return wanted
    at_work = [agent for agent in agents if _has_work(agent, progress, observed)]
    return wanted + [Workload(name=_name(agent), agent=agent, needs=progress.needs) for agent in at_work]


def install_failed(cause: str) -> Reason:
    return Reason(
        reason="InstallFailed",
        message=f"The task's requirements were not installed, and nothing was spent. {cause}",
    )


def trouble(workload: Workload, observed: Mapping[str, Observed]) -> Reason | None:
    """What stalls the campaign. One failed agent does not: the others go on."""
    seen = observed.get(workload.name)
    if seen is None or (workload.agent and seen.state == "Failed"):
        return None
    return seen.trouble


def agent_status(
    agent: Agent, phase: Phase, progress: Progress | None, observed: Mapping[str, Observed]
) -> AgentStatus:
    known = _known(agent, progress)
    seen = observed.get(_name(agent))
    state: AgentState
    if known.failure:
        state, why = "Failed", known.failure
    elif seen and seen.state == "Failed":
        state, why = "Failed", seen.trouble or _CRASHED
    elif known.finished or _has_exited(agent, seen) or phase in ("Confirming", "Completed", "Failed"):
        state, why = "Finished", None
    elif phase == "Running" and seen and seen.state == "Running":
        state, why = "Waiting" if known.waiting else "Running", known.waiting
    else:
        state, why = "Waiting", seen.trouble if seen else None
    return AgentStatus(
        name=agent.name,
        state=state,
        stage=None if state == "Finished" else known.stage,
        experiments=known.experiments,
        reason=why and why.reason,
        message=why and why.message[:500],
    )


def with_earlier_crashes(lines: list[AgentStatus], earlier: list[AgentStatus]) -> list[AgentStatus]:
    """The end of the search removes every agent's process, and one that had crashed has not finished."""
    crashed = {line.name: line for line in earlier if line.state == "Failed"}
    return [crashed.get(line.name, line) if line.state == "Finished" else line for line in lines]


def idle_agents(lines: list[AgentStatus], phase: Phase, progress: Progress | None) -> dict[str, AgentStatus]:
    """What the archive cannot know. Stages and counts are left out, as each change costs it a write."""
    idle = {}
    for line in lines:
        known = (progress.agents.get(line.name) if progress else None) or AgentProgress()
        if line.state == "Finished":
            is_news = phase == "Running" and not known.finished
        else:
            is_news = line.reason not in (
                None,
                *(why.reason for why in (known.failure, known.waiting) if why),
            )
        if is_news:
            idle[line.name] = line.model_copy(update={"stage": None, "experiments": 0})
    return idle


def _name(agent: Agent) -> str:
    return f"{agent.name}-{agent.revision[:6]}"


def _known(agent: Agent, progress: Progress | None) -> AgentProgress:
    return progress.agents.get(agent.name, AgentProgress()) if progress else AgentProgress()


def _has_work(agent: Agent, progress: Progress, observed: Mapping[str, Observed]) -> bool:
    """An agent that exited with work left is dropped for one plan, and so made anew by the next."""
    known, seen = _known(agent, progress), observed.get(_name(agent))
    return _has_exited(agent, seen) or not (
        known.failure or known.finished or (seen and seen.state == "Succeeded")
    )


def _has_exited(agent: Agent, seen: Observed | None) -> bool:
    """A user's program is done when it says so. Its workload stays, or it would be started again."""
    return agent.spec.command is not None and seen is not None and seen.state == "Succeeded"


def _are_crowded_out(sandboxes: list[Workload], observed: Mapping[str, Observed]) -> bool:
    """Agents that fill a quota would wait for ever on the sandbox that they keep out, so they give way."""
    troubles = [trouble(sandbox, observed) for sandbox in sandboxes]
    return bool(troubles) and all(why and why.reason == "QuotaExceeded" for why in troubles)


def _pool(phase: Phase, progress: Progress) -> Pool:
    return "confirmation" if phase == "Confirming" and not progress.open_runs.get("search") else "search"


def _sandboxes(
    campaign: Campaign, pool: Pool, progress: Progress, observed: Mapping[str, Observed], now: datetime
) -> list[Workload]:
    sandbox = campaign.spec.sandbox
    revision = revision_of(sandbox.model_copy(update={"parallelism": 1}))[:6]
    names = [f"sandbox-{pool}-{slot}-{revision}" for slot in range(sandbox.parallelism)]
    runs = progress.open_runs.get(pool, 0)
    kept = [name for name in names if name in observed and _stays(observed[name], runs, now)]
    new = [name for name in names if name not in observed][: max(0, runs - len(kept))]
    return [Workload(name=name, pool=pool, needs=progress.needs) for name in kept + new]


def _has_backed_off(seen: Observed, now: datetime) -> bool:
    return seen.state == "Failed" and now - (seen.since or now) >= RETRY_FAILED_SANDBOX


def _stays(sandbox: Observed, runs: int, now: datetime) -> bool:
    """A running sandbox exits by itself when idle. A failed one stays a while, to be seen and to back off."""
    if sandbox.state == "Failed":
        return not _has_backed_off(sandbox, now)
    # A quick run can end before Kubernetes says that its pod has started, so a healthy one is not removed.
    is_wanted = runs > 0 or sandbox.trouble is None
    return sandbox.state == "Running" or (sandbox.state == "Waiting" and is_wanted)

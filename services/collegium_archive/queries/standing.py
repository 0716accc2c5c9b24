"""How a campaign and its agents stand, and why, in the words that pages show.

A phase alone would mislead: a campaign is still Running while it waits for a person, or after a kill.
"""

from dataclasses import dataclass

from collegium.api.approvals import Approval
from collegium.api.base import Reason
from collegium.api.plan import Progress
from collegium.api.status import FINISHED
from collegium.decisions.lifecycle import outages
from collegium.decisions.lifecycle.machine import ATTENDED_SECONDS
from collegium.decisions.lifecycle.state import CampaignState
from collegium_archive.queries.progress import ProgressQuery
from collegium_archive.stores.approvals import ApprovalStore
from collegium_archive.system import Clock
from collegium_archive.system.heartbeats import Heartbeats
from collegium_archive.system.live_output import described

_SUSPENDED = Reason(
    reason="Suspended", message="Its agents and its clock stand still. Set spec.suspend to false to go on."
)
_STOPPED = Reason(
    reason="RunStopped", message="`collegium run` has stopped. The same command resumes the campaign."
)
_KILLED = Reason(
    reason="RunKilled",
    message="`collegium run` ended before the campaign did, as when it is killed or the machine restarts. "
    "Nothing that was recorded is lost, and the same command resumes.",
)
_UNATTENDED = Reason(
    reason="Unattended",
    message=f"Nothing has worked on it for over {ATTENDED_SECONDS} seconds. On a cluster, look at the "
    "operator's pod. Otherwise `collegium run` resumes it.",
)


@dataclass(frozen=True)
class AgentStanding:
    """What one participant is doing."""

    state: str
    detail: str = ""


@dataclass(frozen=True)
class Standing:
    campaign: CampaignState
    progress: Progress
    halt: Reason | None
    """Why nothing is driving it."""
    hindrance: Reason | None
    """What failed it, or what it waits for."""
    approvals: list[Approval]

    @property
    def state(self) -> str:
        phase = self.campaign.phase
        if phase in FINISHED:
            return phase
        if self.halt is _SUSPENDED:
            return "Suspended"
        if self.hindrance and self.halt in (None, _STOPPED):
            return "Stalled"
        if self.halt:
            return "Stopped"
        return "Waiting" if self.approvals else phase

    @property
    def is_at_work(self) -> bool:
        return self.campaign.active and self.halt is None

    @property
    def failed_agents(self) -> list[str]:
        return [agent.name for agent in self.campaign.desired.agents if self._failure(agent.name)]

    def activity(self, name: str) -> AgentStanding:
        campaign, entry = self.campaign, self.campaign.entry(name)
        seen = campaign.desired.idle_agents.get(name)
        if failure := self._failure(name):
            return AgentStanding("Failed", failure)
        if campaign.failure and not campaign.ended:
            return AgentStanding("Stopped", "The campaign failed.")
        if entry.finished or campaign.ended or (seen and seen.state == "Finished"):
            return AgentStanding("Finished")
        if self.halt:
            return AgentStanding("Suspended" if self.halt is _SUSPENDED else "Stopped")
        if seen:
            return AgentStanding("Waiting", seen.message or "")
        if approval := next((one for one in self.approvals if one.agent == name), None):
            return AgentStanding("Waiting", f"for your approval of its {approval.stage}")
        run = next((run for run in campaign.runs if run.agent == name), None)
        if outage := campaign.outages.get(outages.RUNS if run else name):
            return AgentStanding("Waiting", f"for its provider. {outage.failure.message}")
        if run:
            return AgentStanding("Running" if run.state == "leased" else "Queued", described(run))
        if campaign.agent(name) is None:
            return AgentStanding("Idle")
        if not campaign.searching or self.progress.obstacle:
            return AgentStanding(
                "Idle", "until the campaign goes on" if campaign.baseline else "until the search"
            )
        if not entry.started:
            return AgentStanding("Starting")
        return AgentStanding("Working", f"in its {entry.stage} stage" if entry.stage else "")

    def _failure(self, name: str) -> str | None:
        if failure := self.campaign.entry(name).failure:
            return failure.message
        seen = self.campaign.desired.idle_agents.get(name)
        return (seen.message or "It crashed.") if seen and seen.state == "Failed" else None


@dataclass(frozen=True)
class StandingQuery:
    progress: ProgressQuery
    approvals: ApprovalStore
    heartbeats: Heartbeats
    clock: Clock
    has_driver: bool
    """False for an archive that was started only to be read, which shows that no `collegium run` is alive."""

    def of(self, campaign: CampaignState) -> Standing:
        progress = self.progress.of(campaign)
        if campaign.phase in FINISHED:
            return Standing(campaign, progress, None, campaign.failure, [])
        hindrance = progress.obstacle or progress.outage or campaign.desired.stalled
        approvals = [one for one in self.approvals.open(campaign.uid) if campaign.awaits(one.agent)]
        return Standing(campaign, progress, self._halt(campaign, hindrance), hindrance, approvals)

    def _halt(self, campaign: CampaignState, hindrance: Reason | None) -> Reason | None:
        if campaign.phase == "Suspended":
            return _SUSPENDED if campaign.spec.suspend else _STOPPED
        if not self.has_driver:
            # `collegium run` ends by itself when a campaign cannot begin.
            return _STOPPED if campaign.phase == "Pending" and hindrance else _KILLED
        attended_at = max(campaign.attended_at, self.heartbeats.heard(campaign.uid).attended_at)
        return _UNATTENDED if campaign.active and self.clock() - attended_at >= ATTENDED_SECONDS else None

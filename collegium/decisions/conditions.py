"""A campaign's conditions."""

from datetime import datetime

from collegium.api.base import Reason
from collegium.api.campaign import Campaign
from collegium.api.kubernetes import Condition
from collegium.api.plan import Progress
from collegium.api.status import FINISHED, Phase

MAX_MESSAGE = 2000
_ACTIVITIES: dict[Phase, str] = {
    "Pending": "Loading the task.",
    "Baselining": "Scoring the task's own solution.",
    "Running": "Agents are searching.",
    "Suspended": "Set spec.suspend to false to go on.",
    "Confirming": "Trying the finalists on sealed evidence.",
}
_NO_AGENTS = Reason(reason="NoAgents", message="No lab has a replica, so only people can submit.")


def conditions(
    campaign: Campaign,
    phase: Phase,
    progress: Progress | None,
    stalled: Reason | None,
    now: datetime,
    has_agents: bool = True,
) -> list[Condition]:
    headline = _NO_AGENTS if phase == "Running" and not has_agents else _headline(phase, progress)
    active = phase not in (*FINISHED, "Suspended")
    stalled = stalled if active else None
    truths = {
        "Complete": phase == "Completed",
        "Failed": phase == "Failed",
        "Suspended": phase == "Suspended",
        # Flux and kstatus know of no Failed condition: Stalled is how they learn to stop waiting.
        "Stalled": stalled is not None or phase == "Failed",
        "Reconciling": active and stalled is None,
        "Ready": phase == "Completed",
    }
    why = stalled or headline
    before = {(c.type, c.status == "True"): c.last_transition_time for c in campaign.status.conditions}
    return [
        Condition(
            type=name,
            status="True" if holds else "False",
            reason=why.reason if holds or name == "Ready" else phase,
            message=why.message[:MAX_MESSAGE] if holds or name == "Ready" else "",
            last_transition_time=before.get((name, holds), now.replace(microsecond=0)),
            observed_generation=campaign.metadata.generation,
        )
        for name, holds in truths.items()
    ]


def _headline(phase: Phase, progress: Progress | None) -> Reason:
    if progress and progress.failure:
        return progress.failure
    ended = f"{progress.ended.message} " if progress and progress.ended else ""
    if phase == "Completed" and progress and progress.finding:
        return Reason(reason=progress.finding.verdict, message=ended + progress.finding.message)
    return Reason(reason=phase, message=ended + _ACTIVITIES[phase])

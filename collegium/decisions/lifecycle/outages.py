"""Whether a provider's failure holds a campaign up."""

from collegium.api.base import Reason
from collegium.decisions.lifecycle.state import CampaignState, Outage

RUNS = ""
"""In place of an agent's name: the campaign's candidates, which all call one model."""
PATIENCE_SECONDS = 30
"""A passing failure stalls a campaign once no call has been answered for so long."""


def stalled_on(campaign: CampaignState, now: float) -> Reason | None:
    """A failure that needs a person comes before a passing one."""
    stalling = _stalling(campaign, now)
    if not stalling:
        return None
    failures = [outage.failure for outage in stalling.values()]
    failure = next((failure for failure in failures if failure.kind == "needsPerson"), failures[0])
    ending = "it answers" if failure.kind == "passing" else "that is mended"
    message = f"{failure.message.rstrip('.')}. The campaign goes on by itself once {ending}."
    return Reason(reason=failure.reason, message=message)


def is_halted(campaign: CampaignState, now: float) -> bool:
    """Whether nothing can get done meanwhile. While another lab works on, the campaign's clock runs."""
    stalling = _stalling(campaign, now)
    return bool(stalling) and (RUNS in stalling or _working(campaign) <= stalling.keys())


def _stalling(campaign: CampaignState, now: float) -> dict[str, Outage]:
    """The outages that count, and whose caller is still there to try again."""
    if not campaign.active or not campaign.outages:
        return {}
    working, found = _working(campaign), {}
    for caller, outage in campaign.outages.items():
        if agent := campaign.agent(caller):
            is_waiting = caller in working and outage.model in agent.spec.models
        else:
            is_waiting = caller == RUNS and bool(campaign.runs)
        counts = outage.failure.kind == "needsPerson" or now - outage.since >= PATIENCE_SECONDS
        if is_waiting and counts:
            found[caller] = outage
    return found


def _working(campaign: CampaignState) -> set[str]:
    if not campaign.searching:
        return set()
    return {agent.name for agent in campaign.desired.agents if not campaign.entry(agent.name).is_gone}

"""Whether a provider's failure holds a campaign up."""

from collegium.api.base import Reason
from collegium_archive.archive import Archive
from collegium_archive.campaigns.store import Campaign
from collegium_archive.ledger.outages import RUNS, Outage


def outage(archive: Archive, campaign: Campaign) -> Reason | None:
    """What the campaign is stalled on. A failure that needs a person comes before a passing one."""
    stalling = _stalling(archive, campaign)
    if not stalling:
        return None
    failure = min((one.failure for one in stalling.values()), key=lambda failure: failure.kind)
    ending = "it answers" if failure.kind == "passing" else "that is mended"
    message = f"{failure.message.rstrip('.')}. The campaign goes on by itself once {ending}."
    return Reason(reason=failure.reason, message=message)


def is_halted(archive: Archive, campaign: Campaign) -> bool:
    """Whether nothing can get done meanwhile. While another lab works on, the campaign's clock runs."""
    stalling = _stalling(archive, campaign)
    return bool(stalling) and (RUNS in stalling or _working(archive, campaign) <= stalling.keys())


def _stalling(archive: Archive, campaign: Campaign) -> dict[str, Outage]:
    """Those whose caller is still there to try again."""
    now, found = archive.clock(), {}
    outages = archive.outages.of(campaign.uid) if campaign.active else {}
    working = _working(archive, campaign) if outages else set()
    for name, one in outages.items():
        if agent := campaign.agent(name):
            is_waiting = name in working and one.model in agent.spec.models
        else:
            is_waiting = name == RUNS and bool(archive.runs.open(campaign.uid))
        if is_waiting and one.stalls(now):
            found[name] = one
    return found


def _working(archive: Archive, campaign: Campaign) -> set[str]:
    if not campaign.searching:
        return set()
    states = archive.roster.all(campaign.uid)
    gone = {name for name, state in states.items() if state.finished or state.failure}
    return {agent.name for agent in campaign.desired.agents} - gone

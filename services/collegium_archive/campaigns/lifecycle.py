"""Moves a campaign on: queues its baseline, ends its search, and begins its confirmation."""

from collegium.api.base import Reason
from collegium.api.record import PLATFORM, Submission
from collegium.api.scalars import format_duration
from collegium.decisions import budget
from collegium.decisions.fingerprint import fingerprint
from collegium_archive.agents.roster import DUPLICATES_IN_A_ROW
from collegium_archive.archive import Archive
from collegium_archive.campaigns import confirmation
from collegium_archive.campaigns.progress import obstacle
from collegium_archive.campaigns.store import Campaign
from collegium_archive.ledger import settlements
from collegium_archive.preprints import report
from collegium_archive.queue import leases, results

QUIET_SECONDS = 60
"""How long a closing search waits for an agent that has gone silent."""
_BUDGETS = {
    "ExperimentsReached": "experiments",
    "UsdReached": "usd",
    "GpuHoursReached": "gpu_hours",
    "PapersReached": "papers",
    "DurationReached": "duration",
}


def advance(archive: Archive, uid: str) -> None:
    """Takes whatever step is due. It may be called at any time, and any number of times."""
    campaign = archive.campaigns.get(uid)
    if not campaign.active or campaign.state.loaded is None:
        return
    if campaign.state.baseline is None:
        _baseline(archive, campaign)
    elif campaign.state.ended is None:
        _search(archive, campaign)
    else:
        confirmation.advance(archive, campaign)


def fail(archive: Archive, uid: str, failure: Reason) -> None:
    with archive.changing(uid):
        leases.cancel(archive, archive.campaigns.get(uid), "The campaign ended.")
        settlements.lapse_all(archive, uid)
        campaign = archive.campaigns.update(uid, failure=failure)
        if campaign.state.baseline:
            report.post(archive, campaign)


def reopen(archive: Archive, old: Campaign, new: Campaign) -> None:
    """Goes on with a search whose budget has been raised. Call it inside a transaction.

    Until the finding nobody sees a sealed result, so those that are in can be thrown away.
    """
    uid, reached = new.uid, new.state.ended or new.state.closing
    field = _BUDGETS.get(reached.reason) if reached else None
    if field is None or (before := getattr(old.spec.budget, field)) is None:
        return
    after = getattr(new.spec.budget, field)
    if after is not None and after <= before:
        return
    if new.state.frozen:
        leases.cancel(archive, new, "The search goes on.")
        archive.runs.forget_sealed(uid)
    archive.campaigns.update(uid, closing=None, ended=None, frozen=None)
    # The driver had not heard of this when it said that every agent has finished.
    archive.campaigns.put(uid, new.desired.model_copy(update={"ended": None}))
    for name in archive.roster.all(uid):
        archive.roster.update(uid, name, finished=False)


def _baseline(archive: Archive, campaign: Campaign) -> None:
    if campaign.seconds > campaign.spec.budget.duration.total_seconds():
        message = "budget.duration passed before the baseline was scored. Is the sandbox able to start?"
        fail(archive, campaign.uid, Reason(reason="DurationReached", message=message))
    elif not archive.runs.open(campaign.uid, "search") and not obstacle(archive, campaign):
        task = archive.tasks.of(campaign)
        submission = Submission.model_construct(parents=[], description="The baseline", files=task.solution)
        with archive.changing(campaign.uid):
            archive.runs.submit(campaign, "baseline", PLATFORM, submission, fingerprint(task.solution))
            if task.rules.evidence == "items":
                archive.item_uses.develop(campaign, task.development)


def _search(archive: Archive, campaign: Campaign) -> None:
    uid, state = campaign.uid, campaign.state
    if cut := _cut_off(campaign):
        with archive.changing(uid):
            leases.cancel(archive, campaign, cut.message)
            archive.campaigns.update(uid, ended=cut)
        return
    if _only_duplicates_are_left(archive, campaign):
        message = f"Every agent that is left has submitted {DUPLICATES_IN_A_ROW} duplicates in a row."
        _end(archive, uid, Reason(reason="OnlyDuplicates", message=message))
        return
    if campaign.desired.ended and not archive.runs.open(uid, "search"):
        if state.best is None and campaign.desired.ended.reason == "AgentsFailed":
            fail(archive, uid, campaign.desired.ended)
            return
        _end(archive, uid, state.closing or campaign.desired.ended)
        return
    results.conclude_hypotheses(archive, campaign)
    experiments = campaign.spec.budget.experiments
    if state.closing is None and experiments and state.experiments >= experiments:
        message = f"The budget of {experiments} experiment{'s' * (experiments > 1)} was spent."
        closing = Reason(reason="ExperimentsReached", message=message)
        with archive.changing(uid):
            state = archive.campaigns.update(uid, closing=closing).state
    if state.closing and _agents_are_done(archive, campaign):
        _end(archive, uid, state.closing)


def _end(archive: Archive, uid: str, reason: Reason) -> None:
    with archive.changing(uid):
        archive.campaigns.update(uid, ended=reason)


def _cut_off(campaign: Campaign) -> Reason | None:
    """The ends after which nothing that an agent is working on can be of use."""
    limits, state = campaign.spec.budget, campaign.state
    if state.allowance and campaign.seconds >= budget.search_seconds(campaign.spec, state.allowance):
        message = f"The search used its share of {format_duration(limits.duration)}."
        return state.closing or Reason(reason="DurationReached", message=message)
    if limits.papers and state.papers >= limits.papers:
        message = f"The budget of {limits.papers} paper{'s' * (limits.papers > 1)} was reached."
        return Reason(reason="PapersReached", message=message)
    return None


def _only_duplicates_are_left(archive: Archive, campaign: Campaign) -> bool:
    if campaign.state.duplicates < DUPLICATES_IN_A_ROW or archive.runs.open(campaign.uid, "search"):
        return False
    states = [archive.roster.get(campaign.uid, agent.name) for agent in campaign.desired.agents]
    left = [state for state in states if not state.failure]
    return bool(left) and all(state.only_repeats for state in left)


def _agents_are_done(archive: Archive, campaign: Campaign) -> bool:
    states = archive.roster.all(campaign.uid).values()
    if not any(state.started and not (state.finished or state.failure) for state in states):
        return True
    busy = archive.calls.reserved(campaign.uid) is not None or archive.runs.open(campaign.uid, "search")
    return not busy and archive.pulses.silence(("agents", campaign.uid)) > QUIET_SECONDS

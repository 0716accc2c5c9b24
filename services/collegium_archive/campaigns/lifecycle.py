"""Moves a campaign on: queues its baseline, ends its search, and begins its confirmation."""

from collegium.api.base import Reason
from collegium.api.record import PLATFORM, Submission
from collegium.api.scalars import format_duration
from collegium.decisions import budget
from collegium.decisions.fingerprint import fingerprint
from collegium_archive.archive import Archive
from collegium_archive.campaigns import confirmation
from collegium_archive.campaigns.progress import obstacle
from collegium_archive.campaigns.store import Campaign
from collegium_archive.ledger import settlements
from collegium_archive.preprints import report
from collegium_archive.queue import leases, results

DUPLICATES_IN_A_ROW = 50
QUIET_SECONDS = 60
"""How long a closing search waits for an agent that has gone silent."""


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
    if state.duplicates_in_a_row >= DUPLICATES_IN_A_ROW:
        message = f"The last {DUPLICATES_IN_A_ROW} submissions were all duplicates."
        return Reason(reason="OnlyDuplicates", message=message)
    return None


def _agents_are_done(archive: Archive, campaign: Campaign) -> bool:
    states = archive.roster.all(campaign.uid).values()
    if not any(state.started and not (state.finished or state.failure) for state in states):
        return True
    busy = archive.calls.reserved(campaign.uid) is not None or archive.runs.open(campaign.uid, "search")
    return not busy and archive.pulses.silence(("agents", campaign.uid)) > QUIET_SECONDS

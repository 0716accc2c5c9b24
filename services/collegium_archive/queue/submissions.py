"""Admits a submission to the queue, or lets it share an earlier one's result."""

from pathlib import PurePosixPath

from collegium.api.base import Model
from collegium.api.plan import Agent
from collegium.api.record import Receipt, Submission
from collegium.api.task import Task
from collegium.decisions.fingerprint import fingerprint
from collegium.decisions.strategies import STRATEGIES
from collegium.decisions.strategies.protocol import Scope
from collegium.tasks import check_solution
from collegium_archive.agents.situation import Situation
from collegium_archive.archive import Archive
from collegium_archive.campaigns.store import Campaign
from collegium_archive.errors import Refusal
from collegium_archive.queue.runs import Run
from collegium_archive.record.views import View


class Ticket(Model):
    run: int
    duplicate: bool


def submit(archive: Archive, campaign: Campaign, agent: Agent, submission: Submission, key: str) -> Ticket:
    uid = campaign.uid
    if ticket := archive.replies.find(uid, agent.name, key, Ticket):
        return ticket
    require_searching(campaign)
    strategy = STRATEGIES[campaign.spec.strategy]
    record = Situation(archive, campaign, agent)
    for parent in submission.parents:
        record.get(parent)
    if why := _why_not(archive.tasks.of(campaign), submission.files):
        raise Refusal(422, "InvalidSolution", why)

    essence = fingerprint(submission.files)
    earlier = next((run for run in archive.runs.equal(uid, essence) if _is_seen(run, record)), None)
    if earlier is None:
        require_room(archive, campaign)
        if refusal := strategy.admit(record, submission):
            raise Refusal(422, refusal.reason, refusal.message)
    with archive.changing(uid):
        if earlier:
            ticket = Ticket(run=earlier.id, duplicate=True)
            archive.campaigns.update(uid, duplicates=campaign.state.duplicates + 1)
        else:
            run = archive.runs.submit(campaign, "experiment", agent.name, submission, essence)
            ticket = Ticket(run=run, duplicate=False)
        before = archive.roster.get(uid, agent.name)
        in_a_row = before.duplicates_in_a_row + 1 if earlier else 0
        archive.roster.update(uid, agent.name, turn=before.turn + 1, duplicates_in_a_row=in_a_row)
        archive.replies.keep(uid, agent.name, key, ticket)
    return ticket


def receipt(archive: Archive, ticket: Ticket) -> Receipt | None:
    """None until the run is done."""
    run = archive.runs.get(ticket.run)
    if run.state != "done":
        return None
    result = archive.record.of(run.campaign, Scope()).get(run.result) if run.result else None
    return Receipt(duplicate=ticket.duplicate, finished=True, contribution=result)


def has_room(archive: Archive, campaign: Campaign) -> bool:
    """An experiment is reserved when it is queued, and given back if it ends in an error."""
    limit, state = campaign.spec.budget.experiments, campaign.state
    if state.closing:
        # What agents' own calls have used up does not stop a run that costs nothing.
        free = state.allowance is not None and state.allowance.run_cap_nano is None
        if not (free and state.closing.reason in ("UsdReached", "MonthlyCapReached")):
            return False
    reserved = sum(run.kind != "noise" for run in archive.runs.open(campaign.uid, "search"))
    return limit is None or state.experiments + reserved < limit


def require_room(archive: Archive, campaign: Campaign) -> None:
    if not has_room(archive, campaign):
        raise Refusal(409, "NoExperimentsLeft", "The budget has no room for another experiment.")


def require_searching(campaign: Campaign) -> None:
    if not campaign.searching:
        why = campaign.state.ended.message if campaign.state.ended else f"The campaign is {campaign.phase}."
        raise Refusal(409, "NotSearching", f"The search is over. {why}" if campaign.state.ended else why)


def _is_seen(run: Run, record: View) -> bool:
    if run.result:
        return record.find(run.result) is not None
    return record.scope.author in (None, run.agent)


def _why_not(task: Task, files: dict[str, str]) -> str | None:
    if why := check_solution(task.rules, task.solution, files):
        return why
    if fixed := files.keys() & (task.public.keys() | task.hidden.keys()):
        return f"{min(fixed)} is not part of the solution, and may not be changed."
    paths = files.keys() | task.public.keys()
    folders = {str(folder) for path in paths for folder in PurePosixPath(path).parents}
    if clash := paths & folders:
        return f"{min(clash)} cannot be both a file and a folder."
    return None

"""An agent asks for a run: of its own solution, or of another's result again."""

from dataclasses import dataclass
from pathlib import PurePosixPath

from collegium.api.base import Model
from collegium.api.plan import Agent
from collegium.api.record import Receipt, Submission
from collegium.api.task import Task
from collegium.decisions.fingerprint import fingerprint
from collegium.decisions.lifecycle import events
from collegium.decisions.refusals import Conflict, Forbidden, Invalid
from collegium.decisions.strategies import STRATEGIES
from collegium.tasks import check_solution
from collegium_archive.commands.lifecycle import Change, Lifecycle
from collegium_archive.queries.agent_view import AgentView
from collegium_archive.stores.campaigns import CampaignStore
from collegium_archive.stores.record.store import RecordStore
from collegium_archive.stores.replies import ReplyStore
from collegium_archive.stores.runs import RunStore, RunSummary
from collegium_archive.stores.tasks import TaskStore
from collegium_archive.system.workers import WorkerPool

QUICK_TO_PARSE = 16_000
"""A solution of so many characters is parsed in about 10 ms. A longer one goes to a worker."""


class Ticket(Model):
    """Which run will give a submission its result."""

    run: int
    duplicate: bool


@dataclass(frozen=True)
class SubmissionCommands:
    """`key` is the request's idempotency key. Sent again, it changes nothing and gets the same ticket."""

    lifecycle: Lifecycle
    campaigns: CampaignStore
    record: RecordStore
    runs: RunStore
    tasks: TaskStore
    replies: ReplyStore
    workers: WorkerPool

    async def submit(self, uid: str, agent: Agent, submission: Submission, key: str) -> Ticket:
        if sum(map(len, submission.files.values())) <= QUICK_TO_PARSE:
            essence = fingerprint(submission.files)
        elif ticket := self.replies.find(uid, agent.name, key, Ticket):
            # An agent repeats its request for as long as it waits. A long solution is parsed only once.
            return ticket
        else:
            essence = await self.workers.run(fingerprint, submission.files)
        with self.lifecycle.changing(uid) as change:
            ticket = self.replies.find(uid, agent.name, key, Ticket)
            if ticket is None:
                ticket = self._admit(change, agent, submission, essence)
                self.replies.keep(uid, agent.name, key, ticket)
        return ticket

    def verify(self, uid: str, agent: Agent, commit: str, key: str) -> Ticket:
        """It is charged as an experiment, and never shares an earlier result."""
        with self.lifecycle.changing(uid) as change:
            if ticket := self.replies.find(uid, agent.name, key, Ticket):
                return ticket
            change.campaign.require_searching()
            _check_verifiable(AgentView(self.record, change.campaign, agent), commit)
            change.apply(events.VerificationAsked(agent.name, commit))
            ticket = Ticket(run=change.campaign.runs[-1].id, duplicate=False)
            self.replies.keep(uid, agent.name, key, ticket)
        return ticket

    def receipt(self, uid: str, ticket: Ticket) -> Receipt | None:
        """None until the run is done."""
        if self.campaigns.get(uid).open_run(ticket.run):
            return None
        run = self.runs.get(ticket.run)
        result = self.record.view(uid).get(run.result) if run.result else None
        return Receipt(duplicate=ticket.duplicate, finished=True, contribution=result)

    def _admit(self, change: Change, agent: Agent, submission: Submission, essence: str) -> Ticket:
        campaign = change.campaign
        campaign.require_searching()
        view = AgentView(self.record, campaign, agent)
        for parent in submission.parents:
            view.get(parent)
        if why := _why_not(self.tasks.of(campaign), submission.files):
            raise Invalid("InvalidSolution", why)

        for earlier in self.runs.equal(campaign.uid, essence):
            if _may_see(view, earlier):
                change.apply(events.DuplicateSubmitted(agent.name))
                return Ticket(run=earlier.id, duplicate=True)
        # A full budget is the machine's to refuse, and is said before the strategy's objection.
        objection = STRATEGIES[campaign.spec.strategy].admit(view, submission) if campaign.has_room else None
        if objection:
            raise Invalid(objection.reason, objection.message)
        change.apply(events.Submitted(agent.name, submission, essence))
        return Ticket(run=change.campaign.runs[-1].id, duplicate=False)


def _may_see(view: AgentView, run: RunSummary) -> bool:
    if run.result:
        return view.find(run.result) is not None
    return view.scope.author in (None, run.agent)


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


def _check_verifiable(view: AgentView, commit: str) -> None:
    target = view.get(commit)
    if target.kind != "result" or target.score is None:
        raise Invalid(
            "NotAResult", f"Only a result that this campaign scored can be verified, and {commit} is none."
        )
    if target.author == view.reader.name:
        raise Forbidden("OwnResult", "An agent cannot verify its own result.")
    if any(other.verifies == commit for other in view.in_flight()):
        raise Conflict("BeingVerified", f"{commit} is being verified already.")

"""An agent has a command run in a sandbox, to see what it prints."""

from dataclasses import dataclass

from collegium.api.base import Model
from collegium.api.plan import Agent
from collegium.api.runs import Probe, ProbeResult
from collegium.decisions.lifecycle import events
from collegium.decisions.refusals import Invalid
from collegium.tasks.solution import check_files
from collegium_archive.commands.lifecycle import Lifecycle
from collegium_archive.stores.campaigns import CampaignStore
from collegium_archive.stores.replies import ReplyStore
from collegium_archive.stores.runs import RunStore
from collegium_archive.stores.tasks import TaskStore


class ProbeTicket(Model):
    run: int


@dataclass(frozen=True)
class ProbeCommands:
    lifecycle: Lifecycle
    campaigns: CampaignStore
    runs: RunStore
    tasks: TaskStore
    replies: ReplyStore

    def probe(self, uid: str, agent: Agent, probe: Probe, key: str) -> ProbeTicket:
        with self.lifecycle.changing(uid) as change:
            if ticket := self.replies.find(uid, agent.name, key, ProbeTicket):
                return ticket
            change.campaign.require_searching()
            if why := check_files(probe.files, "the probe", beside=self.tasks.of(change.campaign).public):
                raise Invalid("InvalidProbe", why)
            change.apply(events.ProbeAsked(agent.name, probe))
            ticket = ProbeTicket(run=change.campaign.runs[-1].id)
            self.replies.keep(uid, agent.name, key, ticket)
        return ticket

    def result(self, uid: str, ticket: ProbeTicket) -> ProbeResult | None:
        """None until the run is done."""
        if self.campaigns.get(uid).open_run(ticket.run):
            return None
        told = {"exit_status", "detail", "output", "seconds", "hardware"}
        return ProbeResult(finished=True, **self.runs.report(ticket.run).model_dump(include=told))

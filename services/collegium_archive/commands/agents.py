"""An agent starts, takes its turn, writes a note, saves its place, or gives up."""

from dataclasses import dataclass

from collegium.api.agents import Assignment, Brief, Checkpoint
from collegium.api.base import Reason
from collegium.api.plan import Agent
from collegium.api.record import SCRIPT, Contribution, Note
from collegium.api.status import FINISHED
from collegium.decisions.lifecycle import events
from collegium.decisions.lifecycle.state import DUPLICATES_IN_A_ROW, CampaignState
from collegium.decisions.refusals import Forbidden
from collegium_archive.commands.lifecycle import Lifecycle
from collegium_archive.queries.agent_view import AgentView
from collegium_archive.queries.briefs import BriefQuery
from collegium_archive.stores.campaigns import CampaignStore
from collegium_archive.stores.checkpoints import CheckpointStore
from collegium_archive.stores.record.store import SCRIPT_FILE, RecordStore
from collegium_archive.stores.replies import ReplyStore


@dataclass(frozen=True)
class AgentCommands:
    lifecycle: Lifecycle
    campaigns: CampaignStore
    record: RecordStore
    replies: ReplyStore
    checkpoints: CheckpointStore
    briefs: BriefQuery

    def start(self, campaign: CampaignState, agent: Agent) -> Assignment:
        assignment = self.briefs.assignment(campaign, agent)
        self._note_start(campaign, agent)
        return assignment

    def take_turn(self, uid: str, agent: Agent) -> Brief | None:
        """None while there is nothing for the agent to do."""
        campaign = self.campaigns.get(uid)
        if (why := _why_stop(campaign, agent)) is not None:
            if campaign.phase not in FINISHED:
                self.lifecycle.apply(uid, events.AgentToldToStop(agent.name))
            return Brief(action="Stop", reason=why)
        if not campaign.searching or not campaign.has_room:
            return None
        self._note_start(campaign, agent)
        return self.briefs.brief(campaign, agent)

    def write_note(self, uid: str, agent: Agent, note: Note, key: str) -> Contribution:
        with self.lifecycle.changing(uid) as change:
            if earlier := self.replies.find(uid, agent.name, key, Contribution):
                return earlier
            change.campaign.require_searching()
            view = AgentView(self.record, change.campaign, agent)
            authors = {view.get(parent).author for parent in note.parents}
            if note.kind in ("critique", "endorsement") and agent.name in authors:
                raise Forbidden("OwnWork", f"An agent cannot write the {note.kind} of its own work.")
            contribution = self.record.add(
                change.campaign,
                note.kind,
                agent.name,
                note.parents,
                note.text,
                attachments={SCRIPT_FILE: note.script.text.encode()} if note.script else None,
                tags=[*note.tags, SCRIPT] if note.script else note.tags,
                script=note.script.name if note.script else None,
                judgement=note.judgement,
            )
            self.replies.keep(uid, agent.name, key, contribution)
            change.is_news = True
        return contribution

    def save_checkpoint(self, uid: str, agent: Agent, checkpoint: Checkpoint) -> None:
        with self.lifecycle.changing(uid) as change:
            change.apply(events.StageReached(agent.name, checkpoint.stage))
            self.checkpoints.save(uid, agent.name, checkpoint)

    def give_up(self, uid: str, agent: Agent, failure: Reason) -> None:
        bounded = Reason(reason=failure.reason[:64], message=failure.message[:2000])
        self.lifecycle.apply(uid, events.AgentFailed(agent.name, bounded))

    def finish(self, uid: str, agent: Agent) -> None:
        with self.lifecycle.changing(uid) as change:
            change.campaign.require_searching()
            change.apply(events.AgentToldToStop(agent.name))

    def notify(self, uid: str, notice: Reason) -> None:
        self.lifecycle.apply(uid, events.Noticed([notice.message[:1000]]))

    def _note_start(self, campaign: CampaignState, agent: Agent) -> None:
        if not campaign.entry(agent.name).started:
            self.lifecycle.apply(campaign.uid, events.AgentStarted(agent.name))


def _why_stop(campaign: CampaignState, agent: Agent) -> str | None:
    closing = None if campaign.lacks_money else campaign.closing
    if over := campaign.ended or closing or campaign.failure:
        return over.message
    if campaign.phase in FINISHED:
        return ""
    if campaign.agent(agent.name) and campaign.entry(agent.name).only_repeats:
        return f"Its last {DUPLICATES_IN_A_ROW} submissions were duplicates."
    return None

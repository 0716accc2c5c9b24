"""What an agent is told: its assignment once, and a brief each turn."""

import json
from random import Random

from collegium.api.agents import Assignment, Brief, PublicFile
from collegium.api.plan import Agent
from collegium.api.record import Contribution, Note
from collegium.api.status import FINISHED
from collegium.clipping import beginning
from collegium.decisions.strategies import STRATEGIES
from collegium_archive.agents.circumstances import circumstances
from collegium_archive.agents.roster import DUPLICATES_IN_A_ROW
from collegium_archive.agents.situation import Situation
from collegium_archive.archive import Archive
from collegium_archive.campaigns.store import Campaign
from collegium_archive.errors import Refusal
from collegium_archive.queue.submissions import has_room, require_searching

PREVIEW_BYTES = 4000


def assignment(archive: Archive, campaign: Campaign, agent: Agent) -> Assignment:
    if campaign.state.packages is None:
        raise Refusal(409, "NotSearching", "The baseline has not been scored yet.")
    task, providers = archive.tasks.of(campaign), archive.providers
    models = [
        model for model in agent.spec.models if not providers.obstacle(model, campaign.namespace, False)
    ]
    _note_start(archive, campaign, agent)
    return Assignment(
        agent=agent,
        seed=campaign.spec.seed,
        rules=task.rules,
        task=campaign.state.task or "",
        namespace=campaign.namespace,
        baseline=Situation(archive, campaign, agent).baseline(),
        public={path: _preview(content) for path, content in task.public.items()},
        packages=json.loads(archive.blobs.get(campaign.state.packages)),
        subject_model=campaign.spec.subject_model,
        context_windows={model: providers.context_window(model) for model in models},
        apis={model: providers.apis(model)[0] for model in models},
        item_count=len(task.development),
        detectable=campaign.state.detectable,
        checkpoint=archive.roster.checkpoint(campaign.uid, agent.name),
    )


def brief(archive: Archive, uid: str, agent: Agent) -> Brief | None:
    """None while there is nothing for the agent to do."""
    campaign = archive.campaigns.get(uid)
    over = campaign.state.ended or campaign.state.closing or campaign.state.failure
    state, why = archive.roster.get(uid, agent.name), over.message if over else ""
    if campaign.phase in FINISHED:
        return Brief(action="Stop", reason=why)
    if over or (state.only_repeats and campaign.agent(agent.name)):
        with archive.changing(uid):
            archive.roster.update(uid, agent.name, finished=True)
        return Brief(
            action="Stop", reason=why or f"Its last {DUPLICATES_IN_A_ROW} submissions were duplicates."
        )
    if not campaign.searching or not has_room(archive, campaign):
        return None
    _note_start(archive, campaign, agent)
    turn = state.turn
    rng = Random(f"{campaign.spec.seed}/{agent.name}/{turn}")
    record = Situation(archive, campaign, agent)
    chosen = STRATEGIES[campaign.spec.strategy].brief(record, agent, rng)
    if chosen.action == "Wait":
        return None
    files = archive.record.solution(uid, chosen.base.commit) if chosen.base else {}
    history = [past.model_copy(update={"output": ""}) for past in chosen.history]
    fields = {"goal": campaign.spec.goal, "turn": turn, "files": files, "history": history}
    if agent.spec.has_words:
        fields |= circumstances(archive, campaign, agent, record, chosen, rng)
    return chosen.model_copy(update=fields)


def note(archive: Archive, campaign: Campaign, agent: Agent, written: Note, key: str) -> Contribution:
    uid = campaign.uid
    if earlier := archive.replies.find(uid, agent.name, key, Contribution):
        return earlier
    require_searching(campaign)
    for parent in written.parents:
        target = Situation(archive, campaign, agent).get(parent)
        if written.kind in ("critique", "endorsement") and target.author == agent.name:
            raise Refusal(403, "OwnWork", f"An agent cannot write the {written.kind} of its own work.")
    with archive.changing(uid):
        contribution = archive.record.add(
            uid,
            written.kind,
            agent.name,
            written.parents,
            written.text,
            tags=written.tags,
            judgement=written.judgement,
        )
        archive.replies.keep(uid, agent.name, key, contribution)
    return contribution


def _note_start(archive: Archive, campaign: Campaign, agent: Agent) -> None:
    """A closing search waits for the agents that have started, and for no guest."""
    if campaign.agent(agent.name) and not archive.roster.get(campaign.uid, agent.name).started:
        archive.roster.update(campaign.uid, agent.name, started=True)


def _preview(content: bytes) -> PublicFile:
    start = content[: 2 * PREVIEW_BYTES]
    text = "" if b"\0" in start else start.decode(errors="replace")
    return PublicFile(size=len(content), beginning=beginning(text, PREVIEW_BYTES))

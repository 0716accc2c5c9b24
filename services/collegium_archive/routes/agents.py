"""Routes by which an agent takes part."""

from fastapi import APIRouter

from collegium.api.agents import Assignment, Brief, Checkpoint, News
from collegium.api.approvals import Approval, ApprovalRequest
from collegium.api.base import Reason
from collegium.api.record import Contribution, Note, Receipt, Submission
from collegium.api.runs import Probe, ProbeResult
from collegium_archive.commands.agents import AgentCommands
from collegium_archive.commands.approvals import ApprovalCommands
from collegium_archive.commands.probes import ProbeCommands
from collegium_archive.commands.submissions import SubmissionCommands
from collegium_archive.queries.circumstances import Circumstances
from collegium_archive.routes.access import AsAgent, AsAgentEvenAfterEnd, Key, Wait
from collegium_archive.routes.parts import Given
from collegium_archive.system.signals import Signals

router = APIRouter(prefix="/campaigns/{uid}")


@router.get("/assignment")
async def assignment(author: AsAgent, commands: Given[AgentCommands]) -> Assignment:
    return commands.start(author.campaign, author.agent)


@router.post("/briefs")
async def brief(
    author: AsAgentEvenAfterEnd, commands: Given[AgentCommands], signals: Given[Signals], wait: Wait = 0
) -> Brief:
    uid = author.campaign.uid
    if found := await signals.until(uid, lambda: commands.take_turn(uid, author.agent), wait):
        return found
    phase = commands.campaigns.get(uid).phase
    return Brief(action="Wait", reason="" if phase == "Running" else f"The campaign is {phase}.")


@router.get("/news")
async def news(author: AsAgent, circumstances: Given[Circumstances]) -> News:
    return circumstances.news(author.campaign, author.agent)


@router.post("/probes")
async def probe(
    author: AsAgent,
    probe: Probe,
    key: Key,
    commands: Given[ProbeCommands],
    signals: Given[Signals],
    wait: Wait = 0,
) -> ProbeResult:
    """Repeat it with the same key to go on waiting for the result."""
    uid = author.campaign.uid
    ticket = commands.probe(uid, author.agent, probe, key)
    result = await signals.until(uid, lambda: commands.result(uid, ticket), wait)
    return result or ProbeResult(finished=False)


@router.post("/submissions")
async def submit(
    author: AsAgent,
    submission: Submission,
    key: Key,
    commands: Given[SubmissionCommands],
    signals: Given[Signals],
    wait: Wait = 0,
) -> Receipt:
    """Repeat it with the same key to go on waiting for the result."""
    uid = author.campaign.uid
    ticket = await commands.submit(uid, author.agent, submission, key)
    receipt = await signals.until(uid, lambda: commands.receipt(uid, ticket), wait)
    return receipt or Receipt(duplicate=ticket.duplicate, finished=False)


@router.post("/contributions/{commit}/verifications")
async def verify(
    author: AsAgent,
    commit: str,
    key: Key,
    commands: Given[SubmissionCommands],
    signals: Given[Signals],
    wait: Wait = 0,
) -> Receipt:
    uid = author.campaign.uid
    ticket = commands.verify(uid, author.agent, commit, key)
    receipt = await signals.until(uid, lambda: commands.receipt(uid, ticket), wait)
    return receipt or Receipt(duplicate=False, finished=False)


@router.post("/contributions")
async def note(author: AsAgent, note: Note, key: Key, commands: Given[AgentCommands]) -> Contribution:
    return commands.write_note(author.campaign.uid, author.agent, note, key)


@router.put("/checkpoint", status_code=204)
async def save(author: AsAgent, checkpoint: Checkpoint, commands: Given[AgentCommands]) -> None:
    commands.save_checkpoint(author.campaign.uid, author.agent, checkpoint)


@router.put("/failure", status_code=204)
async def fail(author: AsAgent, failure: Reason, commands: Given[AgentCommands]) -> None:
    commands.give_up(author.campaign.uid, author.agent, failure)


@router.put("/finished", status_code=204)
async def finish(author: AsAgent, commands: Given[AgentCommands]) -> None:
    commands.finish(author.campaign.uid, author.agent)


@router.post("/notices", status_code=204)
async def notify(author: AsAgent, notice: Reason, commands: Given[AgentCommands]) -> None:
    commands.notify(author.campaign.uid, notice)


@router.post("/approvals")
async def ask(
    author: AsAgent,
    request: ApprovalRequest,
    key: Key,
    commands: Given[ApprovalCommands],
    signals: Given[Signals],
    wait: Wait = 0,
) -> Approval | None:
    """Repeat it with the same key to go on waiting for the decision."""
    uid, name = author.campaign.uid, author.agent.name
    commands.ask(uid, name, key, request)
    decided = await signals.until(uid, lambda: commands.decided(uid, name, key), wait)
    return decided or commands.approvals.find(uid, agent=name, key=key)

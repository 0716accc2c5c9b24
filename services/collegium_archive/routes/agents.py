"""Routes by which an agent takes part."""

from fastapi import APIRouter

from collegium.api.agents import Assignment, Brief, Checkpoint
from collegium.api.approvals import Approval, ApprovalRequest
from collegium.api.base import Reason
from collegium.api.record import Contribution, Note, Receipt, Submission
from collegium_archive.agents import briefs
from collegium_archive.campaigns import lifecycle
from collegium_archive.queue import submissions, verifying
from collegium_archive.routes.access import AsAgent, AsAgentEvenAfterEnd, Key, Wait

router = APIRouter(prefix="/campaigns/{uid}")


@router.get("/assignment")
async def assignment(author: AsAgent) -> Assignment:
    return briefs.assignment(author.archive, author.campaign, author.agent)


@router.post("/briefs")
async def brief(author: AsAgentEvenAfterEnd, wait: Wait = 0) -> Brief:
    archive, uid = author.archive, author.campaign.uid
    found = await archive.signals.until(uid, lambda: briefs.brief(archive, uid, author.agent), wait)
    if found and found.action == "Stop":
        lifecycle.advance(archive, uid)
    phase = archive.campaigns.get(uid).phase
    return found or Brief(action="Wait", reason="" if phase == "Running" else f"The campaign is {phase}.")


@router.post("/submissions")
async def submit(author: AsAgent, submission: Submission, key: Key, wait: Wait = 0) -> Receipt:
    """Repeat it with the same key to go on waiting for the result."""
    archive, uid = author.archive, author.campaign.uid
    ticket = submissions.submit(archive, author.campaign, author.agent, submission, key)
    if ticket.duplicate:
        lifecycle.advance(archive, uid)
    receipt = await archive.signals.until(uid, lambda: submissions.receipt(archive, ticket), wait)
    return receipt or Receipt(duplicate=ticket.duplicate, finished=False)


@router.post("/contributions/{commit}/verifications")
async def verify(author: AsAgent, commit: str, key: Key, wait: Wait = 0) -> Receipt:
    archive = author.archive
    ticket = verifying.verify(archive, author.campaign, author.agent, commit, key)
    receipt = await archive.signals.until(
        author.campaign.uid, lambda: submissions.receipt(archive, ticket), wait
    )
    return receipt or Receipt(duplicate=False, finished=False)


@router.post("/contributions")
async def note(author: AsAgent, note: Note, key: Key) -> Contribution:
    return briefs.note(author.archive, author.campaign, author.agent, note, key)


@router.put("/checkpoint", status_code=204)
async def save(author: AsAgent, checkpoint: Checkpoint) -> None:
    submissions.require_searching(author.campaign)
    with author.archive.changing(author.campaign.uid):
        author.archive.roster.save(author.campaign.uid, author.agent.name, checkpoint)


@router.put("/failure", status_code=204)
async def fail(author: AsAgent, failure: Reason) -> None:
    submissions.require_searching(author.campaign)
    bounded = Reason(reason=failure.reason[:64], message=failure.message[:2000])
    with author.archive.changing(author.campaign.uid):
        author.archive.roster.update(author.campaign.uid, author.agent.name, failure=bounded)
    lifecycle.advance(author.archive, author.campaign.uid)


@router.post("/approvals")
async def ask(author: AsAgent, request: ApprovalRequest, key: Key, wait: Wait = 0) -> Approval | None:
    """Repeat it with the same key to go on waiting for the decision."""
    archive, uid, name = author.archive, author.campaign.uid, author.agent.name

    def decided() -> Approval | None:
        submissions.require_searching(archive.campaigns.get(uid))
        approval = archive.approvals.find(uid, name, key)
        return approval if approval and approval.decision else None

    if decided() is None and archive.approvals.find(uid, name, key) is None:
        with archive.changing(uid):
            archive.approvals.ask(uid, name, key, request)
    return await archive.signals.until(uid, decided, wait) or archive.approvals.find(uid, name, key)

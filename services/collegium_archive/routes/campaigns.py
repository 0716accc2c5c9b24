"""Routes for drivers and owners."""

from fastapi import APIRouter, Request

from collegium.api.approvals import Approval, Decision
from collegium.api.plan import Changes, Desired, Progress
from collegium.api.record import Contribution, OwnersMessage
from collegium.api.runs import OpenRun
from collegium.api.task import PushedTask
from collegium_archive.commands.approvals import ApprovalCommands
from collegium_archive.commands.campaigns import CampaignCommands
from collegium_archive.commands.indexing import IndexCommands
from collegium_archive.commands.messages import MessageCommands
from collegium_archive.queries.progress import ProgressQuery
from collegium_archive.routes.access import (
    OPERATOR_ONLY,
    AsAnyone,
    AsOwner,
    Key,
    Namespace,
    Number,
    Uid,
    Wait,
)
from collegium_archive.routes.parts import Given
from collegium_archive.stores.campaigns import CampaignStore
from collegium_archive.system.heartbeats import Heartbeats
from collegium_archive.system.live_output import LiveOutput
from collegium_archive.system.signals import ANY, Signals

router = APIRouter()


@router.put("/campaigns/{uid}", dependencies=OPERATOR_ONLY)
async def put_campaign(
    uid: Uid, desired: Desired, commands: Given[CampaignCommands], progress: Given[ProgressQuery]
) -> Progress:
    return progress.of(await commands.apply(uid, desired))


@router.put("/campaigns/{uid}/task", dependencies=OPERATOR_ONLY)
async def put_task(
    uid: Uid, request: Request, commands: Given[CampaignCommands], progress: Given[ProgressQuery]
) -> Progress:
    """The body is `TaskFiles`. It may be large, so the command parses it."""
    return progress.of(await commands.pin_task(uid, await request.body()))


@router.delete("/campaigns/{uid}", status_code=204, dependencies=OPERATOR_ONLY)
async def abandon(uid: Uid, commands: Given[CampaignCommands]) -> None:
    commands.delete(uid)


@router.get("/changes", dependencies=OPERATOR_ONLY)
async def changes(
    store: Given[CampaignStore],
    progress: Given[ProgressQuery],
    signals: Given[Signals],
    heartbeats: Given[Heartbeats],
    cursor: str | None = None,
    wait: Wait = 0,
) -> Changes:
    """Without a cursor of this process, every campaign."""
    heartbeats.from_driver()
    if signals.since(cursor) == []:
        await signals.until(ANY, lambda: signals.since(cursor) != [] or None, wait)
    uids = signals.since(cursor)
    changed = store.all() if uids is None else store.found(uids)
    return Changes(cursor=signals.cursor, campaigns=[progress.of(campaign) for campaign in changed])


@router.get("/campaigns")
async def campaigns(
    caller: AsAnyone,
    store: Given[CampaignStore],
    progress: Given[ProgressQuery],
    namespace: str | None = None,
) -> list[Progress]:
    caller.require("owner", "operator")
    if namespace:
        caller.require_namespace(namespace)
    return [progress.of(campaign) for campaign in store.all(namespace or caller.claims.namespace)]


@router.get("/campaigns/{uid}")
async def campaign(campaign: AsOwner, progress: Given[ProgressQuery]) -> Progress:
    return progress.of(campaign)


@router.get("/campaigns/{uid}/runs")
async def open_runs(campaign: AsOwner, live: Given[LiveOutput]) -> list[OpenRun]:
    return live.open_runs(campaign)


@router.post("/campaigns/{uid}/messages")
async def tell(
    campaign: AsOwner, message: OwnersMessage, key: Key, commands: Given[MessageCommands]
) -> Contribution:
    return commands.tell(campaign.uid, message, key)


@router.post("/namespaces/{namespace}/tasks")
async def push_task(
    caller: AsAnyone, namespace: Namespace, request: Request, commands: Given[CampaignCommands]
) -> PushedTask:
    """The body is `TaskFiles`. It may be large, so the command parses it."""
    caller.require("owner", "operator")
    caller.require_namespace(namespace)
    return PushedTask(digest=await commands.push_task(namespace, await request.body()))


@router.post("/reindex")
async def reindex(caller: AsAnyone, commands: Given[IndexCommands]) -> dict[str, int]:
    """For the token's namespace. An index that is missing altogether is rebuilt without being asked."""
    caller.require("owner", "operator")
    return await commands.reindex(caller.claims.namespace)


@router.get("/campaigns/{uid}/approvals")
async def approvals(
    campaign: AsOwner, commands: Given[ApprovalCommands], decided: bool = False
) -> list[Approval]:
    """Those that wait, or else those that have been decided."""
    return commands.all_decided(campaign.uid) if decided else commands.waiting(campaign)


@router.put("/campaigns/{uid}/approvals/{number}", status_code=204)
async def decide(
    campaign: AsOwner, caller: AsAnyone, number: Number, decision: Decision, commands: Given[ApprovalCommands]
) -> None:
    commands.decide(campaign.uid, number, decision, caller.claims.user)

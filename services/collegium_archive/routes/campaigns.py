"""Routes for drivers and owners."""

import asyncio

from fastapi import APIRouter

from collegium.api.approvals import Approval, Decision
from collegium.api.plan import Changes, Desired, Progress
from collegium.api.task import PushedTask, TaskFiles
from collegium_archive.campaigns import intake
from collegium_archive.campaigns.progress import progress
from collegium_archive.routes.access import AsAnyone, AsOperator, AsOwner, Namespace, Number, Uid, Wait
from collegium_archive.signals import ANY

router = APIRouter()


@router.put("/campaigns/{uid}")
async def put_campaign(archive: AsOperator, uid: Uid, desired: Desired) -> Progress:
    await intake.put(archive, uid, desired)
    return progress(archive, archive.campaigns.get(uid))


@router.put("/campaigns/{uid}/task")
async def put_task(archive: AsOperator, uid: Uid, files: TaskFiles) -> Progress:
    await intake.pin(archive, archive.campaigns.get(uid), files.files)
    return progress(archive, archive.campaigns.get(uid))


@router.delete("/campaigns/{uid}", status_code=204)
async def abandon(archive: AsOperator, uid: Uid) -> None:
    if campaign := archive.campaigns.find(uid):
        intake.abandon(archive, campaign)


@router.get("/changes")
async def changes(archive: AsOperator, cursor: str | None = None, wait: Wait = 0) -> Changes:
    """Without a cursor of this process, every campaign."""
    archive.pulses.beat(("attended", ANY))
    if archive.signals.since(cursor) == []:
        await archive.signals.until(ANY, lambda: archive.signals.since(cursor) or None, wait)
    uids = archive.signals.since(cursor)
    campaigns = archive.campaigns.all() if uids is None else map(archive.campaigns.get, uids)
    return Changes(cursor=archive.signals.cursor, campaigns=[progress(archive, c) for c in campaigns])


@router.get("/campaigns")
async def campaigns(caller: AsAnyone, namespace: str | None = None) -> list[Progress]:
    caller.require("owner", "operator")
    if namespace:
        caller.require_namespace(namespace)
    found = caller.archive.campaigns.all(namespace or caller.claims.namespace)
    return [progress(caller.archive, campaign) for campaign in found]


@router.get("/campaigns/{uid}")
async def campaign(owner: AsOwner) -> Progress:
    return progress(owner.archive, owner.campaign)


@router.post("/namespaces/{namespace}/tasks")
async def push_task(caller: AsAnyone, namespace: Namespace, files: TaskFiles) -> PushedTask:
    caller.require("owner", "operator")
    caller.require_namespace(namespace)
    return PushedTask(digest=await intake.push(caller.archive, namespace, files))


@router.post("/reindex")
async def reindex(caller: AsAnyone) -> dict[str, int]:
    """For the token's namespace. An index that is missing altogether is rebuilt without being asked."""
    caller.require("owner", "operator")
    archive, contributions = caller.archive, 0
    for campaign in archive.campaigns.all(caller.claims.namespace):
        if campaign.state.contributions:
            archive.record.reindex(campaign)
            contributions += archive.record.index.count(campaign.uid)
            await asyncio.sleep(0)
    return {"contributions": contributions, "papers": await archive.search.reindex(caller.claims.namespace)}


@router.get("/campaigns/{uid}/approvals")
async def approvals(owner: AsOwner) -> list[Approval]:
    return owner.archive.approvals.open(owner.campaign.uid) if owner.campaign.searching else []


@router.put("/campaigns/{uid}/approvals/{number}", status_code=204)
async def decide(owner: AsOwner, number: Number, decision: Decision) -> None:
    with owner.archive.changing(owner.campaign.uid):
        owner.archive.approvals.decide(owner.campaign.uid, number, decision)

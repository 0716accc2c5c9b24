"""Routes by which a referee takes runs and reports on them."""

import asyncio
import time

from fastapi import APIRouter, Request, Response

from collegium.api.runs import MAX_OUTPUT_BYTES, Bundle, Heartbeat, Lease, Report, Texts, Vectors
from collegium.api.scalars import FilePath
from collegium_archive.campaigns import confirmation, lifecycle
from collegium_archive.errors import Refusal
from collegium_archive.queue import leases, results
from collegium_archive.queue.runs import Run
from collegium_archive.routes.access import AsAnyone, AsReferee, Caller, Key, Number, Wait

router = APIRouter()


@router.get("/campaigns/{uid}/task")
async def bundle(referee: AsReferee) -> Bundle:
    archive, campaign = referee.archive, referee.campaign
    task = archive.tasks.of(campaign)
    if referee.pool == "confirmation" and campaign.state.frozen is None:
        raise Refusal(503, "NotFrozen", "The sealed evidence is not frozen yet.")
    items = task.development if referee.pool == "search" else confirmation.sealed_items(archive, campaign)
    # The task's timeout was chosen for the development items.
    scale = max(1, len(items) / len(task.development)) if task.development else 1
    subject = campaign.spec.subject_model
    is_provided = (subject or "").partition("/")[0] in archive.providers.providers
    return Bundle(
        rules=task.rules.model_copy(update={"timeout": task.rules.timeout * scale}),
        public=task.public,
        hidden=task.hidden,
        items=items,
        subject_model=subject,
        subject_api=archive.providers.plain_api(subject) if subject and is_provided else "chat",
    )


@router.post("/campaigns/{uid}/leases", response_model=Lease)
async def lease(
    referee: AsReferee, request: Request, key: Key, wait: Wait = 0, runs: int = 0, tenure: bool = False
) -> Lease | Response:
    """`runs` is how many this referee has done, and `tenure` whether it will make way by itself."""
    archive, uid = referee.archive, referee.campaign.uid
    deadline = time.monotonic() + wait
    while (found := leases.lease(archive, uid, referee.pool, key, runs > 0, tenure)) is None:
        woken = await archive.signals.wait(uid, deadline - time.monotonic())
        # A run that is lent to a referee which has gone would wait for its lease to lapse.
        if not woken or await request.is_disconnected():
            return Response(status_code=204)
    return found


@router.post("/runs/{number}/heartbeat", status_code=204)
async def heartbeat(caller: AsAnyone, number: Number, beat: Heartbeat) -> None:
    leases.require_held(_run(caller, number), beat.epoch)
    caller.archive.pulses.beat(("run", number))


@router.post("/runs/{number}/report", status_code=204)
async def report(caller: AsAnyone, number: Number, report: Report) -> None:
    archive, run = caller.archive, _run(caller, number)
    detectable = None
    if run.kind == "baseline":
        archive.pulses.beat(("run", number))
        detectable = await results.forecast_detectable(archive, archive.campaigns.get(run.campaign), report)
    leases.report(archive, archive.runs.get(number), report, detectable)
    lifecycle.advance(archive, run.campaign)


@router.put("/runs/{number}/outputs/{path:path}", status_code=204)
async def keep_output(caller: AsAnyone, request: Request, number: Number, path: FilePath, epoch: int) -> None:
    archive, run = caller.archive, _run(caller, number)
    leases.require_held(run, epoch)
    content = await request.body()
    if not run.keep_outputs or archive.runs.output_bytes(run, besides=path) + len(content) > MAX_OUTPUT_BYTES:
        raise Refusal(
            413, "TooLarge", f"A finalist's outputs may take {MAX_OUTPUT_BYTES // 2**20} MiB in all."
        )
    blob = await asyncio.to_thread(archive.blobs.put, content)
    leases.require_held(archive.runs.get(number), epoch)
    archive.runs.keep_output(run, path, blob, len(content))


@router.post("/embeddings")
async def embed(caller: AsAnyone, texts: Texts) -> Vectors:
    caller.require("referee")
    if not caller.campaign(caller.claims.campaign or "", "referee").active:
        raise Refusal(409, "StaleLease", "The campaign is not running.")
    return Vectors(vectors=await caller.archive.search.embedder.embed(texts.texts))


def _run(caller: Caller, number: int) -> Run:
    caller.require("referee")
    run = caller.archive.runs.get(number)
    caller.campaign(run.campaign, "referee")
    if run.pool != caller.claims.pool:
        raise Refusal(403, "Forbidden", "This token is for another pool of runs.")
    return run

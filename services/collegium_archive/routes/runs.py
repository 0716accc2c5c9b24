"""Routes by which a referee takes runs and reports on them."""

import time
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from collegium.api.runs import Bundle, Heartbeat, Lease, Report, Texts, Vectors
from collegium.api.scalars import FilePath
from collegium.decisions.lifecycle.events import LeaseAsked
from collegium.decisions.refusals import Conflict
from collegium_archive.commands.runs import RunCommands
from collegium_archive.queries.leases import LeaseQuery
from collegium_archive.routes.access import AsAnyone, AsReferee, AsRefereeOfRun, Key, Wait
from collegium_archive.routes.downloads import download
from collegium_archive.routes.parts import Given
from collegium_archive.stores.blobs import BlobStore
from collegium_archive.stores.runs import RunStore
from collegium_archive.stores.search.embedder import Embedder
from collegium_archive.system.live_output import LiveOutput
from collegium_archive.system.signals import Signals

router = APIRouter()


@router.get("/campaigns/{uid}/task", response_model=Bundle)
async def bundle(referee: AsReferee, leases: Given[LeaseQuery]) -> Response:
    return Response(await leases.bundle(referee.campaign, referee.pool), media_type="application/json")


@router.get("/campaigns/{uid}/compiled")
async def compiled(referee: AsReferee, runs: Given[RunStore], blobs: Given[BlobStore]) -> Response:
    """What compilers cached during the baseline's run, as a tar file."""
    blob = runs.baseline_output(referee.campaign.uid)
    return await download(blobs.files, blob) if blob else Response(status_code=204)


@router.post("/campaigns/{uid}/leases", response_model=Lease)
async def lease(
    referee: AsReferee,
    request: Request,
    key: Key,
    commands: Given[RunCommands],
    signals: Given[Signals],
    wait: Wait = 0,
    runs: int = 0,
    tenure: bool = False,
) -> Lease | Response:
    """`runs` is how many this referee has done, and `tenure` whether it will make way by itself."""
    uid, deadline = referee.campaign.uid, time.monotonic() + wait
    asked = LeaseAsked(referee.pool, key, is_used=runs > 0, has_tenure=tenure)
    while (found := commands.lease(uid, asked)) is None:
        woken = await signals.wait(uid, deadline - time.monotonic())
        # A run that is lent to a referee which has gone would wait for its lease to lapse.
        if not woken or await request.is_disconnected():
            return Response(status_code=204)
    return found


@router.post("/runs/{number}/heartbeat", status_code=204)
async def heartbeat(
    run: AsRefereeOfRun, beat: Heartbeat, commands: Given[RunCommands], live: Given[LiveOutput]
) -> None:
    live.keep(run.campaign, commands.heartbeat(run, beat.epoch), beat)


@router.post("/runs/{number}/report", status_code=204, responses={200: {"model": Lease}})
async def report(
    run: AsRefereeOfRun,
    report: Report,
    commands: Given[RunCommands],
    lease: Annotated[str | None, Query(min_length=1, max_length=200)] = None,
    tenure: bool = False,
) -> Response:
    """With `lease`, an idempotency key, it then answers as a request for a lease would, without waiting.

    A second request would queue behind those of the agent that the result wakes, with the sandbox idle.
    """
    await commands.report(run, report)
    found = lease and commands.lease(
        run.campaign, LeaseAsked(run.pool, lease, is_used=True, has_tenure=tenure)
    )
    return (
        Response(found.model_dump_json(), media_type="application/json")
        if found
        else Response(status_code=204)
    )


@router.put("/runs/{number}/outputs/{path:path}", status_code=204)
async def keep_output(
    run: AsRefereeOfRun, request: Request, path: FilePath, epoch: int, commands: Given[RunCommands]
) -> None:
    await commands.keep_output(run, epoch, path, request.stream())


@router.post("/embeddings")
async def embed(caller: AsAnyone, texts: Texts, embedder: Given[Embedder]) -> Vectors:
    if not caller.campaign(caller.claims.campaign or "", "referee").active:
        raise Conflict("StaleLease", "The campaign is not running.")
    return Vectors(vectors=await embedder.embed(texts.texts))

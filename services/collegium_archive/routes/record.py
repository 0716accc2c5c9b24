"""Routes that read a campaign's contributions."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import FileResponse

from collegium.api.record import Contribution, Node, Solution, Tally
from collegium.api.task import TaskFiles
from collegium_archive.errors import Refusal
from collegium_archive.record.views import NODE_VIEWS, TALLY_VIEWS
from collegium_archive.routes.access import AsOwner, AsReader

router = APIRouter(prefix="/campaigns/{uid}")


@router.get("/contributions")
async def contributions(
    reader: AsReader,
    after: Annotated[int, Query(ge=-1, lt=2**40)] = -1,
    limit: Annotated[int, Query(ge=1, le=1000)] = 1000,
) -> list[Contribution]:
    return reader.record.after(after, limit)


@router.get("/contributions/{commit}")
async def contribution(reader: AsReader, commit: str) -> Contribution:
    return reader.record.get(commit)


@router.get("/contributions/{commit}/solution")
async def solution(reader: AsReader, commit: str) -> Solution:
    return Solution(
        files=reader.archive.record.solution(reader.campaign.uid, reader.record.get(commit).commit)
    )


@router.get("/contributions/{commit}/files")
async def files(reader: AsReader, commit: str) -> TaskFiles:
    """The solution, and the public files."""
    code = reader.archive.record.solution(reader.campaign.uid, reader.record.get(commit).commit)
    return TaskFiles(
        files=reader.archive.tasks.of(reader.campaign).public | {p: text.encode() for p, text in code.items()}
    )


@router.get("/contributions/{commit}/items")
async def items(reader: AsReader, commit: str) -> Response:
    """Pairs of a development item's id and its score."""
    found = reader.archive.record.attachment(
        reader.campaign.uid, reader.record.get(commit).commit, "items.json"
    )
    return Response(found or b"[]", media_type="application/json")


@router.get("/contributions/{commit}/patch")
async def patch(reader: AsReader, commit: str) -> Response:
    new, old = reader.record.get(commit), reader.record.baseline()
    return Response(
        reader.archive.record.patch(reader.campaign.uid, old.commit, new.commit), media_type="text/plain"
    )


@router.get("/contributions/{commit}/outputs")
async def outputs(owner: AsOwner, commit: str) -> list[str]:
    """They come from a sealed run, so no agent may have them."""
    return list(owner.archive.runs.outputs(owner.campaign.uid, commit))


@router.get("/contributions/{commit}/outputs/{path:path}")
async def output(owner: AsOwner, commit: str, path: str) -> Response:
    blob = owner.archive.runs.outputs(owner.campaign.uid, commit).get(path)
    if blob is None:
        raise Refusal(404, "OutputNotFound", f"Contribution {commit} has no output {path}.")
    return FileResponse(owner.archive.blobs.path(blob), media_type="application/octet-stream")


@router.get("/views/{name}")
async def view(
    reader: AsReader, name: str, limit: Annotated[int, Query(ge=1, le=1000)] = 20
) -> list[Node] | list[Tally]:
    reader.require_whole_record()
    if name in NODE_VIEWS:
        return reader.record.named(name, limit)
    if name not in TALLY_VIEWS:
        raise Refusal(404, "ViewNotFound", f"The views are: {', '.join([*NODE_VIEWS, *TALLY_VIEWS])}.")
    if name == "clusters":
        await reader.archive.clusters.catch_up(reader.campaign.uid)
    return reader.record.tallies(name, limit)

"""Routes that read a campaign's contributions."""

import json
from random import Random
from typing import Annotated

from fastapi import APIRouter, Query, Response

from collegium.api.agents import ScoredItem
from collegium.api.record import Contribution, Match, Node, Script, Solution, Tally
from collegium.api.task import Packages, TaskFiles
from collegium.decisions.refusals import NotFound
from collegium_archive.queries.circumstances import Circumstances
from collegium_archive.routes.access import AsOwner, AsReader
from collegium_archive.routes.downloads import download
from collegium_archive.routes.parts import Given
from collegium_archive.stores.blobs import BlobStore
from collegium_archive.stores.record.clusters import ClusterStore
from collegium_archive.stores.record.store import PINS_FILE, RecordStore
from collegium_archive.stores.record.views import NODE_VIEWS, OWN_VIEWS, TALLY_VIEWS
from collegium_archive.stores.runs import RunStore
from collegium_archive.stores.tasks import TaskStore

router = APIRouter(prefix="/campaigns/{uid}")
RowLimit = Annotated[int, Query(ge=1, le=1000)]


@router.get("/contributions")
async def contributions(
    reader: AsReader, after: Annotated[int, Query(ge=-1, lt=2**40)] = -1, limit: RowLimit = 1000
) -> list[Contribution]:
    return reader.view.after(after, limit)


@router.get("/contributions/{commit}")
async def contribution(reader: AsReader, commit: str) -> Contribution:
    """`commit` may be the first characters of an id."""
    return reader.view.beginning_with(commit) or reader.view.get(commit)


@router.get("/contributions/{commit}/script")
async def script(reader: AsReader, commit: str, record: Given[RecordStore]) -> Script:
    found = record.script(reader.campaign.uid, reader.view.get(commit))
    if found is None:
        raise NotFound("ScriptNotFound", f"Contribution {commit} has no script.")
    return found


@router.get("/contributions/{commit}/worst-items")
async def worst_items(reader: AsReader, commit: str, circumstances: Given[Circumstances]) -> list[ScoredItem]:
    """The same each time, so that asking again does not show more than the task allows."""
    return circumstances.worst_items(reader.campaign, reader.view.get(commit).commit, Random(commit))


@router.get("/contributions/{commit}/solution")
async def solution(reader: AsReader, commit: str, record: Given[RecordStore]) -> Solution:
    return Solution(files=record.solution(reader.campaign, reader.view.get(commit).commit))


@router.get("/contributions/{commit}/files")
async def files(
    reader: AsReader, commit: str, record: Given[RecordStore], tasks: Given[TaskStore]
) -> TaskFiles:
    """The solution, and the public files."""
    code = record.solution(reader.campaign, reader.view.get(commit).commit)
    return TaskFiles(
        files=tasks.of(reader.campaign).public | {path: text.encode() for path, text in code.items()}
    )


@router.get("/contributions/{commit}/items")
async def items(reader: AsReader, commit: str, record: Given[RecordStore]) -> Response:
    """Pairs of a development item's id and its score."""
    found = record.attachment(reader.campaign.uid, reader.view.get(commit).commit, "items.json")
    return Response(found or b"[]", media_type="application/json")


@router.get("/contributions/{commit}/patch")
async def patch(
    reader: AsReader, commit: str, record: Given[RecordStore], against: str | None = None
) -> Response:
    new = reader.view.get(commit)
    old = reader.view.get(against) if against else reader.view.baseline()
    return Response(record.patch(reader.campaign, old.commit, new.commit), media_type="text/plain")


@router.get("/contributions/{commit}/outputs")
async def outputs(campaign: AsOwner, commit: str, runs: Given[RunStore]) -> list[str]:
    """They come from a sealed run, so no agent may have them."""
    return list(runs.outputs(campaign.uid, commit))


@router.get("/contributions/{commit}/outputs/{path:path}")
async def output(
    campaign: AsOwner, commit: str, path: str, runs: Given[RunStore], blobs: Given[BlobStore]
) -> Response:
    blob = runs.outputs(campaign.uid, commit).get(path)
    if blob is None:
        raise NotFound("OutputNotFound", f"Contribution {commit} has no output {path}.")
    return await download(blobs.files, blob)


@router.get("/packages")
async def packages(campaign: AsOwner, record: Given[RecordStore], blobs: Given[BlobStore]) -> Packages:
    if campaign.baseline is None or campaign.baseline.commit is None:
        raise NotFound("NoBaseline", "The campaign's packages are known once its baseline is scored.")
    pins = (record.attachment(campaign.uid, campaign.baseline.commit, PINS_FILE) or b"").decode().split()
    installed = json.loads(blobs.get(campaign.packages)) if campaign.packages else []
    return Packages(requirements=campaign.rules.requirements, pins=pins, installed=installed)


@router.get("/search")
async def search(
    reader: AsReader,
    q: Annotated[str, Query(min_length=1, max_length=4000)],
    clusters: Given[ClusterStore],
    limit: Annotated[int, Query(ge=1, le=50)] = 5,
) -> list[Match]:
    return await clusters.search(reader.campaign.uid, reader.view, q, limit)


@router.get("/views/{name}")
async def view(
    reader: AsReader, name: str, clusters: Given[ClusterStore], limit: RowLimit = 20
) -> list[Node] | list[Tally]:
    if reader.view.scope.author and name in OWN_VIEWS:
        nodes = reader.view.named(name, limit)
        return [Node(contribution=node.contribution, merit=node.merit) for node in nodes]
    reader.require_whole_record()
    if name in NODE_VIEWS:
        return reader.view.named(name, limit)
    if name not in TALLY_VIEWS:
        raise NotFound("ViewNotFound", f"The views are: {', '.join([*NODE_VIEWS, *TALLY_VIEWS])}.")
    if name == "clusters":
        await clusters.catch_up(reader.campaign.uid)
    return reader.view.tallies(name, limit, reader.campaign.task_rules)

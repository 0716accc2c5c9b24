"""Routes of the preprint service."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from collegium.api.papers import Draft, Hit, Objections, Paper, Reading
from collegium.api.scalars import Name
from collegium_archive.archive import Archive
from collegium_archive.campaigns import lifecycle
from collegium_archive.errors import Refusal
from collegium_archive.preprints import publishing, uploads
from collegium_archive.preprints.formats import FORMATS
from collegium_archive.preprints.library import Library
from collegium_archive.preprints.papers import not_found
from collegium_archive.routes.access import AsAgent, AsAnyone, AsOwner, Caller, Key, Namespace, Number

router = APIRouter()
Words = Annotated[str, Query(pattern=r"\S", max_length=4000)]
Limit = Annotated[int, Query(ge=1, le=50)]


@router.get("/namespaces/{namespace}/search")
async def search(
    caller: AsAnyone, namespace: Namespace, q: Words, library: Name | None = None, limit: Limit = 5
) -> list[Hit]:
    return await caller.library(namespace, library).search(q, limit)


@router.post("/namespaces/{namespace}/uploads")
async def upload(
    caller: AsAnyone, request: Request, namespace: Namespace, filename: str, library: Name = "default"
) -> Paper:
    """The body is the PDF."""
    caller.require("owner", "operator")
    caller.require_namespace(namespace)
    return await uploads.upload(caller.archive, namespace, library, filename, await request.body())


@router.get("/papers/{number}")
async def paper(caller: AsAnyone, number: Number) -> Paper:
    return seen_paper(caller, number)


@router.get("/papers/{number}/files/{name}")
async def file(caller: AsAnyone, number: Number, name: str) -> Response:
    return await paper_file(caller.archive, seen_paper(caller, number), name)


@router.get("/campaigns/{uid}/papers")
async def papers(caller: AsAnyone, owner: AsOwner) -> list[Paper]:
    library = caller.library(owner.campaign.namespace)
    return [library.judged(paper) for paper in owner.archive.papers.of_campaign(owner.campaign.uid)]


@router.post("/campaigns/{uid}/drafts")
async def check(author: AsAgent, draft: Draft) -> Objections:
    return publishing.Manuscript(author.archive, author.campaign, author.agent, draft).objections()


@router.post("/campaigns/{uid}/papers")
async def publish(author: AsAgent, draft: Draft, key: Key) -> Paper:
    published = publishing.publish(author.archive, author.campaign, author.agent, draft, key)
    lifecycle.advance(author.archive, author.campaign.uid)
    return published


@router.put("/campaigns/{uid}/readings/{number}")
async def read(author: AsAgent, number: Number) -> Reading:
    library = Library.of_agent(author.archive, author.campaign, author.agent)
    return library.read(author.campaign, author.agent, number)


@router.post("/campaigns/{uid}/arxiv")
async def read_arxiv(author: AsAgent, request: Request, q: Words, limit: Limit = 5) -> list[Reading]:
    """Empty unless the administrator allows arXiv."""
    arxiv = request.app.state.arxiv
    readings: list[Reading] = await arxiv.search(q, limit) if arxiv else []
    for reading in readings:
        author.archive.papers.note_reading(author.campaign.uid, author.agent.name, reading.source)
    return readings


def seen_paper(caller: Caller, number: int) -> Paper:
    caller.require("owner", "operator", "agent")
    namespace = caller.archive.papers.get(number).namespace
    if caller.claims.namespace not in (None, namespace):
        raise not_found(number)
    return caller.library(namespace).get(number)


async def paper_file(archive: Archive, paper: Paper, name: str) -> Response:
    content: bytes | None = None
    if paper.kind == "upload":
        content = archive.papers.source(paper) if name == "paper.pdf" else None
    elif name in FORMATS:
        content = await asyncio.to_thread(FORMATS[name][1], archive.papers.document(paper))
    if content is None:
        raise Refusal(404, "FileNotFound", f"Paper {paper.id} has no {name}.")
    return Response(content, media_type=FORMATS[name][0], headers={"X-Content-Type-Options": "nosniff"})

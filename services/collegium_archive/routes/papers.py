"""Routes of the preprint service."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response

from collegium.api.papers import Document, Draft, Hit, Objections, Paper, Reading, SearchResult
from collegium.api.scalars import Name
from collegium.decisions.refusals import NotFound
from collegium_archive.commands.papers import PaperCommands
from collegium_archive.commands.uploads import UploadCommands
from collegium_archive.papers.editions import Editions
from collegium_archive.papers.formats import FORMATS
from collegium_archive.queries.library import LibraryQuery
from collegium_archive.routes.access import AsAgent, AsAnyone, AsOwner, Key, Namespace, Number
from collegium_archive.routes.parts import Given
from collegium_archive.stores.papers import PaperStore, not_found

router = APIRouter()
Words = Annotated[str, Query(pattern=r"\S", max_length=4000)]
Version = Annotated[int | None, Query(ge=1, le=2)]
Limit = Annotated[int, Query(ge=1, le=50)]


async def _readable_paper(caller: AsAnyone, number: Number, library: Given[LibraryQuery]) -> Paper:
    caller.require("owner", "operator", "agent")
    namespace = library.papers.get(number).namespace
    if caller.claims.namespace not in (None, namespace):
        raise not_found(number)
    return library.get(number, caller.papers_in(namespace))


ReadablePaper = Annotated[Paper, Depends(_readable_paper)]


@router.get("/namespaces/{namespace}/search")
async def search(
    caller: AsAnyone,
    namespace: Namespace,
    q: Words,
    papers: Given[LibraryQuery],
    library: Name | None = None,
    limit: Limit = 5,
) -> list[Hit]:
    return (await papers.search(q, caller.papers_in(namespace, library), limit)).hits


@router.get("/namespaces/{namespace}/papers/search")
async def search_papers(
    caller: AsAnyone,
    namespace: Namespace,
    q: Words,
    papers: Given[LibraryQuery],
    library: Name | None = None,
    limit: Limit = 5,
) -> SearchResult:
    """The hits of `/search`, and whether they were found by meaning or by words."""
    return await papers.search(q, caller.papers_in(namespace, library), limit)


@router.post("/namespaces/{namespace}/uploads")
async def upload(
    caller: AsAnyone,
    request: Request,
    namespace: Namespace,
    filename: str,
    commands: Given[UploadCommands],
    library: Name = "default",
) -> Paper:
    """The body is the PDF."""
    caller.require("owner", "operator")
    caller.require_namespace(namespace)
    return await commands.upload(namespace, library, filename, await request.body())


@router.get("/papers/{number}")
async def paper(paper: ReadablePaper) -> Paper:
    return paper


@router.get("/papers/{number}/files/{name}")
async def file(
    caller: AsAnyone,
    paper: ReadablePaper,
    name: str,
    papers: Given[PaperStore],
    editions: Given[Editions],
    version: Version = None,
) -> Response:
    """`version=1` gives it as it was written, without its verdict and its ablation."""
    is_latest = paper.campaign and version != 1 and caller.papers_in(paper.namespace).with_verdicts
    return await paper_file(papers, paper, name, editions.document(paper.id) if is_latest else None)


@router.get("/campaigns/{uid}/papers")
async def papers(campaign: AsOwner, library: Given[LibraryQuery]) -> list[Paper]:
    return library.of_campaign(campaign.uid)


@router.post("/campaigns/{uid}/drafts")
async def check(author: AsAgent, draft: Draft, commands: Given[PaperCommands]) -> Objections:
    return await commands.check(author.campaign, author.agent, draft)


@router.post("/campaigns/{uid}/papers")
async def publish(author: AsAgent, draft: Draft, key: Key, commands: Given[PaperCommands]) -> Paper:
    return await commands.publish(author.campaign, author.agent, draft, key)


@router.put("/campaigns/{uid}/readings/{number}")
async def read(author: AsAgent, number: Number, commands: Given[PaperCommands]) -> Reading:
    return commands.read(author.campaign, author.agent, number)


@router.post("/campaigns/{uid}/arxiv")
async def read_arxiv(
    author: AsAgent, q: Words, commands: Given[PaperCommands], limit: Limit = 5
) -> list[Reading]:
    """Empty unless the administrator allows arXiv."""
    return await commands.read_arxiv(author.campaign.uid, author.agent, q, limit)


async def paper_file(
    papers: PaperStore, paper: Paper, name: str, edition: Document | None = None
) -> Response:
    """Without an `edition`, of the paper as it was stored."""
    content: bytes | None = None
    if paper.kind == "upload":
        content = papers.source(paper) if name == "paper.pdf" else None
    elif name in FORMATS:
        content = await asyncio.to_thread(FORMATS[name][1], edition or papers.document(paper))
    if content is None:
        raise NotFound("FileNotFound", f"Paper {paper.id} has no {name}.")
    return Response(content, media_type=FORMATS[name][0], headers={"X-Content-Type-Options": "nosniff"})

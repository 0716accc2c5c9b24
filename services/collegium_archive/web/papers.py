"""The pages of the library."""

import json
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from markupsafe import Markup

from collegium.api.papers import Paper
from collegium.decisions.formulas import pieces
from collegium_archive.papers.editions import Editions
from collegium_archive.papers.formats.mathematics import as_mathml
from collegium_archive.papers.formats.references import reference
from collegium_archive.queries.library import LibraryQuery
from collegium_archive.routes.access import AsAnyone
from collegium_archive.routes.papers import ReadablePaper, Version
from collegium_archive.routes.parts import Given
from collegium_archive.stores.campaigns import CampaignStore
from collegium_archive.stores.papers import PaperStore
from collegium_archive.stores.record.store import RecordStore
from collegium_archive.web.rendering import page

router = APIRouter()
PAGE = 30


@router.get("/papers")
async def papers(
    caller: AsAnyone,
    library: Given[LibraryQuery],
    q: Annotated[str, Query(max_length=4000)] = "",
    before: Annotated[int | None, Query(ge=0, lt=2**40)] = None,
) -> Response:
    caller.require("owner")
    where = caller.papers_in(caller.claims.namespace or "default")
    if q.strip():
        return page("papers", query=q, found=await library.search(q, where, 20))
    latest = library.latest(where.namespace, PAGE, before)
    older = latest[-1].id if len(latest) == PAGE else None
    return page("papers", query=q, found=None, papers=latest, older=older, is_first_page=before is None)


@router.get("/view/{number}")
async def paper(
    caller: AsAnyone,
    paper: ReadablePaper,
    papers: Given[PaperStore],
    campaigns: Given[CampaignStore],
    record: Given[RecordStore],
    editions: Given[Editions],
    version: Version = None,
) -> Response:
    caller.require("owner")
    document = None
    if paper.campaign:
        document = papers.document(paper) if version == 1 else editions.document(paper.id)
    return page(
        "paper",
        paper=paper,
        document=document,
        as_written=version == 1,
        prose=_prose,
        text="" if document else papers.text(paper),
        references=[(source, reference(source)) for source in document.references] if document else [],
        cited_by=papers.citing(paper),
        reviews=_reviews(record, paper),
        campaign=campaigns.get(paper.campaign) if paper.campaign else None,
    )


def _prose(text: str) -> Markup:
    """`join` escapes the words."""
    return Markup().join(one if isinstance(one, str) else Markup(as_mathml(one)) for one in pieces(text))


def _reviews(record: RecordStore, paper: Paper) -> Any:
    """They are kept in the commit that put the paper in its campaign's record."""
    if paper.campaign and paper.commit:
        for report in record.view(paper.campaign).children(paper.commit, "report"):
            if report.paper == paper.id:
                return json.loads(record.attachment(paper.campaign, report.commit, "reviews.json") or b"[]")
    return []

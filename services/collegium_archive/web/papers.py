"""The pages of the library."""

import json
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

from collegium.api.papers import Paper
from collegium_archive.papers.formats.references import reference
from collegium_archive.queries.library import LibraryQuery
from collegium_archive.routes.access import AsAnyone
from collegium_archive.routes.papers import ReadablePaper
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
        found = [hit.paper for hit in await library.search(q, where, 20)]
    else:
        found = library.latest(where.namespace, PAGE, before)
    return page("papers", query=q, papers=found, older=found[-1].id if len(found) == PAGE else None)


@router.get("/view/{number}")
async def paper(
    caller: AsAnyone,
    paper: ReadablePaper,
    papers: Given[PaperStore],
    campaigns: Given[CampaignStore],
    record: Given[RecordStore],
) -> Response:
    caller.require("owner")
    document = papers.document(paper) if paper.campaign else None
    return page(
        "paper",
        paper=paper,
        document=document,
        text="" if document else papers.text(paper)[:20_000],
        references=[(source, reference(source)) for source in document.references] if document else [],
        cited_by=papers.citing(paper),
        reviews=_reviews(record, paper),
        campaign=campaigns.get(paper.campaign) if paper.campaign else None,
    )


def _reviews(record: RecordStore, paper: Paper) -> Any:
    """They are kept in the commit that put the paper in its campaign's record."""
    if paper.campaign and paper.commit:
        for report in record.view(paper.campaign).children(paper.commit, "report"):
            if report.paper == paper.id:
                return json.loads(record.attachment(paper.campaign, report.commit, "reviews.json") or b"[]")
    return []

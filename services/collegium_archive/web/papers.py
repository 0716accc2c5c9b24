"""The pages of the library."""

import json
from typing import Annotated

from fastapi import APIRouter, Query, Response

from collegium.decisions.strategies.protocol import Scope
from collegium_archive.preprints.formats.references import reference
from collegium_archive.routes.access import AsAnyone, Number
from collegium_archive.routes.papers import seen_paper
from collegium_archive.web.rendering import page

router = APIRouter()
PAGE = 30


@router.get("/papers")
async def papers(
    caller: AsAnyone,
    q: Annotated[str, Query(max_length=4000)] = "",
    before: Annotated[int | None, Query(ge=0, lt=2**40)] = None,
) -> Response:
    caller.require("owner")
    library = caller.library(caller.claims.namespace or "default")
    if q.strip():
        found = [hit.paper for hit in await library.search(q, 20)]
    else:
        found = [
            library.judged(paper)
            for paper in caller.archive.papers.latest(library.where.namespace, PAGE, before)
        ]
    return page("papers", query=q, papers=found, older=found[-1].id if len(found) == PAGE else None)


@router.get("/view/{number}")
async def paper(caller: AsAnyone, number: Number) -> Response:
    caller.require("owner")
    archive, shown = caller.archive, seen_paper(caller, number)
    document, reviews, campaign = None, [], None
    if shown.campaign and shown.commit:
        document, campaign = archive.papers.document(shown), archive.campaigns.get(shown.campaign)
        for report in archive.record.of(campaign.uid, Scope()).children(shown.commit, "report"):
            if report.paper == number:
                reviews = json.loads(
                    archive.record.attachment(campaign.uid, report.commit, "reviews.json") or b"[]"
                )
    return page(
        "paper",
        paper=shown,
        document=document,
        text="" if document else archive.papers.text(shown)[:20_000],
        references=[(source, reference(source)) for source in document.references] if document else [],
        cited_by=archive.papers.citing(shown),
        reviews=reviews,
        campaign=campaign,
    )

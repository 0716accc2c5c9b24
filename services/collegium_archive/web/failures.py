"""The page of a campaign's failed runs."""

from fastapi import APIRouter, Response

from collegium.decisions.refusals import NotFound
from collegium_archive.queries.failures import FailureQuery, cause_of
from collegium_archive.queries.standing import StandingQuery
from collegium_archive.routes.access import AsOwner
from collegium_archive.routes.parts import Given
from collegium_archive.stores.record.store import RecordStore
from collegium_archive.web.paging import Paging, Start
from collegium_archive.web.rendering import page

router = APIRouter()


@router.get("/campaigns/{uid}/failures")
async def failures(
    campaign: AsOwner,
    query: Given[FailureQuery],
    record: Given[RecordStore],
    standing: Given[StandingQuery],
    cause: int | None = None,
    start: Start = 0,
    causes_start: Start = 0,
) -> Response:
    """`cause` is the number of the first run that failed in that way."""
    groups = query.groups(campaign.uid)
    chosen = [group for group in groups if cause in (None, group.numbers[0])]
    if cause is not None and not chosen:
        raise NotFound("CauseNotFound", f"The campaign has no cause of failure {cause}.")
    numbers = sorted((number for group in chosen for number in group.numbers), reverse=True)
    paging, causes_paging = Paging(start, len(numbers)), Paging(causes_start, len(groups))
    runs = record.view(campaign.uid).numbered(numbers[paging.rows])
    return page(
        "failures",
        campaign=campaign,
        standing=standing.of(campaign),
        groups=groups[causes_paging.rows],
        causes_paging=causes_paging,
        cause=cause,
        runs=[(run, cause_of(run)) for run in sorted(runs, key=lambda run: -run.number)],
        paging=paging,
    )

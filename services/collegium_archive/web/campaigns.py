"""The pages of campaigns and their graphs."""

from collections import Counter
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Query, Response
from fastapi.responses import RedirectResponse

from collegium.api.approvals import Decision
from collegium.api.record import Contribution
from collegium.decisions.strategies.protocol import Scope
from collegium_archive.campaigns.progress import budgets, progress
from collegium_archive.campaigns.store import Campaign
from collegium_archive.errors import Refusal
from collegium_archive.record.views import NODE_VIEWS, TALLY_VIEWS, View
from collegium_archive.routes.access import AsAnyone, AsOwner, Number
from collegium_archive.web import charts
from collegium_archive.web.rendering import page

router = APIRouter()
PAGE = 50
MOST_POINTS = 2500
GRAPH_WINDOW = 2000
RECENT = 200
"""Failures by cause, and teams, are worked out from so many of the latest contributions."""


@router.get("/")
async def campaigns(caller: AsAnyone, start: Annotated[int, Query(ge=0)] = 0) -> Response:
    caller.require("owner", "operator")
    found = caller.archive.campaigns.all(caller.claims.namespace)[::-1]
    rows = [(campaign, progress(caller.archive, campaign)) for campaign in found[start : start + PAGE]]
    return page("campaigns", rows=rows, older=start + PAGE if start + PAGE < len(found) else None)


@router.get("/campaigns/{uid}")
async def campaign(caller: AsAnyone, owner: AsOwner, by: charts.Axis = "experiments") -> Response:
    archive, campaign = owner.archive, owner.campaign
    record, now = archive.record.of(campaign.uid, Scope()), progress(archive, campaign)
    rules = archive.tasks.rules(campaign) if campaign.state.loaded else None
    every = (
        1 if campaign.state.experiments <= MOST_POINTS else 1 + campaign.state.contributions // MOST_POINTS
    )
    runs = record.after(-1, 1) + record.sample(every, 2 * MOST_POINTS)
    winner = _winner(record, campaign)
    library = caller.library(campaign.namespace)
    hypotheses = [record.node(one.commit) for one in record.recent(12, ("hypothesis",))][::-1]
    members = {one.author: one.tests for one in record.recent(RECENT, ("hypothesis", "wip")) if one.tests}
    causes = Counter(
        (run.outcome, run.detail.partition("\n")[0][:160])
        for run in record.recent(RECENT, ("result",))
        if run.score is None
    )
    return page(
        "campaign",
        campaign=campaign,
        now=now,
        rules=rules,
        sign=rules.sign if rules else 1,
        winner=winner,
        by=by,
        chart=charts.progress(runs, by, rules.direction == "maximize") if rules and now.baseline else None,
        every=every,
        budgets=budgets(campaign, float(now.spent.usd)),
        approvals=archive.approvals.open(campaign.uid) if campaign.searching else [],
        others=[name for name in now.agents if campaign.agent(name) is None],
        trying={
            run.agent: archive.runs.description(run) or "Verifying a result"
            for run in archive.runs.open(campaign.uid)
        },
        hypotheses=[
            (node, sorted(a for a, h in members.items() if h == node.contribution.commit))
            for node in hypotheses
        ],
        causes=causes.most_common(6),
        papers=[library.judged(paper) for paper in archive.papers.of_campaign(campaign.uid, PAGE)][::-1],
    )


@router.post("/campaigns/{uid}/approvals/{number}")
async def decide(
    owner: AsOwner,
    number: Number,
    action: Annotated[Literal["approve", "reject"], Form()],
    notes: Annotated[str, Form()] = "",
) -> Response:
    decision = Decision.parse({"approved": action == "approve", "notes": notes}, "Not sent")
    with owner.archive.changing(owner.campaign.uid):
        owner.archive.approvals.decide(owner.campaign.uid, number, decision)
    return RedirectResponse(f"/campaigns/{owner.campaign.uid}", 303)


@router.get("/campaigns/{uid}/graph")
async def graph(
    owner: AsOwner, view: str = "leaders", until: Annotated[int | None, Query(ge=0, lt=2**40)] = None
) -> Response:
    archive, campaign = owner.archive, owner.campaign
    if view not in (*NODE_VIEWS, *TALLY_VIEWS):
        raise Refusal(404, "ViewNotFound", f"There is no view {view}.")
    if view == "clusters":
        await archive.clusters.catch_up(campaign.uid)
    record = archive.record.of(campaign.uid, Scope())
    end = min(campaign.state.contributions, until or campaign.state.contributions)
    start = max(0, end - GRAPH_WINDOW)
    shown, winner = record.after(start - 1, end - start), _winner(record, campaign)
    ancestry = {step.commit for step in record.lineage(winner.commit)} if winner else set()
    return page(
        "graph",
        campaign=campaign,
        chart=charts.graph(shown, ancestry) if shown else None,
        ancestry=ancestry,
        winner=winner,
        window=(start, end),
        view=view,
        views=(*NODE_VIEWS, *TALLY_VIEWS),
        nodes=record.named(view, PAGE) if view in NODE_VIEWS else [],
        tallies=record.tallies(view, PAGE) if view in TALLY_VIEWS else [],
    )


def _winner(record: View, campaign: Campaign) -> Contribution | None:
    chosen = campaign.state.finding or campaign.state.best
    return record.find(chosen.commit) if chosen and chosen.commit else None

"""The pages of campaigns and their graphs."""

from typing import Annotated, Literal
from uuid import uuid4

from fastapi import APIRouter, Form, Query, Response
from fastapi.responses import RedirectResponse

from collegium.api.approvals import Decision
from collegium.api.record import MESSAGE, Contribution, Node, OwnersMessage
from collegium.api.task import TaskRules
from collegium.decisions.lifecycle.state import CampaignState
from collegium.decisions.refusals import Invalid, NotFound
from collegium_archive.commands.approvals import ApprovalCommands
from collegium_archive.commands.messages import MessageCommands
from collegium_archive.queries.ablations import AblationQuery
from collegium_archive.queries.failures import FailureQuery
from collegium_archive.queries.library import LibraryQuery
from collegium_archive.queries.progress import ProgressQuery, budgets
from collegium_archive.queries.standing import StandingQuery
from collegium_archive.routes.access import AsAnyone, AsOwner, Number
from collegium_archive.routes.parts import Given
from collegium_archive.stores.calls import CallStore
from collegium_archive.stores.campaigns import CampaignStore
from collegium_archive.stores.record.clusters import ClusterStore
from collegium_archive.stores.record.store import RecordStore
from collegium_archive.stores.record.views import NODE_VIEWS, TALLY_VIEWS, RecordView
from collegium_archive.system.live_output import LiveOutput
from collegium_archive.web import charts
from collegium_archive.web.paging import ROWS, Paging, Start
from collegium_archive.web.rendering import page

router = APIRouter()
MOST_POINTS = 2500
GRAPH_WINDOW = 2000
MOST_OUTPUTS = 8
MOST_HYPOTHESES = 12
RECENT = 200
"""Teams are worked out from so many of the latest contributions."""


@router.get("/")
async def campaigns(
    caller: AsAnyone,
    store: Given[CampaignStore],
    standing: Given[StandingQuery],
    start: Start = 0,
) -> Response:
    caller.require("owner", "operator")
    uids = store.uids(caller.claims.namespace)[::-1]
    paging = Paging(start, len(uids))
    return page(
        "campaigns", standings=[standing.of(store.get(uid)) for uid in uids[paging.rows]], paging=paging
    )


@router.get("/campaigns/{uid}")
async def campaign(
    campaign: AsOwner,
    record: Given[RecordStore],
    progress: Given[ProgressQuery],
    library: Given[LibraryQuery],
    standings: Given[StandingQuery],
    failures: Given[FailureQuery],
    calls: Given[CallStore],
    live: Given[LiveOutput],
    ablations: Given[AblationQuery],
    by: charts.Axis = "experiments",
) -> Response:
    view, rules = record.view(campaign.uid), campaign.task_rules
    every = 1 if campaign.experiments <= MOST_POINTS else 1 + record.count(campaign.uid) // MOST_POINTS
    runs = view.after(-1, 1) + view.sample(every, 2 * MOST_POINTS)
    with_tools = [agent for agent in campaign.desired.agents if agent.spec.has_workspace]
    winner, standing = _winner(view, campaign), standings.of(campaign)
    return page(
        "campaign",
        campaign=campaign,
        standing=standing,
        now=standing.progress,
        unspent=progress.bought_nothing(campaign),
        rules=rules,
        sign=rules.sign if rules else 1,
        winner=winner,
        ablation=ablations.latest(campaign.uid, winner.commit if winner else None),
        by=by,
        chart=charts.progress(runs, by, rules.direction == "maximize")
        if rules and campaign.baseline
        else None,
        trade_offs=_trade_offs(runs, rules) if rules and campaign.baseline else {},
        every=every,
        budgets=budgets(campaign),
        others=sorted(name for name in campaign.agents if campaign.agent(name) is None),
        episodes={agent.name: calls.latest_episode(campaign.uid, agent) for agent in with_tools[:64]},
        printing=[run for run in live.open_runs(campaign) if run.output and standing.is_at_work][
            :MOST_OUTPUTS
        ],
        messages=[one for one in view.recent(ROWS, ("setup",)) if MESSAGE in one.tags][-5:],
        hypotheses=_hypotheses_and_teams(view),
        causes=failures.groups(campaign.uid),
        papers=library.of_campaign(campaign.uid, ROWS)[::-1],
    )


@router.post("/campaigns/{uid}/approvals/{number}")
async def decide(
    campaign: AsOwner,
    caller: AsAnyone,
    number: Number,
    approvals: Given[ApprovalCommands],
    action: Annotated[Literal["approve", "reject"], Form()],
    notes: Annotated[str, Form()] = "",
) -> Response:
    if action == "reject" and not notes.strip():
        raise Invalid("Invalid", "To send a stage back, write in its notes what should change.")
    decision = Decision.parse(
        {"approved": action == "approve", "notes": notes.replace("\r\n", "\n")}, "Not sent"
    )
    approvals.decide(campaign.uid, number, decision, caller.claims.user)
    return RedirectResponse(f"/campaigns/{campaign.uid}", 303)


@router.post("/campaigns/{uid}/messages")
async def tell(
    campaign: AsOwner, commands: Given[MessageCommands], text: Annotated[str, Form()] = ""
) -> Response:
    commands.tell(campaign.uid, OwnersMessage.parse({"text": text}, "Not sent"), uuid4().hex)
    return RedirectResponse(f"/campaigns/{campaign.uid}", 303)


@router.get("/campaigns/{uid}/graph")
async def graph(
    campaign: AsOwner,
    record: Given[RecordStore],
    clusters: Given[ClusterStore],
    standing: Given[StandingQuery],
    view: str = "leaders",
    start: Start = 0,
    until: Annotated[int | None, Query(ge=0, lt=2**40)] = None,
) -> Response:
    if view not in (*NODE_VIEWS, *TALLY_VIEWS):
        raise NotFound("ViewNotFound", f"There is no view {view}.")
    if view == "clusters":
        await clusters.catch_up(campaign.uid)
    whole, count = record.view(campaign.uid), record.count(campaign.uid)
    end = min(count, until or count)
    first = max(0, end - GRAPH_WINDOW)
    shown, winner = whole.after(first - 1, end - first), _winner(whole, campaign)
    nodes = whole.named(view, ROWS + 1, start) if view in NODE_VIEWS else []
    tallies = whole.tallies(view, ROWS + 1, campaign.task_rules, start) if view in TALLY_VIEWS else []
    ancestry = {step.commit for step in whole.lineage(winner.commit)} if winner else set()
    return page(
        "graph",
        campaign=campaign,
        standing=standing.of(campaign),
        chart=charts.graph(shown, ancestry) if shown else None,
        ancestry=ancestry,
        winner=winner,
        window=(first, end),
        until=until,
        count=count,
        view=view,
        views=(*NODE_VIEWS, *TALLY_VIEWS),
        nodes=nodes[:ROWS],
        tallies=tallies[:ROWS],
        paging=Paging(start, start + len(nodes or tallies), is_counted=False),
    )


def _trade_offs(runs: list[Contribution], rules: TaskRules) -> dict[str, charts.Chart]:
    return {
        name: charts.trade_off(runs, name, constraint, rules.direction == "maximize")
        for name, constraint in rules.constraints.items()
    }


def _winner(view: RecordView, campaign: CampaignState) -> Contribution | None:
    chosen = campaign.finding or campaign.best
    return view.find(chosen.commit) if chosen and chosen.commit else None


def _hypotheses_and_teams(view: RecordView) -> list[tuple[Node, list[str]]]:
    """The latest first, each with the agents that are testing it."""
    testing = {one.author: one.tests for one in view.recent(RECENT, ("hypothesis", "wip")) if one.tests}
    return [
        (view.node(one.commit), sorted(agent for agent, tested in testing.items() if tested == one.commit))
        for one in reversed(view.recent(MOST_HYPOTHESES, ("hypothesis",)))
    ]

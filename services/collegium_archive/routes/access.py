"""Who may use a route. Each route names one of the annotations at the end."""

import re
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Header, Path, Query, Request

from collegium.api.agents import GUEST_HEADER, GUEST_NAME, GUEST_SUFFIX
from collegium.api.plan import Agent
from collegium.api.runs import Pool
from collegium.api.status import FINISHED
from collegium.decisions.lifecycle.state import CampaignState
from collegium.decisions.refusals import Forbidden, Invalid
from collegium.tokens import Claims, Role
from collegium_archive.queries.agent_view import AgentView, guest
from collegium_archive.queries.library import LibraryQuery
from collegium_archive.routes.parts import part
from collegium_archive.stores.campaigns import CampaignStore
from collegium_archive.stores.record.store import RecordStore
from collegium_archive.stores.record.views import RecordView
from collegium_archive.stores.runs import RunStore, RunSummary
from collegium_archive.stores.search.vectors import Where
from collegium_archive.system.heartbeats import Heartbeats

Uid = Annotated[str, Path(pattern=r"^[A-Za-z0-9][A-Za-z0-9-]{0,63}$")]
Namespace = Annotated[str, Path(pattern=r"^[a-z0-9][-a-z0-9.]{0,252}$")]
Number = Annotated[int, Path(ge=0, lt=2**40)]
Wait = Annotated[float, Query(ge=0, le=60)]
Key = Annotated[str, Header(alias="Idempotency-Key", min_length=1, max_length=200)]


class Requester:
    """Whoever sent a request, as its token says."""

    def __init__(self, request: Request) -> None:
        self.claims: Claims = request.scope["claims"]
        self._request = request

    def require(self, *roles: Role) -> None:
        if self.claims.role not in roles:
            raise Forbidden("Forbidden", f"This needs a token of role {' or '.join(roles)}.")

    def require_namespace(self, namespace: str) -> None:
        if self.claims.namespace not in (None, namespace):
            raise Forbidden("Forbidden", f"This token is for namespace {self.claims.namespace}.")

    def campaign(self, uid: str, *roles: Role) -> CampaignState:
        self.require(*roles)
        if self.claims.campaign not in (None, uid):
            raise Forbidden("Forbidden", "This token is for another campaign.")
        campaign = part(self._request, CampaignStore).get(uid)
        self.require_namespace(campaign.namespace)
        if self.claims.role != "owner":
            part(self._request, Heartbeats).about_campaign(uid)
        return campaign

    def agent(self, campaign: CampaignState, even_after_end: bool = False) -> Agent:
        if campaign.phase in FINISHED and not even_after_end:
            raise Forbidden("Dismissed", "The campaign has ended, and its agents' tokens with it.")
        agent = campaign.agent(self.claims.agent)
        if agent is None:
            raise Forbidden("Dismissed", f"The campaign has no agent {self.claims.agent}.")
        part(self._request, Heartbeats).from_agent(campaign.uid)
        return agent

    def papers_in(self, namespace: str, library: str | None = None) -> Where:
        """Those that it may read. An agent has its campaign's library, whichever it asks for."""
        self.require("owner", "operator", "agent")
        self.require_namespace(namespace)
        papers = part(self._request, LibraryQuery)
        if self.claims.campaign is None:
            is_guest = GUEST_HEADER in self._request.headers
            return papers.for_agents(Where(namespace, library)) if is_guest else Where(namespace, library)
        campaign = self.campaign(self.claims.campaign, "agent")
        return papers.seen_by(campaign, self.agent(campaign))


@dataclass(frozen=True)
class RecordReader:
    campaign: CampaignState
    view: RecordView

    def require_whole_record(self) -> None:
        if self.view.scope.author:
            message = f"Under {self.campaign.spec.strategy}, an agent sees only a part of the record."
            raise Forbidden("Forbidden", message)


@dataclass(frozen=True)
class Author:
    campaign: CampaignState
    agent: Agent


@dataclass(frozen=True)
class PoolMember:
    campaign: CampaignState
    pool: Pool


# These are coroutines so that FastAPI runs them on the event loop, which owns the database.


async def _anyone(request: Request) -> Requester:
    return Requester(request)


async def _operator(request: Request) -> None:
    Requester(request).require("operator")


async def _gateway(request: Request) -> None:
    Requester(request).require("gateway")


async def _owner(request: Request, uid: Uid) -> CampaignState:
    return Requester(request).campaign(uid, "owner", "operator")


async def _reader(request: Request, uid: Uid) -> RecordReader:
    caller, record = Requester(request), part(request, RecordStore)
    campaign = caller.campaign(uid, "owner", "operator", "agent")
    if caller.claims.role == "agent":
        return RecordReader(campaign, AgentView(record, campaign, caller.agent(campaign)))
    return RecordReader(campaign, record.view(uid))


async def _author(request: Request, uid: Uid) -> Author:
    return _author_of(request, uid, even_after_end=False)


async def _last_author(request: Request, uid: Uid) -> Author:
    return _author_of(request, uid, even_after_end=True)


def _author_of(request: Request, uid: str, even_after_end: bool) -> Author:
    caller = Requester(request)
    if caller.claims.role == "owner" and (name := request.headers.get(GUEST_HEADER)):
        if not re.fullmatch(GUEST_NAME, name):
            raise Invalid("Invalid", "A guest's name has up to 40 lower-case letters, digits and hyphens.")
        return Author(caller.campaign(uid, "owner"), guest(name + GUEST_SUFFIX))
    campaign = caller.campaign(uid, "agent")
    return Author(campaign, caller.agent(campaign, even_after_end))


async def _referee(request: Request, uid: Uid) -> PoolMember:
    caller = Requester(request)
    return PoolMember(caller.campaign(uid, "referee"), caller.claims.pool or "search")


async def _referee_of_run(request: Request, number: Number) -> RunSummary:
    caller = Requester(request)
    caller.require("referee")
    run = part(request, RunStore).get(number)
    caller.campaign(run.campaign, "referee")
    if run.pool != caller.claims.pool:
        raise Forbidden("Forbidden", "This token is for another pool of runs.")
    return run


AsAnyone = Annotated[Requester, Depends(_anyone)]
"""The route checks the caller itself."""
AsOwner = Annotated[CampaignState, Depends(_owner)]
AsReader = Annotated[RecordReader, Depends(_reader)]
AsAgent = Annotated[Author, Depends(_author)]
AsAgentEvenAfterEnd = Annotated[Author, Depends(_last_author)]
"""For the route that tells an agent to stop."""
AsReferee = Annotated[PoolMember, Depends(_referee)]
AsRefereeOfRun = Annotated[RunSummary, Depends(_referee_of_run)]
OPERATOR_ONLY, GATEWAY_ONLY = [Depends(_operator)], [Depends(_gateway)]
"""For a router's or a route's `dependencies`."""

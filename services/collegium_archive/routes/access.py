"""Who may use a route. Each route names one of the annotations at the end."""

import re
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Header, Path, Query, Request

from collegium.api.agents import GUEST_HEADER, GUEST_NAME
from collegium.api.plan import Agent
from collegium.api.runs import Pool
from collegium.api.status import FINISHED
from collegium.decisions.strategies.protocol import Scope
from collegium.tokens import Claims, Role
from collegium_archive.agents.situation import Situation, guest
from collegium_archive.archive import Archive
from collegium_archive.campaigns.store import Campaign
from collegium_archive.errors import Refusal
from collegium_archive.preprints.library import Library
from collegium_archive.preprints.vectors import Where
from collegium_archive.record.views import View

Uid = Annotated[str, Path(pattern=r"^[A-Za-z0-9][A-Za-z0-9-]{0,63}$")]
Namespace = Annotated[str, Path(pattern=r"^[a-z0-9][-a-z0-9.]{0,252}$")]
Number = Annotated[int, Path(ge=0, lt=2**40)]
Wait = Annotated[float, Query(ge=0, le=60)]
Key = Annotated[str, Header(alias="Idempotency-Key", min_length=1, max_length=200)]


@dataclass(frozen=True)
class Caller:
    archive: Archive
    claims: Claims

    def require(self, *roles: Role) -> None:
        if self.claims.role not in roles:
            raise Refusal(403, "Forbidden", f"This needs a token of role {' or '.join(roles)}.")

    def require_namespace(self, namespace: str) -> None:
        if self.claims.namespace not in (None, namespace):
            raise Refusal(403, "Forbidden", f"This token is for namespace {self.claims.namespace}.")

    def campaign(self, uid: str, *roles: Role) -> Campaign:
        self.require(*roles)
        if self.claims.campaign not in (None, uid):
            raise Refusal(403, "Forbidden", "This token is for another campaign.")
        campaign = self.archive.campaigns.get(uid)
        self.require_namespace(campaign.namespace)
        if self.claims.role != "owner":
            self.archive.pulses.beat(("attended", uid))
        return campaign

    def agent(self, campaign: Campaign, even_after_end: bool = False) -> Agent:
        if campaign.phase in FINISHED and not even_after_end:
            raise Refusal(403, "Dismissed", "The campaign has ended, and its agents' tokens with it.")
        agent = campaign.agent(self.claims.agent)
        if agent is None:
            raise Refusal(403, "Dismissed", f"The campaign has no agent {self.claims.agent}.")
        self.archive.pulses.beat(("agents", campaign.uid))
        return agent

    def library(self, namespace: str, name: str | None = None) -> Library:
        self.require("owner", "operator", "agent")
        self.require_namespace(namespace)
        if self.claims.campaign is None:
            return Library(self.archive, Where(namespace, name))
        campaign = self.campaign(self.claims.campaign, "agent")
        return Library.of_agent(self.archive, campaign, self.agent(campaign))


@dataclass(frozen=True)
class Visit:
    archive: Archive
    campaign: Campaign


@dataclass(frozen=True)
class Reader(Visit):
    record: View

    def require_whole_record(self) -> None:
        if self.record.scope.author:
            raise Refusal(
                403,
                "Forbidden",
                f"Under {self.campaign.spec.strategy}, an agent sees only a part of the record.",
            )


@dataclass(frozen=True)
class Author(Visit):
    agent: Agent


@dataclass(frozen=True)
class Referee(Visit):
    pool: Pool


def caller_of(request: Request) -> Caller:
    return Caller(request.app.state.archive, request.scope["claims"])


# These are coroutines so that FastAPI runs them on the event loop, which owns the databases.


async def _anyone(request: Request) -> Caller:
    return caller_of(request)


async def _operator(request: Request) -> Archive:
    caller = caller_of(request)
    caller.require("operator")
    return caller.archive


async def _gateway(request: Request) -> Archive:
    caller = caller_of(request)
    caller.require("gateway")
    return caller.archive


async def _owner(request: Request, uid: Uid) -> Visit:
    caller = caller_of(request)
    return Visit(caller.archive, caller.campaign(uid, "owner", "operator"))


async def _reader(request: Request, uid: Uid) -> Reader:
    caller = caller_of(request)
    archive, campaign = caller.archive, caller.campaign(uid, "owner", "operator", "agent")
    if caller.claims.role == "agent":
        return Reader(archive, campaign, Situation(archive, campaign, caller.agent(campaign)))
    return Reader(archive, campaign, archive.record.of(uid, Scope()))


async def _author(request: Request, uid: Uid) -> Author:
    return _author_of(request, uid, even_after_end=False)


async def _last_author(request: Request, uid: Uid) -> Author:
    return _author_of(request, uid, even_after_end=True)


def _author_of(request: Request, uid: str, even_after_end: bool) -> Author:
    caller = caller_of(request)
    if caller.claims.role == "owner" and (name := request.headers.get(GUEST_HEADER)):
        if not re.fullmatch(GUEST_NAME, name):
            raise Refusal(
                422, "Invalid", "A guest's name has up to 40 lower-case letters, digits and hyphens."
            )
        return Author(caller.archive, caller.campaign(uid, "owner"), guest(f"{name}_guest"))
    campaign = caller.campaign(uid, "agent")
    return Author(caller.archive, campaign, caller.agent(campaign, even_after_end))


async def _referee(request: Request, uid: Uid) -> Referee:
    caller = caller_of(request)
    return Referee(caller.archive, caller.campaign(uid, "referee"), caller.claims.pool or "search")


AsAnyone = Annotated[Caller, Depends(_anyone)]
"""The route checks the caller itself."""
AsOperator = Annotated[Archive, Depends(_operator)]
AsGateway = Annotated[Archive, Depends(_gateway)]
AsOwner = Annotated[Visit, Depends(_owner)]
AsReader = Annotated[Reader, Depends(_reader)]
AsAgent = Annotated[Author, Depends(_author)]
AsAgentEvenAfterEnd = Annotated[Author, Depends(_last_author)]
"""For the route that tells an agent to stop."""
AsReferee = Annotated[Referee, Depends(_referee)]

"""Every model call, from its reservation to its settlement. Amounts are in nanodollars."""

from dataclasses import dataclass, fields
from typing import Literal

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    Table,
    Text,
    bindparam,
    case,
    func,
    insert,
    or_,
    select,
    text,
    update,
)

from collegium.api.plan import Agent
from collegium.decisions.model_choice import PastCall
from collegium_archive.stores.database import TABLES, Database, Serial, total


def _index_of_those_with(name: str, required: str, *columns: str) -> Index:
    condition = text(f"{required} IS NOT NULL")
    return Index(name, *columns, sqlite_where=condition, postgresql_where=condition)


CALLS = Table(
    "calls",
    TABLES,
    Column("number", Serial, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("campaign", Text, nullable=False),
    Column("namespace", Text, nullable=False),
    Column("month", Text, nullable=False),
    Column("provider", Text, nullable=False),
    Column("model", Text, nullable=False),
    Column("lab", Text, nullable=False),
    Column("stage", Text, nullable=False),
    Column("agent", Text),
    Column("run", BigInteger),
    Column("epoch", Integer),
    Column("priced", Boolean, nullable=False),
    Column("reserved", BigInteger, nullable=False),
    Column("prompt_bound", BigInteger, nullable=False),
    Column("granted_tokens", BigInteger, nullable=False),
    Column("expires_at", Double),
    Column("state", Text, nullable=False),
    Column("cost", BigInteger, nullable=False),
    Column("input_tokens", BigInteger, nullable=False),
    Column("output_tokens", BigInteger, nullable=False),
    Column("cached_tokens", BigInteger, nullable=False),
    Column("reasoning_tokens", BigInteger, nullable=False),
    Column("transcript", Text),
    Column("failure", Text),
    Column("contribution", Text),
    Column("gain", Double, nullable=False),
    Column("episode", Text),
    _index_of_those_with("calls_of_episode", "episode", "campaign", "episode"),
    _index_of_those_with("calls_open", "expires_at", "expires_at"),
    _index_of_those_with("calls_of_run", "run", "run", "epoch"),
    _index_of_those_with("calls_of_lab", "agent", "campaign", "lab"),
    Index("calls_of_contribution", "campaign", "contribution", "agent"),
)


@dataclass(frozen=True)
class CallEntry:
    id: str
    campaign: str
    namespace: str
    month: str
    provider: str
    model: str
    lab: str
    """Empty for a candidate's call, which has a run and an epoch in place of an agent."""
    stage: str
    agent: str | None
    run: int | None
    epoch: int | None
    priced: bool
    reserved: int
    prompt_bound: int
    granted_tokens: int
    expires_at: float | None
    """When it counts as spent, unless its gateway is heard from first. None once it is not open."""
    state: Literal["open", "settled", "estimated"] = "open"
    cost: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0
    reasoning_tokens: int = 0
    transcript: str | None = None
    failure: str | None = None
    gain: float = 0
    """That of the experiment which it wrote."""
    episode: str | None = None
    contribution: str | None = None
    """The first result that its agent got after it."""


@dataclass(frozen=True)
class EpisodeEntry:
    id: str
    agent: str
    stage: str
    model: str
    calls: int
    cost: int
    results: int


@dataclass(frozen=True)
class LeaseCalls:
    """The calls of one lease on a run."""

    cost: int
    """Less what calls cost that met a mishap. The campaign pays for those, and the run is not to blame."""
    held: int
    """What those that are still open have reserved."""
    largest_reservation: int
    largest_prompt_bound: int
    longest_reply: int
    outages: int
    """How many met a mishap, and so had to wait."""


_call = CALLS.c
_ENTRIES = select(*(_call[field.name] for field in fields(CallEntry)))
_IS_OPEN = _call.expires_at.is_not(None)
_IS_UNATTRIBUTED = (_call.campaign == bindparam("uid")) & _call.contribution.is_(None) & ~_IS_OPEN
_LED_TO_IT = _IS_UNATTRIBUTED & or_(_call.agent == bindparam("author"), _call.run == bindparam("of_run"))
_INSERT = insert(CALLS)
_UPDATE = update(CALLS).where(_call.id == bindparam("key"))
_FIND = _ENTRIES.where(_call.id == bindparam("key"))
_EXPIRED = _ENTRIES.where(_call.expires_at < bindparam("now"))
_HELD_IN_MONTH = select(func.count(), total(_call.reserved)).where(
    _IS_OPEN, *(_call[name] == bindparam(name) for name in ("namespace", "provider", "month"))
)
_MET_A_MISHAP = (_call.failure != "InvalidRequest") & (_call.failure != "UnsupportedParameter")
_OF_LEASE = select(
    total(case((_MET_A_MISHAP, 0), else_=_call.cost)),
    total(case((_IS_OPEN, _call.reserved))),
    *(func.coalesce(func.max(size), 0) for size in (_call.reserved, _call.prompt_bound, _call.output_tokens)),
    func.count(case((_MET_A_MISHAP, 1))),
).filter_by(run=bindparam("run"), epoch=bindparam("epoch"))
_RECENT = (
    select(_call.model, _call.cost, _call.gain)
    .filter_by(campaign=bindparam("uid"), lab=bindparam("lab"))
    .where(
        _call.agent.is_not(None), ~_IS_OPEN, or_(_call.failure.is_(None), _call.failure == "InvalidRequest")
    )
    .order_by(_call.number.desc())
    .limit(bindparam("limit"))
)
_LAST_ANSWERED = (
    _ENTRIES.where(_IS_UNATTRIBUTED, _call.agent == bindparam("author"), _call.failure.is_(None))
    .order_by(_call.number.desc())
    .limit(1)
)
_UNATTRIBUTED_COST = select(total(_call.cost)).where(_LED_TO_IT)
_ATTRIBUTE = update(CALLS).where(_LED_TO_IT)
_WAS_SERVED = or_(_call.failure.is_(None), _call.cost > 0)
_SETTLED = ("state", "cost", "input_tokens", "output_tokens", "cached_tokens", "reasoning_tokens")


class CallStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def find(self, key: str) -> CallEntry | None:
        row = self._database.row(_FIND, key=key)
        return CallEntry(*row) if row else None

    def add(self, call: CallEntry) -> None:
        self._database.run(_INSERT, **vars(call))

    def close(self, call: CallEntry) -> None:
        columns = {name: getattr(call, name) for name in (*_SETTLED, "transcript", "failure")}
        self._database.run(_UPDATE, key=call.id, expires_at=None, **columns)

    def set_gain(self, call: CallEntry, gain: float) -> None:
        self._database.run(_UPDATE, key=call.id, gain=gain)

    def renew(self, until: float, keys: list[str] | None = None) -> None:
        """Without `keys`, every open call."""
        renewal = update(CALLS).where(_IS_OPEN).values(expires_at=until)
        self._database.run(renewal if keys is None else renewal.where(_call.id.in_(keys)))

    def expired(self, now: float) -> list[CallEntry]:
        return [CallEntry(*row) for row in self._database.rows(_EXPIRED, now=now)]

    def open(self, uid: str) -> list[CallEntry]:
        return [
            CallEntry(*row) for row in self._database.rows(_ENTRIES.where(_IS_OPEN).filter_by(campaign=uid))
        ]

    def held_in_month(self, namespace: str, provider: str, month: str) -> int | None:
        """What a namespace's open calls to a provider have reserved. None if it has no open call."""
        count, held = self._database.rows(
            _HELD_IN_MONTH, namespace=namespace, provider=provider, month=month
        )[0]
        return int(held) if count else None

    def of_lease(self, run: int, epoch: int) -> LeaseCalls:
        return LeaseCalls(*self._database.rows(_OF_LEASE, run=run, epoch=epoch)[0])

    def recent(self, uid: str, lab: str, limit: int) -> list[PastCall]:
        """A lab's latest calls that a provider judged on their merits."""
        return [PastCall(*row) for row in self._database.rows(_RECENT, uid=uid, lab=lab, limit=limit)]

    def last_answered(self, uid: str, agent: str) -> CallEntry | None:
        """The agent's last call, if it has made one since its last contribution."""
        row = self._database.row(_LAST_ANSWERED, uid=uid, author=agent)
        return CallEntry(*row) if row else None

    def unattributed_cost(self, uid: str, agent: str, run: int | None = None) -> int:
        """Of the run's calls, and of the agent's since its last contribution."""
        return int(self._database.value(_UNATTRIBUTED_COST, uid=uid, author=agent, of_run=run))

    def attribute(self, uid: str, agent: str, commit: str, run: int | None = None) -> None:
        """Marks the calls of `unattributed_cost` as having led to this contribution."""
        self._database.run(_ATTRIBUTE, uid=uid, author=agent, of_run=run, contribution=commit)

    def of_contribution(self, uid: str, commit: str) -> list[CallEntry]:
        """The agent's own calls that led to it, less the attempts that failed at no cost."""
        query = _ENTRIES.filter_by(campaign=uid, contribution=commit).order_by(_call.number)
        query = query.where(_call.agent.is_not(None), _WAS_SERVED)
        return [CallEntry(*row) for row in self._database.rows(query)]

    def of_episode(self, uid: str, episode: str) -> list[CallEntry]:
        query = _ENTRIES.filter_by(campaign=uid, episode=episode).where(_WAS_SERVED)
        return [CallEntry(*row) for row in self._database.rows(query.order_by(_call.number))]

    def episodes(self, uid: str, start: int, limit: int) -> list[EpisodeEntry]:
        """The one that began last comes first."""
        names = (func.min(column) for column in (_call.agent, _call.stage, _call.model))
        sums = (func.count(), total(_call.cost), func.count(_call.contribution.distinct()))
        query = select(_call.episode, *names, *sums).where(
            _call.campaign == uid, _call.episode.is_not(None), _WAS_SERVED
        )
        query = query.group_by(_call.episode).order_by(func.min(_call.number).desc())
        return [EpisodeEntry(*row) for row in self._database.rows(query.offset(start).limit(limit))]

    def latest(self, uid: str, agent: Agent) -> CallEntry | None:
        query = _ENTRIES.filter_by(campaign=uid, lab=agent.lab, agent=agent.name)
        query = query.where(_call.agent.is_not(None)).order_by(_call.number.desc())
        row = self._database.row(query.limit(1))
        return CallEntry(*row) if row else None

    def latest_episode(self, uid: str, agent: Agent) -> str | None:
        """That of the agent's last call, if it was part of one."""
        call = self.latest(uid, agent)
        return call.episode if call else None

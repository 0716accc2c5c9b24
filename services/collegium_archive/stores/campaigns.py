"""Each campaign's state. Only `commands/lifecycle.py` saves one."""

from dataclasses import fields, replace
from typing import Any, NamedTuple, get_args
from uuid import uuid4

from cachetools import LRUCache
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
    false,
    insert,
    select,
    update,
)

from collegium.api.base import Reason
from collegium.api.plan import Desired
from collegium.api.runs import Outcome
from collegium.api.status import Finding, Scored
from collegium.api.task import TaskRules
from collegium.decisions.budget import Allowance
from collegium.decisions.lifecycle.state import AgentEntry, CampaignState, Finalists, Outage
from collegium.decisions.refusals import NotFound
from collegium_archive.stores.database import TABLES, Database, Json, Serial
from collegium_archive.stores.runs import RunStore

CACHED_CAMPAIGNS = 512

# What is desired is long and seldom changes, so it has a row of its own.
CAMPAIGNS = Table(
    "campaigns",
    TABLES,
    Column("number", Serial, primary_key=True),
    Column("uid", Text, nullable=False, unique=True),
    Column("namespace", Text, nullable=False),
    Column("desired", Json(Desired), nullable=False),
)
# Most columns are the field of `CampaignState` that has the same name.
STATES = Table(
    "campaign_states",
    TABLES,
    Column("campaign", Text, primary_key=True),
    Column("stamp", Text, nullable=False),
    Column("active", Boolean, nullable=False),
    Column("task", Text),
    Column("loaded", Text),
    Column("task_rules", Json(TaskRules)),
    Column("solution_fingerprint", Text),
    Column("task_trouble", Json(Reason)),
    Column("baseline", Json(Scored)),
    Column("packages", Text),
    Column("allowance", Json(Allowance)),
    Column("detectable", Double),
    Column("baseline_again", Json(tuple[float, ...])),
    Column("best", Json(Scored)),
    Column("behaviours", Json(tuple[str, ...]), nullable=False),
    Column("outages", Json(dict[str, Outage]), nullable=False),
    Column("notices", Json(tuple[str, ...]), nullable=False),
    *(Column(f"{outcome}_runs", Integer, nullable=False) for outcome in get_args(Outcome)),
    Column("duplicates", Integer, nullable=False),
    Column("papers", Integer, nullable=False),
    Column("seconds", Double, nullable=False),
    Column("gpu_seconds", Double, nullable=False),
    Column("spent_nano", BigInteger, nullable=False),
    Column("held_nano", BigInteger, nullable=False),
    Column("open_calls", Integer, nullable=False),
    Column("attended_at", Double, nullable=False),
    Column("agents_heard_at", Double, nullable=False),
    Column("closing", Json(Reason)),
    Column("ended", Json(Reason)),
    Column("finalists", Json(Finalists)),
    Column("finding", Json(Finding)),
    Column("failure", Json(Reason)),
    Column("report", BigInteger),
    Column("unconfined", Json(tuple[str, ...])),
    Column("deleted", Boolean, nullable=False, server_default=false()),
    Column("finished_at", Double),
    Column("expires_at", Double),
    Index("campaigns_active", "active"),
)
AGENTS = Table(
    "agents",
    TABLES,
    Column("campaign", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("revision", Text, nullable=False),
    Column("started", Boolean, nullable=False),
    Column("stage", Text),
    Column("turn", Integer, nullable=False),
    Column("experiments", Integer, nullable=False),
    Column("duplicates_in_a_row", Integer, nullable=False),
    Column("finished", Boolean, nullable=False),
    Column("failure", Json(Reason)),
)

_FIELDS = [field.name for field in fields(CampaignState) if field.name in STATES.c]
_AGENT_FIELDS = [field.name for field in fields(AgentEntry)]
_STAMP = select(STATES.c.stamp).where(STATES.c.campaign == bindparam("uid"))
_LOCKED_STAMP = _STAMP.with_for_update()
_STATE = select(CAMPAIGNS.c.desired, STATES).where(
    CAMPAIGNS.c.uid == STATES.c.campaign, STATES.c.campaign == bindparam("uid")
)
_AGENTS = select(AGENTS).where(AGENTS.c.campaign == bindparam("uid")).order_by(AGENTS.c.name)
_ACTIVE = select(STATES.c.campaign).filter_by(active=True)
_ACTIVE_IN = _ACTIVE.join(CAMPAIGNS, CAMPAIGNS.c.uid == STATES.c.campaign).filter_by(
    namespace=bindparam("namespace")
)
_UPDATE = update(STATES).where(STATES.c.campaign == bindparam("uid"))


class _Cached(NamedTuple):
    state: CampaignState
    stamp: str
    era: object
    """The database's, when the stamp was last compared. Within one era, it need not be compared again."""


class CampaignStore:
    """A state in memory is used for as long as its stamp is the row's. Every save draws a new stamp.

    So the cache is right after a rollback, a restore or another process's write, with nothing to tell it.
    """

    def __init__(self, database: Database, runs: RunStore) -> None:
        self._database = database
        self._runs = runs
        self._put_agent = database.upsert(AGENTS)
        self._cache: LRUCache[str, _Cached] = LRUCache(CACHED_CAMPAIGNS)

    def find(self, uid: str, *, lock: bool = False) -> CampaignState | None:
        """With `lock`, no other transaction may change the campaign until this one ends."""
        cached, era = self._cache.get(uid), self._database.era
        if cached and cached.era is era:
            return cached.state
        stamp = self._database.value(_LOCKED_STAMP if lock else _STAMP, uid=uid)
        if stamp is None:
            self._cache.pop(uid, None)
            return None
        state = cached.state if cached and cached.stamp == stamp else self._load(uid)
        self._cache[uid] = _Cached(state, stamp, era)
        return state

    def get(self, uid: str, *, lock: bool = False) -> CampaignState:
        campaign = self.find(uid, lock=lock)
        if campaign is None:
            raise NotFound("CampaignNotFound", f"The archive has no campaign with UID {uid}.")
        return campaign

    def uids(self, namespace: str | None = None) -> list[str]:
        """Oldest first."""
        query = select(CAMPAIGNS.c.uid).order_by(CAMPAIGNS.c.number)
        return self._database.column(query.filter_by(namespace=namespace) if namespace else query)

    def all(self, namespace: str | None = None) -> list[CampaignState]:
        return self.found(self.uids(namespace))

    def found(self, uids: list[str]) -> list[CampaignState]:
        """Less those that have been purged."""
        return [campaign for campaign in map(self.find, uids) if campaign]

    def expired(self, now: float) -> list[CampaignState]:
        return self.found(self._database.column(select(STATES.c.campaign).where(STATES.c.expires_at <= now)))

    def active_uids(self, namespace: str | None = None) -> list[str]:
        return self._database.column(_ACTIVE_IN if namespace else _ACTIVE, namespace=namespace)

    def create(self, state: CampaignState) -> None:
        self._database.run(insert(CAMPAIGNS), uid=state.uid, namespace=state.namespace, desired=state.desired)
        columns = {name: getattr(state, name) for name in _FIELDS} | _counts(state)
        self._database.run(
            insert(STATES), campaign=state.uid, stamp=uuid4().hex, active=state.active, **columns
        )

    def save(self, old: CampaignState, new: CampaignState) -> CampaignState:
        """Writes what differs. It returns `new`, with an id and a seed for each run that had none."""
        uid, stamp = new.uid, uuid4().hex
        if new.desired is not old.desired:
            wanted = update(CAMPAIGNS).filter_by(uid=uid)
            self._database.run(wanted.values(desired=new.desired, namespace=new.namespace))
        if new.agents is not old.agents:
            for name, entry in new.agents.items():
                if entry is not old.agents.get(name):
                    self._database.run(self._put_agent, campaign=uid, name=name, **vars(entry))
        if new.runs is not old.runs:
            new = replace(new, runs=self._runs.save_open(uid, old.runs, new.runs))
        columns = {
            name: getattr(new, name) for name in _FIELDS if getattr(new, name) is not getattr(old, name)
        }
        if new.outcomes is not old.outcomes:
            columns |= _counts(new)
        if new.active != old.active:
            columns["active"] = new.active
        if new.expires_at != old.expires_at:
            columns["expires_at"] = new.expires_at
        self._database.run(_UPDATE, uid=uid, stamp=stamp, **columns)
        self._cache[uid] = _Cached(new, stamp, self._database.era)
        return new

    def _load(self, uid: str) -> CampaignState:
        row = self._database.rows(_STATE, uid=uid)[0]._mapping
        agents = {
            agent.name: AgentEntry(**{name: getattr(agent, name) for name in _AGENT_FIELDS})
            for agent in self._database.rows(_AGENTS, uid=uid)
        }
        counts = {outcome: row[f"{outcome}_runs"] for outcome in get_args(Outcome)}
        return CampaignState(
            uid=uid,
            desired=row["desired"],
            agents=agents,
            runs=self._runs.open(uid),
            outcomes={outcome: count for outcome, count in counts.items() if count},
            **{name: row[name] for name in _FIELDS},
        )


def _counts(state: CampaignState) -> dict[str, Any]:
    return {f"{outcome}_runs": state.outcomes.get(outcome, 0) for outcome in get_args(Outcome)}

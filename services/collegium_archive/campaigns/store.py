"""The campaigns table."""

import sqlite3
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from pydantic import Field

from collegium.api.base import Model, Reason
from collegium.api.campaign import CampaignSpec
from collegium.api.plan import Agent, Desired
from collegium.api.runs import Outcome
from collegium.api.status import FINISHED, Finding, Phase, Scored
from collegium.decisions import verification
from collegium.decisions.budget import Allowance
from collegium_archive.database import Database
from collegium_archive.errors import Refusal


class Frozen(Model):
    """What confirmation will use. It is decided once."""

    finalists: list[str]
    items: str
    """The blob of the sealed items or seeds."""
    uses: int | None = None
    """Format version 1 counted the items' use here. Now only a verdict does."""


class State(Model):
    task: str | None = None
    """The digest of the task's files."""
    loaded: str | None = None
    """The blob of the task as it was loaded and split, so that no upgrade changes a running campaign."""
    notices: list[str] = Field(default_factory=list)
    task_trouble: Reason | None = None
    baseline: Scored | None = None
    packages: str | None = None
    """The blob that lists what the sandbox has installed."""
    allowance: Allowance | None = None
    detectable: float | None = None
    baseline_again: list[float] | None = None
    """Its scores on other seeds. None until they are asked for."""
    best: Scored | None = None
    contributions: int = 0
    outcomes: dict[Outcome, int] = Field(default_factory=dict)
    gpu_seconds: float = 0
    duplicates: int = 0
    behaviours: list[str] = Field(default_factory=list)
    """Of the latest scored experiments."""
    papers: int = 0
    closing: Reason | None = None
    """A budget is used up. Agents may still hand in what they have paid for."""
    ended: Reason | None = None
    frozen: Frozen | None = None
    finding: Finding | None = None
    report: int | None = None
    failure: Reason | None = None

    @property
    def noise(self) -> float:
        return verification.noise([self.baseline.score, *(self.baseline_again or [])]) if self.baseline else 0

    @property
    def diversity(self) -> float | None:
        return round(len(set(self.behaviours)) / len(self.behaviours), 3) if self.behaviours else None

    @property
    def experiments(self) -> int:
        return sum(count for outcome, count in self.outcomes.items() if outcome != "error")


@dataclass(frozen=True)
class Campaign:
    uid: str
    desired: Desired
    state: State
    seconds: float
    """Its running time."""

    @property
    def spec(self) -> CampaignSpec:
        return self.desired.spec

    @property
    def namespace(self) -> str:
        return self.desired.namespace

    @property
    def phase(self) -> Phase:
        """The driver's word, until the archive knows that the campaign is over."""
        if self.state.failure:
            return "Failed"
        return "Completed" if self.state.report is not None else self.desired.phase

    @property
    def active(self) -> bool:
        return self.phase not in (*FINISHED, "Pending", "Suspended")

    @property
    def searching(self) -> bool:
        return self.phase == "Running" and self.state.baseline is not None and not self.state.ended

    def agent(self, name: str | None) -> Agent | None:
        return next((agent for agent in self.desired.agents if agent.name == name), None)


_desired = lru_cache(maxsize=512)(Desired.model_validate_json)
_state = lru_cache(maxsize=512)(State.model_validate_json)


def _campaign(row: sqlite3.Row) -> Campaign:
    return Campaign(row["uid"], _desired(row["desired"]), _state(row["state"]), row["seconds"])


class Campaigns:
    def __init__(self, database: Database) -> None:
        self._database = database

    def find(self, uid: str) -> Campaign | None:
        row = self._database.row("SELECT * FROM campaigns WHERE uid = ?", uid)
        return _campaign(row) if row else None

    def get(self, uid: str) -> Campaign:
        campaign = self.find(uid)
        if campaign is None:
            raise Refusal(404, "CampaignNotFound", f"The archive has no campaign with UID {uid}.")
        return campaign

    def all(self, namespace: str | None = None) -> list[Campaign]:
        sql = "SELECT * FROM campaigns WHERE namespace = coalesce(?, namespace) ORDER BY rowid"
        return [_campaign(row) for row in self._database.rows(sql, namespace)]

    def active(self) -> list[Campaign]:
        return [_campaign(row) for row in self._database.rows("SELECT * FROM campaigns WHERE active")]

    def put(self, uid: str, desired: Desired) -> Campaign:
        self._database.run(
            "INSERT INTO campaigns (uid, namespace, desired, state, active) VALUES (?, ?, ?, '{}', 0)"
            " ON CONFLICT DO UPDATE SET desired = excluded.desired",
            uid,
            desired.namespace,
            desired.model_dump_json(exclude_none=True),
        )
        return self.update(uid)

    def update(self, uid: str, **changes: Any) -> Campaign:
        old = self.get(uid)
        new = Campaign(uid, old.desired, old.state.model_copy(update=changes), old.seconds)
        state = new.state.model_dump_json(exclude_none=True)
        self._database.run("UPDATE campaigns SET state = ?, active = ? WHERE uid = ?", state, new.active, uid)
        return new

    def add_running_time(self, uids: list[str], seconds: float) -> None:
        with self._database.transaction():
            for uid in uids:
                self._database.run("UPDATE campaigns SET seconds = seconds + ? WHERE uid = ?", seconds, uid)

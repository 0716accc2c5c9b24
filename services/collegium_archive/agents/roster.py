"""The agents table."""

from typing import Any

from collegium.api.agents import Checkpoint
from collegium.api.base import Model, Reason
from collegium_archive.campaigns.store import Campaign
from collegium_archive.database import Database

DUPLICATES_IN_A_ROW = 50
"""An agent that submits so many is told to stop."""


class AgentState(Model):
    revision: str = ""
    started: bool = False
    stage: str | None = None
    turn: int = 0
    experiments: int = 0
    duplicates_in_a_row: int = 0
    finished: bool = False
    failure: Reason | None = None

    @property
    def only_repeats(self) -> bool:
        return self.duplicates_in_a_row >= DUPLICATES_IN_A_ROW


class Roster:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self, uid: str) -> dict[str, AgentState]:
        rows = self._database.rows("SELECT name, state FROM agents WHERE campaign = ?", uid)
        return {row["name"]: AgentState.model_validate_json(row["state"]) for row in rows}

    def get(self, uid: str, name: str) -> AgentState:
        state = self._database.value("SELECT state FROM agents WHERE campaign = ? AND name = ?", uid, name)
        return AgentState.model_validate_json(state or "{}")

    def update(self, uid: str, name: str, **changes: Any) -> None:
        state = self.get(uid, name).model_copy(update=changes).model_dump_json(exclude_defaults=True)
        sql = "INSERT INTO agents VALUES (?, ?, ?, NULL) ON CONFLICT DO UPDATE SET state = excluded.state"
        self._database.run(sql, uid, name, state)

    def follow(self, campaign: Campaign) -> None:
        """An edit of its lab gives a failed agent a new start. Nobody waits for one that was removed."""
        known = self.all(campaign.uid)
        for agent in campaign.desired.agents:
            if known.pop(agent.name, AgentState()).revision != agent.revision:
                self.update(campaign.uid, agent.name, revision=agent.revision, failure=None)
        for name, state in known.items():
            if state.started:
                self.update(campaign.uid, name, started=False)

    def checkpoint(self, uid: str, name: str) -> Checkpoint | None:
        saved = self._database.value(
            "SELECT checkpoint FROM agents WHERE campaign = ? AND name = ?", uid, name
        )
        return Checkpoint.model_validate_json(saved) if saved else None

    def save(self, uid: str, name: str, checkpoint: Checkpoint) -> None:
        self.update(uid, name, stage=checkpoint.stage)
        sql = "UPDATE agents SET checkpoint = ? WHERE campaign = ? AND name = ?"
        self._database.run(sql, checkpoint.model_dump_json(), uid, name)

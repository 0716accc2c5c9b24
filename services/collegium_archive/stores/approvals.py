"""Stages that wait for a person."""

from typing import Any

from sqlalchemy import (
    Boolean,
    Column,
    Executable,
    Table,
    Text,
    UniqueConstraint,
    bindparam,
    delete,
    insert,
    select,
    update,
)

from collegium.api.approvals import Approval
from collegium_archive.stores.database import TABLES, Database, Json, Serial

APPROVALS = Table(
    "approvals",
    TABLES,
    Column("id", Serial, primary_key=True),
    Column("campaign", Text, nullable=False),
    Column("agent", Text, nullable=False),
    Column("key", Text, nullable=False),
    Column("approval", Json(Approval), nullable=False),
    Column("open", Boolean, nullable=False),
    UniqueConstraint("campaign", "agent", "key"),
    # An id is never used twice, so a decision cannot land on the request that replaced the one it meant.
    sqlite_autoincrement=True,
)
_OF_CAMPAIGN = select(APPROVALS).filter_by(campaign=bindparam("uid")).order_by(APPROVALS.c.id)
_OPEN = _OF_CAMPAIGN.filter_by(open=True)


class ApprovalStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def open(self, uid: str) -> list[Approval]:
        return self._select(_OPEN, uid=uid)

    def decided(self, uid: str) -> list[Approval]:
        return self._select(_OF_CAMPAIGN.filter_by(open=False), uid=uid)

    def find(self, uid: str, **columns: Any) -> Approval | None:
        """By `id`, or by `agent` and `key`."""
        return next(iter(self._select(_OF_CAMPAIGN.filter_by(**columns), uid=uid)), None)

    def add(self, uid: str, key: str, approval: Approval) -> None:
        """It replaces the agent's open request, since an agent waits for one at a time."""
        whose = {"campaign": uid, "agent": approval.agent, "open": True}
        self._database.run(delete(APPROVALS).filter_by(**whose))
        self._database.run(insert(APPROVALS), **whose, key=key, approval=approval)

    def close(self, decided: Approval) -> None:
        self._database.run(update(APPROVALS).filter_by(id=decided.id).values(approval=decided, open=False))

    def _select(self, query: Executable, uid: str) -> list[Approval]:
        return [row.approval.model_copy(update={"id": row.id}) for row in self._database.rows(query, uid=uid)]

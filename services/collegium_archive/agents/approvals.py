"""Stages that wait for a person."""

from collegium.api.approvals import Approval, ApprovalRequest, Decision
from collegium_archive.database import Database
from collegium_archive.errors import Refusal


class Approvals:
    def __init__(self, database: Database) -> None:
        self._database = database

    def open(self, uid: str) -> list[Approval]:
        return self._select("campaign = ? AND open", uid)

    def find(self, uid: str, agent: str, key: str) -> Approval | None:
        return next(iter(self._select("campaign = ? AND agent = ? AND key = ?", uid, agent, key)), None)

    def ask(self, uid: str, agent: str, key: str, request: ApprovalRequest) -> None:
        """An agent waits for one approval at a time."""
        self.withdraw(uid, agent)
        approval = Approval(agent=agent, stage=request.stage, work=request.work).model_dump_json()
        self._database.insert("approvals", campaign=uid, agent=agent, key=key, approval=approval)

    def withdraw(self, uid: str, agent: str) -> None:
        self._database.run("DELETE FROM approvals WHERE campaign = ? AND agent = ? AND open", uid, agent)

    def decide(self, uid: str, number: int, decision: Decision) -> None:
        found = self._select("campaign = ? AND id = ?", uid, number)
        if not found:
            raise Refusal(404, "ApprovalNotFound", f"The campaign has no approval {number}.")
        if found[0].decision not in (None, decision):
            raise Refusal(
                409, "AlreadyDecided", f"The {found[0].stage} of {found[0].agent} is decided already."
            )
        decided = found[0].model_copy(update={"decision": decision}).model_dump_json()
        self._database.run("UPDATE approvals SET approval = ?, open = 0 WHERE id = ?", decided, number)

    def _select(self, where: str, *values: object) -> list[Approval]:
        rows = self._database.rows(f"SELECT id, approval FROM approvals WHERE {where} ORDER BY id", *values)
        return [Approval.model_validate_json(row[1]).model_copy(update={"id": row[0]}) for row in rows]

"""The outages table: who is waiting out which failure of a provider."""

from dataclasses import dataclass

from collegium.api.calls import CallFailure
from collegium_archive.database import Database

RUNS = ""
"""In place of an agent's name: the campaign's candidates, which all call one model."""
PATIENCE_SECONDS = 30
"""A passing failure stalls a campaign once no call has been answered for so long."""


@dataclass(frozen=True)
class Outage:
    agent: str
    model: str
    failure: CallFailure
    since: float
    seen: float

    def stalls(self, now: float) -> bool:
        return self.failure.kind == "needsPerson" or now - self.since >= PATIENCE_SECONDS


class Outages:
    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, uid: str) -> dict[str, Outage]:
        rows = self._database.rows(
            "SELECT agent, model, failure, since, seen FROM outages WHERE campaign = ?", uid
        )
        return {
            row[0]: Outage(row[0], row[1], CallFailure.model_validate_json(row[2]), row[3], row[4])
            for row in rows
        }

    def follow(self, uid: str, agent: str, model: str, failure: CallFailure | None, now: float) -> None:
        """Takes the outcome of an attempt. One that the provider judged on its merits ends the outage."""
        if failure is None or failure.kind == "own":
            self._database.run("DELETE FROM outages WHERE campaign = ? AND agent = ?", uid, agent)
        elif failure.kind != "parameter":
            self._database.run(
                "INSERT INTO outages VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE"
                " SET model = excluded.model, failure = excluded.failure, seen = excluded.seen",
                *(uid, agent, model, failure.model_dump_json(), now, now),
            )

    def forget(self, uid: str) -> None:
        self._database.run("DELETE FROM outages WHERE campaign = ?", uid)

"""The calls table, and the running totals that keep a budget check from growing with it."""

from dataclasses import dataclass
from sqlite3 import Row
from typing import Any, Literal

from collegium.api.calls import Usage
from collegium_archive.database import Database

_SUMS = ", ".join(
    f"coalesce(sum({name}), 0)" for name in ("cost", "estimated", "unpriced", "input_tokens", "output_tokens")
)
_UNATTRIBUTED = "campaign = ? AND contribution IS NULL AND state != 'open' AND (agent = ? OR run = ?)"


@dataclass(frozen=True)
class Totals:
    cost: int
    estimated: int
    unpriced: int
    input_tokens: int
    output_tokens: int


class Calls:
    """Amounts are in nanodollars."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def find(self, call: str) -> Row | None:
        return self._database.row("SELECT * FROM calls WHERE id = ?", call)

    def open(self) -> list[Row]:
        return self._database.rows("SELECT * FROM calls WHERE state = 'open'")

    def reserve(self, **columns: Any) -> None:
        self._database.insert("calls", **columns)

    def settle(
        self,
        call: Row,
        state: Literal["settled", "estimated"],
        cost: int,
        usage: Usage,
        transcript: str | None,
    ) -> None:
        """A call that was counted as an estimate may be settled again, when its usage arrives late."""
        self._database.run(
            "UPDATE calls SET state = ?, cost = ?, input_tokens = ?, output_tokens = ?, transcript = ?"
            " WHERE id = ?",
            *(state, cost, usage.input_tokens, usage.output_tokens, transcript, call["id"]),
        )
        served = state == "estimated" or usage.input_tokens > 0
        self._database.run(
            "INSERT INTO totals VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET"
            " cost = cost + excluded.cost, estimated = estimated + excluded.estimated,"
            " unpriced = unpriced + excluded.unpriced, input_tokens = input_tokens + excluded.input_tokens,"
            " output_tokens = output_tokens + excluded.output_tokens",
            *(call[name] for name in ("campaign", "namespace", "month", "provider", "model", "lab", "stage")),
            cost - call["cost"],
            (cost if state == "estimated" else 0) - call["cost"],
            int(served and not call["priced"] and call["state"] == "open"),
            usage.input_tokens,
            usage.output_tokens,
        )

    def totals(self, uid: str) -> Totals:
        return Totals(*self._database.rows(f"SELECT {_SUMS} FROM totals WHERE campaign = ?", uid)[0])

    def breakdown(self, uid: str) -> dict[tuple[str, str, str], Totals]:
        """By lab, model and stage."""
        sql = f"SELECT lab, model, stage, {_SUMS} FROM totals WHERE campaign = ? GROUP BY 1, 2, 3"
        return {(row[0], row[1], row[2]): Totals(*row[3:]) for row in self._database.rows(sql, uid)}

    def reserved(self, uid: str) -> int | None:
        """What the campaign's open calls hold. None when there is no open call."""
        sql = "SELECT sum(reserved) FROM calls INDEXED BY calls_open WHERE state = 'open' AND campaign = ?"
        held: int | None = self._database.value(sql, uid)
        return held

    def of_month(self, namespace: str, provider: str, month: str) -> tuple[int, int | None]:
        """What a namespace has spent with a provider, and what its open calls hold."""
        where, key = "namespace = ? AND provider = ? AND month = ?", (namespace, provider, month)
        spent = self._database.value(f"SELECT coalesce(sum(cost), 0) FROM totals WHERE {where}", *key)
        return spent, self._database.value(
            f"SELECT sum(reserved) FROM calls WHERE state = 'open' AND {where}", *key
        )

    def of_run(self, run: int, epoch: int) -> tuple[int, int]:
        """What one lease's calls cost, and the largest reservation among them."""
        sql = (
            "SELECT coalesce(sum(cost), 0), coalesce(max(reserved), 0) FROM calls WHERE run = ? AND epoch = ?"
        )
        cost, largest = self._database.rows(sql, run, epoch)[0]
        return cost, largest

    def unattributed(self, uid: str, agent: str, run: int | None) -> int:
        """The cost of the run's calls, and of the agent's since its last contribution."""
        sql = f"SELECT coalesce(sum(cost), 0) FROM calls WHERE {_UNATTRIBUTED}"
        return int(self._database.value(sql, uid, agent, run))

    def attribute(self, uid: str, agent: str, run: int | None, commit: str) -> None:
        self._database.run(
            f"UPDATE calls SET contribution = ? WHERE {_UNATTRIBUTED}", commit, uid, agent, run
        )

    def of_contribution(self, uid: str, commit: str) -> list[Row]:
        """The agent's own calls that led to it."""
        sql = (
            "SELECT * FROM calls WHERE campaign = ? AND contribution = ? AND agent IS NOT NULL ORDER BY rowid"
        )
        return self._database.rows(sql, uid, commit)

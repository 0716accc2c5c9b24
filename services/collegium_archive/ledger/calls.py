"""The calls table, and the running totals that keep a budget check from growing with it."""

from dataclasses import dataclass
from sqlite3 import Row
from typing import Any, Literal

from collegium.api.calls import Usage
from collegium.api.status import ModelStatus
from collegium.decisions.budget import to_usd
from collegium.decisions.model_choice import PastCall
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


@dataclass(frozen=True)
class RunCalls:
    """The calls of one lease."""

    cost: int
    held: int
    """What those that are still open have reserved."""
    largest_reservation: int
    largest_prompt_bound: int
    longest_reply: int
    were_held_up: bool
    """Whether any met a failure of the provider's, and so had to wait."""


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
        failure: str | None,
    ) -> None:
        """A call that was counted as an estimate may be settled again, when its usage arrives late."""
        self._database.run(
            "UPDATE calls SET state = ?, cost = ?, input_tokens = ?, output_tokens = ?, cached_tokens = ?,"
            " reasoning_tokens = ?, transcript = ?, failure = ? WHERE id = ?",
            *(state, cost, usage.input_tokens, usage.output_tokens, usage.cached_tokens),
            *(usage.reasoning_tokens, transcript, failure, call["id"]),
        )
        served = state == "estimated" or usage.input_tokens > 0
        self._database.run(
            "INSERT INTO totals VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0, 0, 0)"
            " ON CONFLICT DO UPDATE SET"
            " cost = cost + excluded.cost, estimated = estimated + excluded.estimated,"
            " unpriced = unpriced + excluded.unpriced, input_tokens = input_tokens + excluded.input_tokens,"
            " output_tokens = output_tokens + excluded.output_tokens,"
            " longest_reply = max(longest_reply, excluded.longest_reply),"
            " shortest_reply = coalesce(min(shortest_reply, excluded.shortest_reply), shortest_reply,"
            " excluded.shortest_reply)",
            *(call[name] for name in ("campaign", "namespace", "month", "provider", "model", "lab", "stage")),
            cost - call["cost"],
            (cost if state == "estimated" else 0) - call["cost"],
            int(served and not call["priced"] and call["state"] == "open"),
            usage.input_tokens,
            usage.output_tokens,
            usage.output_tokens,
            usage.output_tokens or None,
        )

    def credit(self, call: Row, gain: float) -> None:
        """Counts an experiment for the model of the call that wrote it."""
        if gain:
            self._database.run("UPDATE calls SET gain = ? WHERE id = ?", gain, call["id"])
        self._database.run(
            "UPDATE totals SET experiments = experiments + 1, improvements = improvements + ?,"
            " gain = gain + ? WHERE campaign = ? AND month = ? AND model = ? AND lab = ? AND stage = ?",
            *(gain > 0, gain),
            *(call[name] for name in ("campaign", "month", "model", "lab", "stage")),
        )

    def by_model(self, uid: str) -> list[ModelStatus]:
        """Of agents' calls."""
        rows = self._database.rows(
            "SELECT model, sum(cost), sum(experiments), sum(improvements), sum(gain) FROM totals"
            " WHERE campaign = ? AND lab != '' GROUP BY model ORDER BY model",
            uid,
        )
        return [
            ModelStatus(name=model, usd=to_usd(cost), experiments=runs, improvements=better, gain=gain)
            for model, cost, runs, better, gain in rows
        ]

    def recent(self, uid: str, lab: str, limit: int) -> list[PastCall]:
        """A lab's latest calls that a provider judged on their merits."""
        sql = (
            "SELECT model, cost, gain FROM calls WHERE campaign = ? AND lab = ? AND agent IS NOT NULL"
            " AND state != 'open' AND coalesce(failure, 'InvalidRequest') = 'InvalidRequest'"
            " ORDER BY rowid DESC LIMIT ?"
        )
        return [PastCall(*row) for row in self._database.rows(sql, uid, lab, limit)]

    def reply_sizes(self, uid: str, model: str, lab: str) -> tuple[int, int]:
        """The tokens of the shortest reply and of the longest. Both are 0 before the first."""
        sql = (
            "SELECT coalesce(min(shortest_reply), 0), coalesce(max(longest_reply), 0) FROM totals"
            " WHERE campaign = ? AND model = ? AND lab = ?"
        )
        shortest, longest = self._database.rows(sql, uid, model, lab)[0]
        return shortest, longest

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

    def of_run(self, run: int, epoch: int) -> RunCalls:
        row = self._database.rows(
            "SELECT sum(cost), sum(reserved * (state = 'open')), max(reserved), max(prompt_bound),"
            " max(output_tokens),"
            " max(failure NOT IN ('InvalidRequest', 'UnsupportedParameter'))"
            " FROM calls WHERE run = ? AND epoch = ?",
            *(run, epoch),
        )[0]
        cost, held, reserved, prompt, reply, held_up = (value or 0 for value in row)
        return RunCalls(cost, held, reserved, prompt, reply, bool(held_up))

    def last_answered(self, uid: str, agent: str) -> Row | None:
        """The agent's last call, if it has made one since its last contribution."""
        return self._database.row(
            "SELECT * FROM calls INDEXED BY calls_of_contribution WHERE campaign = ? AND contribution IS NULL"
            " AND agent = ? AND state != 'open' AND failure IS NULL ORDER BY rowid DESC LIMIT 1",
            *(uid, agent),
        )

    def unattributed(self, uid: str, agent: str, run: int | None) -> int:
        """The cost of the run's calls, and of the agent's since its last contribution."""
        sql = f"SELECT coalesce(sum(cost), 0) FROM calls WHERE {_UNATTRIBUTED}"
        return int(self._database.value(sql, uid, agent, run))

    def attribute(self, uid: str, agent: str, run: int | None, commit: str) -> None:
        self._database.run(
            f"UPDATE calls SET contribution = ? WHERE {_UNATTRIBUTED}", commit, uid, agent, run
        )

    def of_contribution(self, uid: str, commit: str) -> list[Row]:
        """The agent's own calls that led to it, less the attempts that failed at no cost."""
        sql = (
            "SELECT * FROM calls WHERE campaign = ? AND contribution = ? AND agent IS NOT NULL"
            " AND (failure IS NULL OR cost > 0) ORDER BY rowid"
        )
        return self._database.rows(sql, uid, commit)

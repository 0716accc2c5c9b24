"""The runs table, and the outputs of runs."""

import json
from collections import Counter
from dataclasses import dataclass, fields
from typing import Any, Literal

from collegium.api.record import Submission
from collegium.api.runs import Outcome, Pool, Report, RunKind
from collegium_archive.campaigns.store import Campaign
from collegium_archive.database import Database
from collegium_archive.errors import Refusal


@dataclass(frozen=True)
class Run:
    id: int
    campaign: str
    kind: RunKind
    pool: Pool
    agent: str | None
    seed: int
    subject: str | None
    """The contribution that is run again, for a run that has no submission."""
    keep_outputs: bool
    state: Literal["queued", "leased", "done"]
    epoch: int
    errors: int
    lapses: int
    lease_key: str | None
    leased_at: float | None
    wall_seconds: float | None
    outcome: Outcome | None
    result: str | None
    """The contribution that it became."""


_COLUMNS = ", ".join(field.name for field in fields(Run))


class Runs:
    def __init__(self, database: Database) -> None:
        self._database = database

    def submit(
        self, campaign: Campaign, kind: RunKind, agent: str, submission: Submission, fingerprint: str
    ) -> int:
        return self._database.insert(
            "runs",
            campaign=campaign.uid,
            kind=kind,
            pool="search",
            agent=agent,
            seed=campaign.spec.seed,
            fingerprint=fingerprint,
            submission=submission.model_dump_json(),
        )

    def again(self, campaign: Campaign, kind: RunKind, subject: str, seed: int, **more: Any) -> int:
        """Queues a contribution to be run once more."""
        pool = "confirmation" if kind == "sealed" else "search"
        columns = {"campaign": campaign.uid, "kind": kind, "pool": pool, "seed": seed, "subject": subject}
        return self._database.insert("runs", **columns, **more)

    def get(self, run: int) -> Run:
        found = self._select("id = ?", run)
        if not found:
            raise Refusal(404, "RunNotFound", f"There is no run {run}.")
        return found[0]

    def open(self, uid: str, pool: Pool | None = None) -> list[Run]:
        """Those that are queued or leased, oldest first."""
        runs = self._select("campaign = ? AND state != 'done'", uid, index="runs_open")
        return sorted((run for run in runs if pool in (None, run.pool)), key=lambda run: run.id)

    def count_open(self, uid: str) -> dict[Pool, int]:
        return Counter(run.pool for run in self.open(uid))

    def equal(self, uid: str, fingerprint: str) -> list[Run]:
        return self._select(
            "campaign = ? AND fingerprint = ? AND outcome IS NOT 'error' ORDER BY id", uid, fingerprint
        )

    def submission(self, run: Run) -> Submission:
        stored = self._database.value("SELECT submission FROM runs WHERE id = ?", run.id)
        return Submission.model_construct(**json.loads(stored))

    def description(self, run: Run) -> str:
        sql = "SELECT json_extract(submission, '$.description') FROM runs WHERE id = ?"
        return self._database.value(sql, run.id) or ""

    def sealed_reports(self, uid: str, subject: str) -> list[Report]:
        sql = "SELECT report FROM runs WHERE kind = 'sealed' AND campaign = ? AND subject = ? ORDER BY id"
        return [Report.model_validate_json(report) for report in self._database.column(sql, uid, subject)]

    def forget_sealed(self, uid: str) -> None:
        """The rows stay, since calls refer to them. With no subject, no finding reads them."""
        self._database.run("UPDATE runs SET subject = NULL WHERE kind = 'sealed' AND campaign = ?", uid)

    def update(self, run: Run, **columns: Any) -> Run:
        assignments = ", ".join(f"{name} = ?" for name in columns)
        self._database.run(f"UPDATE runs SET {assignments} WHERE id = ?", *columns.values(), run.id)
        return self.get(run.id)

    def keep_output(self, run: Run, path: str, blob: str, size: int) -> None:
        self._database.run("INSERT OR REPLACE INTO outputs VALUES (?, ?, ?, ?)", run.id, path, blob, size)

    def output_bytes(self, run: Run, besides: str) -> int:
        sql = "SELECT coalesce(sum(size), 0) FROM outputs WHERE run = ? AND path != ?"
        return int(self._database.value(sql, run.id, besides))

    def outputs(self, uid: str, subject: str) -> dict[str, str]:
        """Each path's blob."""
        sql = (
            "SELECT path, blob FROM outputs JOIN runs ON runs.id = run"
            " WHERE kind = 'sealed' AND campaign = ? AND subject = ? ORDER BY path"
        )
        return {row["path"]: row["blob"] for row in self._database.rows(sql, uid, subject)}

    def _select(self, where: str, *values: Any, index: str | None = None) -> list[Run]:
        table = f"runs INDEXED BY {index}" if index else "runs"
        return [
            Run(*row) for row in self._database.rows(f"SELECT {_COLUMNS} FROM {table} WHERE {where}", *values)
        ]

"""Runs, open and done, and the files that they left."""

import secrets
from dataclasses import dataclass, fields, replace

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
    insert,
    select,
    update,
)

from collegium.api.record import Submission
from collegium.api.runs import Outcome, Pool, Probe, Report, RunKind
from collegium.decisions.lifecycle.state import Run, pool_of
from collegium.decisions.refusals import NotFound
from collegium_archive.stores.database import TABLES, Database, Json, Serial, total

# Besides `campaign`, `outcome`, `report` and `result`, the columns are the fields of `Run`.
RUNS = Table(
    "runs",
    TABLES,
    Column("id", Serial, primary_key=True),
    Column("campaign", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("seed", BigInteger, nullable=False),
    Column("agent", Text),
    Column("submission", Json(Submission)),
    Column("fingerprint", Text),
    Column("subject", Text),
    Column("keep_outputs", Boolean, nullable=False),
    Column("state", Text, nullable=False),
    Column("epoch", Integer, nullable=False),
    Column("errors", Integer, nullable=False),
    Column("losses", Integer, nullable=False),
    Column("lease_key", Text),
    Column("leased_at", Double),
    Column("expires_at", Double),
    Column("wall_seconds", Double),
    Column("made_way_at", Double),
    Column("outcome", Text),
    Column("report", Json(Report)),
    Column("result", Text),
    Column("probe", Json(Probe)),
    Index("runs_by_state", "campaign", "state", "kind"),
    Index("runs_by_fingerprint", "campaign", "fingerprint"),
)
OUTPUTS = Table(
    "outputs",
    TABLES,
    Column("run", BigInteger, primary_key=True),
    Column("path", Text, primary_key=True),
    Column("blob", Text, nullable=False),
    Column("size", BigInteger, nullable=False),
)


@dataclass(frozen=True)
class RunSummary:
    """What is known of any run, also once it has left its campaign's state."""

    id: int
    campaign: str
    kind: RunKind
    agent: str | None
    epoch: int
    outcome: Outcome | None
    """None until it is done."""
    result: str | None
    """The contribution that it became."""

    @property
    def pool(self) -> Pool:
        return pool_of(self.kind)


_FIELDS = [field.name for field in fields(Run)]
_SUMMARIES = select(*(RUNS.c[field.name] for field in fields(RunSummary)))
_GET = _SUMMARIES.where(RUNS.c.id == bindparam("number"))
_EQUAL = _SUMMARIES.filter_by(campaign=bindparam("uid"), fingerprint=bindparam("fingerprint"))
_OPEN = select(*(RUNS.c[name] for name in _FIELDS)).where(
    RUNS.c.campaign == bindparam("uid"), RUNS.c.state.in_(("queued", "leased"))
)
_INSERT = insert(RUNS).returning(RUNS.c.id)
_UPDATE = update(RUNS).where(RUNS.c.id == bindparam("number"))


class RunStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, number: int) -> RunSummary:
        row = self._database.row(_GET, number=number)
        if row is None:
            raise NotFound("RunNotFound", f"There is no run {number}.")
        return RunSummary(*row)

    def open(self, uid: str) -> tuple[Run, ...]:
        runs = [Run(*row) for row in self._database.rows(_OPEN, uid=uid)]
        return tuple(sorted(runs, key=lambda run: run.id))

    def save_open(self, uid: str, old: tuple[Run, ...], new: tuple[Run, ...]) -> tuple[Run, ...]:
        """Stores the runs that are new or changed. One that has left is stored by `close`."""
        before = {run.id: run for run in old}
        for run in new:
            if run.id and run is not before[run.id]:
                earlier = vars(before[run.id])
                changes = {name: value for name, value in vars(run).items() if value is not earlier[name]}
                self._database.run(_UPDATE, number=run.id, **changes | {"state": run.state})
        return tuple(run if run.id else self._insert(uid, run) for run in new)

    def close(
        self, run: Run, outcome: Outcome, result: str | None = None, report: Report | None = None
    ) -> None:
        """A run that became a commit has its `result`. Any other keeps its `report` here."""
        columns = {
            "state": "done",
            "outcome": outcome,
            "result": result,
            "report": report,
            "submission": None,
            "probe": run.probe and run.probe.model_copy(update={"files": {}}),
        }
        self._database.run(_UPDATE, number=run.id, **columns)

    def report(self, number: int) -> Report:
        """Of a run that is done, and made no commit."""
        report: Report = self._database.value(select(RUNS.c.report).filter_by(id=number))
        return report

    def equal(self, uid: str, fingerprint: str) -> list[RunSummary]:
        """The runs of an equal solution, oldest first, less those that ended in an error."""
        runs = [RunSummary(*row) for row in self._database.rows(_EQUAL, uid=uid, fingerprint=fingerprint)]
        return sorted((run for run in runs if run.outcome != "error"), key=lambda run: run.id)

    def sealed_reports(self, uid: str, subject: str) -> list[Report]:
        query = select(RUNS.c.report).filter_by(campaign=uid, state="done", kind="sealed", subject=subject)
        return self._database.column(query.order_by(RUNS.c.id))

    def first_sealed(self, uid: str, subject: str) -> RunSummary:
        query = _SUMMARIES.filter_by(campaign=uid, kind="sealed", subject=subject)
        return RunSummary(*self._database.rows(query.order_by(RUNS.c.id).limit(1))[0])

    def discard_sealed(self, uid: str) -> None:
        """The rows stay, since calls refer to them. With no subject, no finding reads them."""
        self._database.run(update(RUNS).filter_by(campaign=uid, kind="sealed").values(subject=None))

    def keep_output(self, run: int, path: str, blob: str, size: int) -> None:
        self._database.run(self._database.upsert(OUTPUTS), run=run, path=path, blob=blob, size=size)

    def output_bytes(self, run: int, besides: str) -> int:
        query = select(total(OUTPUTS.c.size)).where(OUTPUTS.c.run == run, OUTPUTS.c.path != besides)
        return int(self._database.value(query))

    def outputs(self, uid: str, subject: str) -> dict[str, str]:
        """Each path's blob."""
        sealed = select(RUNS.c.id).filter_by(campaign=uid, kind="sealed", subject=subject)
        query = select(OUTPUTS).where(OUTPUTS.c.run.in_(sealed)).order_by(OUTPUTS.c.path)
        return {row.path: row.blob for row in self._database.rows(query)}

    def baseline_output(self, uid: str) -> str | None:
        """The blob of the one file that a baseline leaves: what its compilers cached."""
        baseline = select(RUNS.c.id).filter_by(campaign=uid, state="done", kind="baseline")
        blob: str | None = self._database.value(select(OUTPUTS.c.blob).where(OUTPUTS.c.run.in_(baseline)))
        return blob

    def _insert(self, uid: str, run: Run) -> Run:
        if run.seed is None:
            run = replace(run, seed=secrets.randbelow(2**31))
        columns = {name: value for name, value in vars(run).items() if name != "id"}
        return replace(run, id=self._database.value(_INSERT, campaign=uid, **columns))

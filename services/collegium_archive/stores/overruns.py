"""By how much each model has billed more tokens than a call allowed it."""

from typing import NamedTuple

from sqlalchemy import BigInteger, Column, Double, Table, Text, bindparam, select

from collegium_archive.stores.database import TABLES, Database

REMEMBERED_SECONDS = 30 * 86400
OVERRUNS = Table(
    "overruns",
    TABLES,
    Column("model", Text, primary_key=True),
    Column("input_tokens", BigInteger, nullable=False),
    Column("output_tokens", BigInteger, nullable=False),
    Column("seen", Double, nullable=False),
)
_OF_MODEL = select(OVERRUNS.c.input_tokens, OVERRUNS.c.output_tokens).where(
    OVERRUNS.c.model == bindparam("model"), OVERRUNS.c.seen > bindparam("since")
)


class Overrun(NamedTuple):
    input_tokens: int = 0
    output_tokens: int = 0


class OverrunStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, model: str, now: float) -> Overrun:
        row = self._database.row(_OF_MODEL, model=model, since=now - REMEMBERED_SECONDS)
        return Overrun(*row) if row else Overrun()

    def add(self, model: str, overrun: Overrun, now: float) -> bool:
        """Whether it is larger than any that is remembered."""
        known = self.of(model, now)
        largest = Overrun(*map(max, known, overrun))
        self._database.run(self._database.upsert(OVERRUNS), model=model, seen=now, **largest._asdict())
        return largest != known

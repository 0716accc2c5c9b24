"""Removes a campaign's rows from every table, and remembers that it is gone."""

from sqlalchemy import Boolean, Column, Table, Text, delete, insert, select, update

from collegium_archive.stores.campaigns import CAMPAIGNS
from collegium_archive.stores.database import TABLES, Database, Serial
from collegium_archive.stores.runs import OUTPUTS, RUNS

PURGES = Table(
    "purges",
    TABLES,
    Column("number", Serial, primary_key=True),
    # The UID of a campaign, or empty where only papers or tasks went.
    Column("uid", Text, nullable=False, index=True),
    # Whether the database's file has been written anew since.
    Column("erased", Boolean, nullable=False),
)


class PurgeStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def remove_campaign(self, uid: str) -> None:
        """A table that has a column `campaign` is covered as soon as it is declared."""
        self._database.run(
            delete(OUTPUTS).where(OUTPUTS.c.run.in_(select(RUNS.c.id).filter_by(campaign=uid)))
        )
        self._database.run(delete(CAMPAIGNS).filter_by(uid=uid))
        for table in TABLES.sorted_tables:
            if "campaign" in table.c:
                self._database.run(delete(table).filter_by(campaign=uid))
        self.note(uid)

    def note(self, uid: str = "") -> None:
        self._database.run(insert(PURGES), uid=uid, erased=False)

    def has(self, uid: str) -> bool:
        return self._database.row(select(PURGES).filter_by(uid=uid)) is not None

    def uids(self) -> set[str]:
        return set(self._database.column(select(PURGES.c.uid)))

    def erase(self) -> None:
        """Leaves none of the removed rows' bytes in the database's file. Call it outside a transaction."""
        if due := self._database.column(select(PURGES.c.number).filter_by(erased=False)):
            self._database.rewrite()
            self._database.run(update(PURGES).where(PURGES.c.number.in_(due)).values(erased=True))

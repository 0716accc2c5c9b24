"""What a campaign's runs have shown so far, against which a new one's signals are measured.

It is kept for each scope's owner, so that no signal tells an isolated agent of another's work.
"""

from sqlalchemy import Column, Table, Text, bindparam, select

from collegium_archive.stores.database import TABLES, Database, Json

MARKS = Table(
    "marks",
    TABLES,
    Column("campaign", Text, primary_key=True),
    Column("owner", Text, primary_key=True),
    Column("mark", Text, primary_key=True),
    sqlite_with_rowid=False,
)
FRONTIERS = Table(
    "frontiers",
    TABLES,
    Column("campaign", Text, primary_key=True),
    Column("owner", Text, primary_key=True),
    Column("best", Json(list[float]), nullable=False),
)
_FRONTIER = select(FRONTIERS.c.best).filter_by(campaign=bindparam("uid"), owner=bindparam("owner"))


class CoverageStore:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._mark = database.insert(MARKS).on_conflict_do_nothing().returning(MARKS.c.mark)
        self._push = database.upsert(FRONTIERS)

    def is_first(self, uid: str, owner: str, mark: str) -> bool:
        """Remembers the mark, and says whether it is new."""
        return bool(self._database.rows(self._mark, campaign=uid, owner=owner, mark=mark))

    def frontier(self, uid: str, owner: str) -> list[float] | None:
        """The best value that any run has reached on each item."""
        best: list[float] | None = self._database.value(_FRONTIER, uid=uid, owner=owner)
        return best

    def push(self, uid: str, owner: str, best: list[float]) -> None:
        self._database.run(self._push, campaign=uid, owner=owner, best=best)

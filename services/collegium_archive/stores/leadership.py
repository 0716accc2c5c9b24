"""Which replica does the work that nobody asks for."""

from uuid import uuid4

from sqlalchemy import Column, Double, Table, Text

from collegium_archive.stores.database import TABLES, Database
from collegium_archive.system import Clock

TERM_SECONDS = 5
"""Another replica takes over when the leader has been silent for so long."""
LEADER = Table(
    "leader",
    TABLES,
    Column("post", Text, primary_key=True),
    Column("replica", Text, nullable=False),
    Column("until", Double, nullable=False),
)


class Leadership:
    """Two may lead for a moment, after a pause. So a leader's work takes the same locks as any other."""

    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._clock = clock
        self._name = uuid4().hex
        self._until = 0.0

    @property
    def is_leader(self) -> bool:
        return self._database.is_sqlite or self._clock() < self._until

    def stand(self) -> bool:
        """Takes the post if it is free, or keeps it. It says whether this replica leads."""
        if not self._database.is_sqlite:
            now = self._clock()
            term = {"replica": self._name, "until": now + TERM_SECONDS}
            is_free = (LEADER.c.replica == self._name) | (LEADER.c.until < now)
            claim = self._database.insert(LEADER).values(post="housekeeping", **term)
            claim = claim.on_conflict_do_update(index_elements=["post"], set_=term, where=is_free)
            self._until = self._database.value(claim.returning(LEADER.c.until)) or 0
        return self.is_leader

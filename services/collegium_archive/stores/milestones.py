"""Things that were done outside the archive: a backup that was kept, and a message that was sent."""

from sqlalchemy import Column, Double, Table, Text, func, insert, select

from collegium_archive.stores.database import TABLES, Database

BACKUPS = Table("backups", TABLES, Column("kept_at", Double, nullable=False))
ANNOUNCEMENTS = Table(
    "announcements",
    TABLES,
    Column("campaign", Text, primary_key=True),
    Column("destination", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("sent_at", Double, nullable=False),
)


class MilestoneStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def note_backup(self, now: float) -> None:
        self._database.run(insert(BACKUPS), kept_at=now)

    def last_backup(self) -> float | None:
        kept_at: float | None = self._database.value(select(func.max(BACKUPS.c.kept_at)))
        return kept_at

    def note_sent(self, uid: str, destination: str, key: str, now: float) -> None:
        sent = self._database.upsert(ANNOUNCEMENTS)
        self._database.run(sent, campaign=uid, destination=destination, key=key, sent_at=now)

    def sent(self, uid: str, destination: str) -> dict[str, float]:
        """When each was last sent, by its key."""
        query = select(ANNOUNCEMENTS).filter_by(campaign=uid, destination=destination)
        return {row.key: row.sent_at for row in self._database.rows(query)}

"""Tasks, papers, uploads, outputs and transcripts, by digest, and who holds each.

Equal content is one blob, whoever stored it. It is deleted when its last holder lets go of it.
"""

import asyncio
from typing import NamedTuple, Self

from sqlalchemy import (
    BigInteger,
    Column,
    ColumnElement,
    Double,
    Index,
    LargeBinary,
    Table,
    Text,
    bindparam,
    delete,
    func,
    select,
)

from collegium.decisions.lifecycle.state import CampaignState
from collegium_archive.stores.blob_files import BlobFiles, digest_of
from collegium_archive.stores.database import TABLES, Database, Serial, total

BATCH = 256
PENDING = Table(
    "pending_blobs",
    TABLES,
    Column("number", Serial, primary_key=True),
    Column("digest", Text, nullable=False, unique=True),
    Column("content", LargeBinary, nullable=False),
)
HOLDINGS = Table(
    "blob_holdings",
    TABLES,
    Column("namespace", Text, primary_key=True),
    Column("holder", Text, primary_key=True),
    Column("digest", Text, primary_key=True),
    Column("size", BigInteger, nullable=False),
    # When it was stored, if it is a transcript.
    Column("transcribed_at", Double),
    Index("holdings_of_blob", "digest"),
    sqlite_with_rowid=False,
)
RELEASED = Table("released_blobs", TABLES, Column("digest", Text, primary_key=True))
_PENDING_CONTENT = select(PENDING.c.content).where(PENDING.c.digest == bindparam("digest"))
_LOCK = "blobs"


class Holder(NamedTuple):
    namespace: str
    name: str

    @classmethod
    def campaign(cls, campaign: CampaignState) -> Self:
        return cls(campaign.namespace, campaign.uid)

    @classmethod
    def upload(cls, namespace: str, paper: int) -> Self:
        return cls(namespace, f"paper:{paper}")

    @classmethod
    def pushed_tasks(cls, namespace: str) -> Self:
        return cls(namespace, "tasks:")


class BlobStore:
    """A small blob is first a row, which shares its command's transaction and needs no flush of its own."""

    def __init__(self, database: Database, files: BlobFiles) -> None:
        self.files = files
        self._database = database
        self._add, self._hold, self._release = (
            database.insert(table).on_conflict_do_nothing() for table in (PENDING, HOLDINGS, RELEASED)
        )

    def put(self, content: bytes, holder: Holder, transcribed_at: float | None = None) -> str:
        digest = digest_of(content)
        self._database.lock(_LOCK, shared=True)
        self._database.run(self._add, digest=digest, content=content)
        self._note(digest, holder, len(content), transcribed_at)
        return digest

    def hold(self, digest: str, holder: Holder) -> None:
        """For a blob that was put into `files` before this transaction.

        If it has been deleted since, this fails, and the request is sent again.
        """
        self._database.lock(_LOCK, shared=True)
        self._note(digest, holder, self.files.size(digest), None)

    def get(self, digest: str) -> bytes:
        # The row goes only once the file is there.
        pending = self._database.value(_PENDING_CONTENT, digest=digest)
        return self.files.get(digest) if pending is None else bytes(pending)

    def is_held(self, digest: str, holder: str) -> bool:
        return self._database.row(select(HOLDINGS).filter_by(digest=digest, holder=holder)) is not None

    def namespaces(self) -> list[str]:
        return self._database.column(select(HOLDINGS.c.namespace).distinct())

    def bytes_held(self, namespace: str) -> int:
        sizes = (
            select(HOLDINGS.c.digest, HOLDINGS.c.size).filter_by(namespace=namespace).distinct().subquery()
        )
        return int(self._database.value(select(total(sizes.c.size))))

    def release(self, holder: Holder) -> None:
        self._release_where((HOLDINGS.c.namespace == holder.namespace) & (HOLDINGS.c.holder == holder.name))

    def move(self, old: str, new: str) -> None:
        self._database.move_rows(HOLDINGS, old, new)

    def release_transcripts(self, before: float) -> None:
        self._release_where(HOLDINGS.c.transcribed_at < before)

    def delete_released(self) -> bool:
        """Deletes some of those that nobody holds any more, and says if there were any. Use a transaction."""
        released = self._database.column(select(RELEASED).limit(BATCH))
        if not released:
            return False
        self._database.lock(_LOCK)
        held = self._database.column(select(HOLDINGS.c.digest).where(HOLDINGS.c.digest.in_(released)))
        unheld = sorted(set(released) - set(held))
        self._database.run(delete(PENDING).where(PENDING.c.digest.in_(unheld)))
        self._database.run(delete(RELEASED).where(RELEASED.c.digest.in_(released)))
        self.files.delete(unheld)
        return True

    async def write_pending(self) -> None:
        """Turns the rows into files."""
        last = self._database.value(select(func.max(PENDING.c.number))) or 0
        oldest = select(PENDING).where(PENDING.c.number <= last).order_by(PENDING.c.number).limit(BATCH)
        while rows := self._database.rows(oldest):
            await asyncio.to_thread(self.files.put_all, [row.content for row in rows])
            written = {row.digest for row in rows}
            removal = delete(PENDING).where(PENDING.c.digest.in_(written)).returning(PENDING.c.digest)
            # A row that is gone was deleted meanwhile, and its file must follow it.
            gone = written - set(self._database.column(removal))
            self._database.run_each(self._release, [{"digest": digest} for digest in gone])

    def _note(self, digest: str, holder: Holder, size: int, transcribed_at: float | None) -> None:
        whose = {"namespace": holder.namespace, "holder": holder.name}
        self._database.run(self._hold, **whose, digest=digest, size=size, transcribed_at=transcribed_at)

    def _release_where(self, condition: ColumnElement[bool]) -> None:
        self._database.run(self._release.from_select(["digest"], select(HOLDINGS.c.digest).where(condition)))
        self._database.run(delete(HOLDINGS).where(condition))

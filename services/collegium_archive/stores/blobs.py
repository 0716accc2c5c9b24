"""Tasks, papers, uploads, outputs and transcripts, by digest."""

import asyncio
from collections.abc import AsyncIterable
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from sqlalchemy import Column, LargeBinary, Table, Text, delete, func, select

from collegium_archive.stores.database import TABLES, Database, Serial
from collegium_archive.system import files

BATCH = 256
PENDING = Table(
    "pending_blobs",
    TABLES,
    Column("number", Serial, primary_key=True),
    Column("digest", Text, nullable=False, unique=True),
    Column("content", LargeBinary, nullable=False),
)


def digest_of(content: bytes) -> str:
    return f"sha256:{sha256(content).hexdigest()}"


@dataclass(frozen=True)
class BlobFolder:
    """The blobs that are files. Any thread or process may use it."""

    root: Path
    staging: Path

    def put(self, content: bytes) -> str:
        digest = digest_of(content)
        if not self.path(digest).exists():
            files.replace(self.path(digest), content, self.staging)
        return digest

    async def put_stream(self, parts: AsyncIterable[bytes]) -> tuple[str, int]:
        """The digest and the size. Only a part at a time is in memory."""
        hashed, size = sha256(), 0
        with files.drafted(self.staging) as draft:
            async for part in parts:
                hashed.update(part)
                size += await asyncio.to_thread(draft.write, part)
            digest = f"sha256:{hashed.hexdigest()}"
            await asyncio.to_thread(files.keep_draft, draft, self.path(digest))
        return digest, size

    def put_all(self, contents: list[bytes]) -> None:
        files.replace_all({self.path(digest_of(content)): content for content in contents}, self.staging)

    def get(self, digest: str) -> bytes:
        return self.path(digest).read_bytes()

    def size(self, digest: str) -> int:
        return self.path(digest).stat().st_size

    def path(self, digest: str) -> Path:
        name = digest.removeprefix("sha256:")
        return self.root / name[:2] / name[2:]


class BlobStore:
    """A small blob is first a row, which shares its command's transaction and needs no flush of its own."""

    def __init__(self, database: Database, folder: BlobFolder) -> None:
        self.folder = folder
        self._database = database
        self._add = database.insert(PENDING).on_conflict_do_nothing()

    def put(self, content: bytes) -> str:
        digest = digest_of(content)
        self._database.run(self._add, digest=digest, content=content)
        return digest

    def get(self, digest: str) -> bytes:
        if self.folder.path(digest).exists():
            return self.folder.get(digest)
        pending = self._database.value(select(PENDING.c.content).where(PENDING.c.digest == digest))
        return self.folder.get(digest) if pending is None else bytes(pending)

    async def write_pending(self) -> None:
        """Turns the rows into files."""
        last = self._database.value(select(func.max(PENDING.c.number))) or 0
        oldest = select(PENDING).where(PENDING.c.number <= last).order_by(PENDING.c.number).limit(BATCH)
        while rows := self._database.rows(oldest):
            await asyncio.to_thread(self.folder.put_all, [row.content for row in rows])
            self._database.run(delete(PENDING).where(PENDING.c.number <= rows[-1].number))

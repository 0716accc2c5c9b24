"""Tasks, uploads, outputs and transcripts, by digest."""

import asyncio
from hashlib import sha256
from pathlib import Path

from collegium_archive import files
from collegium_archive.database import Database

BATCH = 256


class Blobs:
    def __init__(self, database: Database, folder: Path, staging: Path) -> None:
        self._database = database
        self._folder = folder
        self._staging = staging

    def put(self, content: bytes) -> str:
        """It may run on any thread."""
        digest = _digest(content)
        if not self.path(digest).exists():
            files.replace(self.path(digest), content, self._staging, durable=True)
        return digest

    def put_in_transaction(self, content: bytes) -> str:
        """As durable as `put`, with no flush of its own. It becomes a file at the next `write_pending`."""
        digest = _digest(content)
        self._database.run("INSERT OR IGNORE INTO pending_blobs VALUES (?, ?)", digest, content)
        return digest

    def get(self, digest: str) -> bytes:
        try:
            return self.path(digest).read_bytes()
        except FileNotFoundError:
            if pending := self._database.row("SELECT content FROM pending_blobs WHERE digest = ?", digest):
                return bytes(pending["content"])
            raise

    async def write_pending(self) -> None:
        last = self._database.value("SELECT max(rowid) FROM pending_blobs")
        sql = "SELECT rowid, content FROM pending_blobs WHERE rowid <= ? ORDER BY rowid LIMIT ?"
        while rows := self._database.rows(sql, last, BATCH):
            await asyncio.to_thread(self._write, [row["content"] for row in rows])
            self._database.run("DELETE FROM pending_blobs WHERE rowid <= ?", rows[-1]["rowid"])

    def path(self, digest: str) -> Path:
        name = digest.removeprefix("sha256:")
        return self._folder / name[:2] / name[2:]

    def _write(self, contents: list[bytes]) -> None:
        files.replace_all({self.path(_digest(content)): content for content in contents}, self._staging)


def _digest(content: bytes) -> str:
    return f"sha256:{sha256(content).hexdigest()}"

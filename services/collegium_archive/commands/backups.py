"""A live archive is written as one tar file, or an empty one is filled from such a file.

Blobs are only ever added. So state.db as it was at one moment, and the blobs as they are afterwards, hold the
archive as it was at that moment. The Git repositories and the search index are rebuilt from those.
"""

import asyncio
import shutil
import sqlite3
import tarfile
from collections.abc import AsyncIterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from sqlalchemy.exc import DatabaseError, OperationalError

from collegium.api.scalars import check_path
from collegium.decisions.refusals import Conflict, Invalid
from collegium_archive.commands.indexing import IndexCommands
from collegium_archive.commands.ticks import TickCommands
from collegium_archive.stores.campaigns import CampaignStore
from collegium_archive.stores.database import Database, sqlite_url
from collegium_archive.stores.migrations import open_database
from collegium_archive.stores.papers import PaperStore
from collegium_archive.system import files
from collegium_archive.system.signals import Signals

RESOURCES = "campaigns"
"""Where the local runner keeps what a cluster would."""


@dataclass(frozen=True)
class BackupCommands:
    folder: Path
    staging: Path
    database: Database
    campaigns: CampaignStore
    papers: PaperStore
    indexing: IndexCommands
    ticks: TickCommands
    signals: Signals

    async def back_up(self) -> Path:
        """The file is alone in a new folder, which the caller removes."""
        work = Path(mkdtemp(dir=self.staging))
        try:
            return await asyncio.to_thread(pack, self.folder, work)
        except BaseException:
            shutil.rmtree(work)
            raise

    async def restore(self, backup: AsyncIterator[bytes]) -> int:
        """It counts the campaigns. The database comes last, so a restore that is cut off adds none."""
        with TemporaryDirectory(dir=self.staging) as work:
            received, unpacked = Path(work, "backup.tar"), Path(work, "unpacked")
            with received.open("wb") as file:
                async for part in backup:
                    file.write(part)
            self._require_empty()
            await asyncio.to_thread(_unpack, received, unpacked, self.folder)
            self._require_empty()
            self.database.replace_with(unpacked / "state.db")
        self.indexing.index_missing()
        self.ticks.tick(0, after_gap=True)
        uids = self.campaigns.uids()
        for uid in uids:
            self.signals.changed(uid)
        return len(uids)

    def _require_empty(self) -> None:
        if self.campaigns.uids() or self.papers.after(0):
            raise Conflict(
                "NotEmpty", "The archive has campaigns or papers already. Restore into an empty one."
            )


def pack(folder: Path, work: Path) -> Path:
    """`work` is an empty folder, in which the file is made. It may run on any thread."""
    # First, so that no status is ahead of the record.
    if (folder / RESOURCES).exists():
        shutil.copytree(folder / RESOURCES, work / RESOURCES)
    with closing(sqlite3.connect(folder / "state.db")) as live:
        live.execute("VACUUM INTO ?", [str(work / "state.db")])
    with tarfile.open(work / "backup.tar", "w") as tar:
        for path in (work / "state.db", work / RESOURCES, folder / "blobs"):
            if path.exists():
                tar.add(path, path.name)
    return work / "backup.tar"


def _unpack(backup: Path, unpacked: Path, folder: Path) -> None:
    try:
        with tarfile.open(backup) as tar:
            tar.getmember("state.db")
            for member in tar:
                _extract(tar, member, unpacked)
            # A tar file that was cut between two members reads as a whole one, but lacks the closing blocks.
            if tar.fileobj is None or backup.stat().st_size < tar.offset + 2 * tarfile.BLOCKSIZE:
                raise tarfile.ReadError("it ends early")
        open_database(sqlite_url(unpacked / "state.db"), unpacked).close()
    except OperationalError:
        raise
    except (tarfile.TarError, KeyError, ValueError, EOFError, DatabaseError):
        raise Invalid(
            "NotABackup", "The file is cut short, or `collegium backup` did not write it."
        ) from None
    for name in ("blobs", RESOURCES):
        if (unpacked / name).exists():
            shutil.copytree(unpacked / name, folder / name, copy_function=shutil.move, dirs_exist_ok=True)
            files.flush((folder / name).rglob("*"), folder)


def _extract(tar: tarfile.TarFile, member: tarfile.TarInfo, folder: Path) -> None:
    """Plain files and folders alone. Debian 12's Python 3.11.2 has no `filter` that would see to that."""
    path = folder / check_path(member.name)
    if member.isdir():
        path.mkdir(parents=True, exist_ok=True)
    elif member.isfile() and (content := tar.extractfile(member)):
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            shutil.copyfileobj(content, file)
    else:
        raise tarfile.ReadError(f"{member.name} is neither a file nor a folder")

"""A live archive is written as one file, or an empty one is filled from such a file."""

import asyncio
import shutil
from collections.abc import AsyncIterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from collegium.decisions.refusals import Conflict
from collegium_archive.commands.indexing import IndexCommands
from collegium_archive.commands.ticks import TickCommands
from collegium_archive.stores import backup_file
from collegium_archive.stores.blob_files import BlobFiles
from collegium_archive.stores.campaigns import CampaignStore
from collegium_archive.stores.copying import copy_tables
from collegium_archive.stores.database import Database, sqlite_url
from collegium_archive.stores.milestones import MilestoneStore
from collegium_archive.stores.papers import PaperStore
from collegium_archive.stores.purges import PurgeStore
from collegium_archive.system.signals import Signals


@dataclass(frozen=True)
class BackupCommands:
    folder: Path
    database: Database
    blobs: BlobFiles
    campaigns: CampaignStore
    papers: PaperStore
    purges: PurgeStore
    milestones: MilestoneStore
    indexing: IndexCommands
    ticks: TickCommands
    signals: Signals

    async def back_up(self) -> Path:
        """The file is alone in a new folder, which the caller removes."""
        work = Path(mkdtemp(dir=self.blobs.staging))
        try:
            return await asyncio.to_thread(backup_file.pack, self.database.url, self.blobs, self.folder, work)
        except BaseException:
            shutil.rmtree(work)
            raise

    def note_kept(self) -> None:
        """Only whoever asked for a backup knows that it arrived whole."""
        self.milestones.note_backup(self.ticks.clock())

    async def restore(self, backup: AsyncIterator[bytes]) -> int:
        """It counts the campaigns. The database comes last, so a restore that is cut off adds none."""
        with TemporaryDirectory(dir=self.blobs.staging) as work:
            received, unpacked = Path(work, "backup.tar"), Path(work, "unpacked")
            with received.open("wb") as file:
                async for part in backup:
                    file.write(part)
            self._require_empty()
            await asyncio.to_thread(backup_file.unpack, received, unpacked, self.blobs, self.folder)
            source = Database(sqlite_url(unpacked / backup_file.DATABASE))
            with closing(source), self.database.transaction():
                self.database.lock("restore")
                self._require_empty()
                copy_tables(source, self.database)
        self.indexing.index_missing()
        self.ticks.tick(0, after_gap=True)
        uids = self.campaigns.uids()
        for uid in uids:
            self.signals.changed(uid)
        return len(uids)

    def _require_empty(self) -> None:
        """One that was purged will not do: its index has gone past the numbers of a backup's papers."""
        if self.campaigns.uids() or self.papers.after(0) or self.purges.uids():
            raise Conflict(
                "NotEmpty",
                "The archive has had campaigns or papers already. Restore into an empty one: a new "
                "installation, or a new folder given as --state.",
            )

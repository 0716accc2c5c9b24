"""A backup is a tar file of state.db and the blobs, whichever stores it was made from.

The database is copied as it was at one moment, and the blobs as they are afterwards. The Git repositories and
the search index are rebuilt from those.
"""

import shutil
import sqlite3
import tarfile
from contextlib import closing, suppress
from pathlib import Path

from sqlalchemy import URL, select
from sqlalchemy.exc import DatabaseError, OperationalError

from collegium.api.scalars import check_path
from collegium.decisions.refusals import Invalid, Unavailable
from collegium_archive.stores.blob_files import BlobFiles, BlobFolder, name_of
from collegium_archive.stores.blobs import HOLDINGS, PENDING
from collegium_archive.stores.copying import copy_tables
from collegium_archive.stores.database import Database, sqlite_url
from collegium_archive.stores.local_files import RESOURCES
from collegium_archive.stores.migrations import open_database
from collegium_archive.system import files

DATABASE = "state.db"


def pack(database: URL, blobs: BlobFiles, folder: Path, work: Path) -> Path:
    """`work` is an empty folder, in which the file is made."""
    # First, so that no status is ahead of the record.
    if (folder / RESOURCES).exists():
        shutil.copytree(folder / RESOURCES, work / RESOURCES)
    _copy_database(database, work)
    with tarfile.open(work / "backup.tar", "w") as tar:
        for path in (work / DATABASE, work / RESOURCES):
            if path.exists():
                tar.add(path, path.name)
        added = {digest for digest in blobs.digests() if _add_blob(tar, blobs, digest)}
    # One that is lost although it is still held must not stop all backups.
    if (missing := _blobs_needed(sqlite_url(work / DATABASE)) - added) and missing - _blobs_needed(database):
        raise Unavailable("PurgedMeanwhile", "Something was purged while the backup was made. Try again.")
    return work / "backup.tar"


def _copy_database(url: URL, work: Path) -> None:
    if url.get_backend_name() == "sqlite":
        with closing(sqlite3.connect(str(url.database))) as live:
            live.execute("VACUUM INTO ?", [str(work / DATABASE)])
        return
    with closing(Database(url)) as live, closing(open_database(sqlite_url(work / DATABASE), work)) as copy:
        with live.snapshot(), copy.transaction():
            copy_tables(live, copy)
        copy.empty_log()


def _add_blob(tar: tarfile.TarFile, blobs: BlobFiles, digest: str) -> bool:
    member = tarfile.TarInfo(f"blobs/{name_of(digest)}")
    with suppress(FileNotFoundError):
        member.size = blobs.size(digest)
        with closing(blobs.open(digest)) as content:
            tar.addfile(member, content)
        return True
    return False


def _blobs_needed(url: URL) -> set[str]:
    """Those that the database holds, and does not have as rows."""
    with closing(Database(url)) as database:
        return set(database.column(select(HOLDINGS.c.digest).except_(select(PENDING.c.digest))))


def unpack(backup: Path, unpacked: Path, blobs: BlobFiles, folder: Path) -> None:
    """Puts the blobs and the resources in their places, and leaves state.db, up to date, in `unpacked`."""
    try:
        with tarfile.open(backup) as tar:
            tar.getmember(DATABASE)
            for member in tar:
                _extract(tar, member, unpacked)
            # A tar file that was cut between two members reads as a whole one, but lacks the closing blocks.
            if tar.fileobj is None or backup.stat().st_size < tar.offset + 2 * tarfile.BLOCKSIZE:
                raise tarfile.ReadError("it ends early")
        open_database(sqlite_url(unpacked / DATABASE), unpacked).close()
    except OperationalError:
        raise
    except (tarfile.TarError, KeyError, ValueError, EOFError, DatabaseError):
        raise Invalid(
            "NotABackup", "The file is cut short, or `collegium backup` did not write it."
        ) from None
    for digest in list(BlobFolder(unpacked, unpacked / "blobs").digests()):
        blobs.take(unpacked / "blobs" / name_of(digest), digest)
    for resource in unpacked.glob(f"{RESOURCES}/*"):
        files.move(resource, folder / RESOURCES / resource.name)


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

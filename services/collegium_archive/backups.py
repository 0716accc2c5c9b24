"""A live archive as one tar file, and back.

Git objects and blobs are only ever added. So state.db as it was at one moment, and the files as they are
afterwards, less the branches of later contributions, are the archive as it was at that moment.
"""

import asyncio
import shutil
import sqlite3
import tarfile
from contextlib import closing
from io import BytesIO
from pathlib import Path

from collegium.api.scalars import check_path
from collegium_archive import files
from collegium_archive.archive import Archive
from collegium_archive.campaigns.store import Campaigns
from collegium_archive.database import open_state
from collegium_archive.errors import Refusal

STORES = ("git", "blobs")
RESOURCES = "campaigns"
"""Where the local runner keeps what a cluster would."""


def back_up(folder: Path, work: Path) -> Path:
    """`work` is an empty folder, in which the file is made. It may run on any thread."""
    # First, so that no status is ahead of the record.
    if (folder / RESOURCES).exists():
        shutil.copytree(folder / RESOURCES, work / RESOURCES)
    with closing(sqlite3.connect(folder / "state.db")) as live:
        live.execute("VACUUM INTO ?", [str(work / "state.db")])
    with closing(open_state(work / "state.db")) as snapshot:
        campaigns = {f"{campaign.uid}.git": campaign.state for campaign in Campaigns(snapshot).all()}

    def at_that_moment(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
        _, repository, *inside = [*member.name.split("/"), ""]
        if repository and repository not in campaigns:
            return None
        if member.isfile() and inside[0] == "refs":
            number = inside[-2]
            return (
                member if number.isdecimal() and int(number) < campaigns[repository].contributions else None
            )
        return member

    with tarfile.open(work / "backup.tar", "w") as tar:
        tar.add(work / "state.db", "state.db")
        if (work / RESOURCES).exists():
            tar.add(work / RESOURCES, RESOURCES)
        for store in (store for store in STORES if (folder / store).exists()):
            tar.add(folder / store, store, filter=at_that_moment if store == "git" else None)
        for repository, state in campaigns.items():
            if (main := state.best or state.baseline) and main.commit:
                branch = tarfile.TarInfo(f"git/{repository}/refs/heads/main")
                branch.size = len(main.commit) + 1
                tar.addfile(branch, BytesIO(f"{main.commit}\n".encode()))
    return work / "backup.tar"


def require_empty(archive: Archive) -> None:
    if archive.campaigns.all() or archive.papers.after(0):
        raise Refusal(
            409, "NotEmpty", "The archive has campaigns or papers already. Restore into an empty one."
        )


async def restore(archive: Archive, backup: Path, work: Path) -> None:
    """The database comes last, so a restore that is cut off leaves an archive that is still empty."""
    await asyncio.to_thread(_unpack, backup, work / "unpacked", archive.folder)
    require_empty(archive)
    archive.database.replace_with(work / "unpacked/state.db")
    archive.record.recover()
    for campaign in archive.campaigns.all():
        archive.signals.changed(campaign.uid)


def _unpack(backup: Path, unpacked: Path, folder: Path) -> None:
    try:
        with tarfile.open(backup) as tar:
            tar.getmember("state.db")
            for member in tar:
                _extract(tar, member, unpacked)
            # A tar file that was cut between two members reads as a whole one, but lacks the closing blocks.
            if tar.fileobj is None or backup.stat().st_size < tar.offset + 2 * tarfile.BLOCKSIZE:
                raise tarfile.ReadError("it ends early")
        open_state(unpacked / "state.db").close()
    except (tarfile.TarError, KeyError, ValueError, EOFError, sqlite3.DatabaseError):
        raise Refusal(
            422, "NotABackup", "The file is cut short, or `collegium backup` did not write it."
        ) from None
    for store in (store for store in (*STORES, RESOURCES) if (unpacked / store).exists()):
        shutil.copytree(unpacked / store, folder / store, copy_function=shutil.move, dirs_exist_ok=True)
        files.flush((folder / store).rglob("*"), folder)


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

"""Takes in the PDFs that are copied into folders, which is how Agent Laboratory publishes.

The files stay as they are: Agent Laboratory searches only while its folder has some, and a file that looks
broken may be a copy that has paused. A file is known by its content, so a restart takes nothing twice.
"""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from collegium.api.papers import Paper
from collegium.decisions.refusals import Invalid, TooLarge
from collegium_archive.commands.uploads import UploadCommands, upload_name
from collegium_archive.papers.pdf_text import MAX_BYTES

QUIET_SECONDS = 1.0
"""A file that changes within this time is still being copied."""


class FileVersion(NamedTuple):
    path: Path
    size: int
    modified: int
    status_changed: int


@dataclass
class Intake:
    added: list[Paper] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)
    """The reason for each refused file that is in the folders now."""


class Inbox:
    def __init__(self, folders: list[Path], uploads: UploadCommands) -> None:
        self._folders = folders
        self._uploads = uploads
        self._judged: dict[FileVersion, str | None] = {}
        """Why each was refused, or None. It only spares reading them again."""
        self._taking = asyncio.Lock()

    async def take(self, namespace: str, library: str) -> Intake:
        async with self._taking:
            present = await asyncio.to_thread(self._list)
            self._judged = {file: self._judged[file] for file in present if file in self._judged}
            new = [file for file in present if file not in self._judged]
            if new:
                await asyncio.sleep(QUIET_SECONDS)
            intake = Intake()
            for file in new:
                if paper := await self._take_file(file, namespace, library):
                    intake.added.append(paper)
            intake.refused = [reason for reason in self._judged.values() if reason]
            return intake

    async def _take_file(self, file: FileVersion, namespace: str, library: str) -> Paper | None:
        try:
            pdf = await asyncio.to_thread(_read_unchanged, file)
        except OSError as error:
            self._judged[file] = f"{upload_name(file.path.name)} could not be read: {error.strerror}."
            return None
        if pdf is None:
            return None
        paper = refusal = None
        try:
            if not await self._uploads.was_uploaded(namespace, library, pdf):
                paper = await self._uploads.upload(namespace, library, file.path.name, pdf)
        except (Invalid, TooLarge) as error:
            refusal = str(error)
        self._judged[file] = refusal
        return paper

    def _list(self) -> list[FileVersion]:
        found = []
        for path in sorted({path for folder in self._folders for path in folder.glob("*")}):
            # Programs that copy give an unfinished file a hidden name, or another suffix.
            with suppress(OSError):
                if path.suffix.lower() == ".pdf" and not path.name.startswith(".") and path.is_file():
                    found.append(_version(path))
        return found


def _version(path: Path) -> FileVersion:
    status = path.stat()
    return FileVersion(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def _read_unchanged(file: FileVersion) -> bytes | None:
    """None if it has changed or gone since it was listed."""
    with suppress(FileNotFoundError), file.path.open("rb") as opened:
        pdf = opened.read(MAX_BYTES + 1)
        if _version(file.path) == file:
            return pdf
    return None

"""A person puts a PDF in a library."""

import asyncio
import json
import sys
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath
from subprocess import DEVNULL, PIPE
from textwrap import shorten

from collegium.api.papers import Paper
from collegium.decisions.claims import plain
from collegium.decisions.refusals import Invalid, Refusal, TooLarge
from collegium_archive.papers import pdf_text
from collegium_archive.stores.blobs import BlobFolder, digest_of
from collegium_archive.stores.database import Database
from collegium_archive.stores.papers import PaperStore
from collegium_archive.stores.search.index import SearchIndex
from collegium_archive.system import Clock

READING_SECONDS = 60


@dataclass(frozen=True)
class UploadCommands:
    database: Database
    papers: PaperStore
    blobs: BlobFolder
    index: SearchIndex
    inbox: Path
    """A folder into which a person may copy PDFs."""
    clock: Clock

    async def upload(self, namespace: str, library: str, filename: str, pdf: bytes) -> Paper:
        """The paper is searchable when this returns. The very same file is kept once."""
        name = plain(PurePosixPath(filename.replace("\\", "/")).name) or "paper.pdf"
        if len(pdf) > pdf_text.MAX_BYTES:
            raise TooLarge("TooLarge", f"{name} {pdf_text.TOO_LARGE}")
        digest = await asyncio.to_thread(digest_of, pdf)
        paper = self.papers.with_source(namespace, library, digest)
        if paper is None:
            title, text = await _read(name, pdf)
            await asyncio.to_thread(self.blobs.put, pdf)
            listing = Paper(
                kind="upload",
                namespace=namespace,
                library=library,
                title=shorten(plain(title), 300, placeholder="…") or name,
                abstract=shorten(plain(text[:2000]), 600, placeholder="…"),
                author="uploaded",
                created=datetime.fromtimestamp(self.clock(), UTC),
                filename=name,
            )
            with self.database.transaction():
                # The same file may have come again while this one was read.
                paper = self.papers.with_source(namespace, library, digest)
                paper = paper or self.papers.add(listing, text, digest)
        await self.index.catch_up()
        return paper

    async def upload_inbox(self, namespace: str, library: str) -> list[str]:
        """It gives the reason for each PDF that was refused."""
        refused = []
        for path in sorted(self.inbox.glob("*")):
            if path.suffix.lower() == ".pdf" and path.is_file():
                with path.open("rb") as file:
                    pdf = await asyncio.to_thread(file.read, pdf_text.MAX_BYTES + 1)
                try:
                    await self.upload(namespace, library, path.name, pdf)
                except Refusal as refusal:
                    refused.append(str(refusal))
        return refused


async def _read(name: str, pdf: bytes) -> tuple[str, str]:
    """In another process: a PDF can crash or hang its reader."""
    command = [sys.executable, "-m", pdf_text.__name__]
    reader = await asyncio.create_subprocess_exec(*command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL)
    try:
        output, _ = await asyncio.wait_for(reader.communicate(pdf), READING_SECONDS)
    except TimeoutError:
        reader.kill()
        await reader.wait()
        raise Invalid("UnreadablePdf", f"{name} took over {READING_SECONDS} s to read.") from None
    found = json.loads(output) if reader.returncode == 0 else {"refusal": "is broken: reading it failed."}
    if "refusal" in found:
        raise Invalid("UnreadablePdf", f"{name} {found['refusal']}")
    return found["title"], found["text"]

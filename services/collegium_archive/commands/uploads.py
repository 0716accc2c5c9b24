"""A person puts a PDF in a library, renames it, or withdraws it."""

import asyncio
import json
import sys
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import PurePosixPath
from subprocess import DEVNULL, PIPE
from textwrap import shorten

from collegium.api.papers import Paper
from collegium.decisions.claims import plain
from collegium.decisions.refusals import Conflict, Invalid, TooLarge
from collegium_archive.papers import pdf_text
from collegium_archive.queries.quotas import StorageQuotas
from collegium_archive.stores.blob_files import digest_of
from collegium_archive.stores.blobs import BlobStore, Holder
from collegium_archive.stores.database import Database
from collegium_archive.stores.papers import PaperStore, withdrawn
from collegium_archive.stores.search.index import SearchIndex
from collegium_archive.system import Clock

READING_SECONDS = 60


@dataclass(frozen=True)
class UploadCommands:
    database: Database
    papers: PaperStore
    blobs: BlobStore
    quotas: StorageQuotas
    index: SearchIndex
    clock: Clock

    async def upload(self, namespace: str, library: str, filename: str, pdf: bytes) -> Paper:
        """The paper is searchable when this returns. The very same file is kept once."""
        name = upload_name(filename)
        if len(pdf) > pdf_text.MAX_BYTES:
            raise TooLarge("TooLarge", f"{name} {pdf_text.TOO_LARGE}")
        digest = await asyncio.to_thread(digest_of, pdf)
        paper = self._listed(namespace, library, digest)
        if paper is None:
            self.quotas.require_room(namespace, len(pdf))
            title, text = await _read(name, pdf)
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
            await asyncio.to_thread(self.blobs.files.put, pdf)
            with self.database.transaction():
                # The same file may have come again while this one was read.
                self.papers.lock()
                paper = self._listed(namespace, library, digest)
                paper = paper or self.papers.add(listing, text, digest)
                self.blobs.hold(digest, Holder.upload(namespace, paper.id))
        await self.index.make_searchable()
        return paper

    async def was_uploaded(self, namespace: str, library: str, pdf: bytes) -> bool:
        """Also if it has been withdrawn since."""
        digest = await asyncio.to_thread(digest_of, pdf)
        return self.papers.with_source(namespace, library, digest) is not None

    def rename(self, number: int, title: str) -> Paper:
        """The file keeps its name, so that links to it keep working."""
        title = plain(title).strip()
        if not title:
            raise Invalid("NoTitle", "A title needs some words.")
        with self.database.transaction():
            paper = self._upload(number)
            if paper.withdrawn:
                raise withdrawn(number)
            return self._change(paper.model_copy(update={"title": title}))

    def withdraw(self, number: int) -> Paper:
        """Its row stays, for the papers that cite it and the agents that have read it."""
        with self.database.transaction():
            return self._change(self._upload(number).model_copy(update={"withdrawn": True}))

    def _listed(self, namespace: str, library: str, digest: str) -> Paper | None:
        paper = self.papers.with_source(namespace, library, digest)
        return None if paper is None or paper.withdrawn else paper

    def _upload(self, number: int) -> Paper:
        self.papers.lock()
        paper = self.papers.get(number)
        if paper.kind != "upload":
            raise Conflict(
                "NotAnUpload",
                f"Paper {number} is part of a campaign's record. Only an upload can be renamed or withdrawn.",
            )
        return paper

    def _change(self, paper: Paper) -> Paper:
        self.papers.change_listing(paper)
        return paper


def upload_name(filename: str) -> str:
    return plain(PurePosixPath(filename.replace("\\", "/")).name) or "paper.pdf"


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

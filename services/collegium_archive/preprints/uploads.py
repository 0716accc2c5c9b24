"""Takes people's PDFs into a library."""

import asyncio
import json
import sys
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import PurePosixPath
from subprocess import DEVNULL, PIPE
from textwrap import shorten

from collegium.api.papers import Paper
from collegium.decisions.claims import plain
from collegium_archive.archive import Archive
from collegium_archive.errors import Refusal
from collegium_archive.preprints.pdf_text import MAX_BYTES, TOO_LARGE

READING_SECONDS = 60


async def upload(archive: Archive, namespace: str, library: str, filename: str, pdf: bytes) -> Paper:
    """The paper is searchable when this returns. The very same file is kept once."""
    name = plain(PurePosixPath(filename.replace("\\", "/")).name) or "paper.pdf"
    if len(pdf) > MAX_BYTES:
        raise Refusal(413, "TooLarge", f"{name} {TOO_LARGE}")
    digest = f"sha256:{sha256(pdf).hexdigest()}"
    paper = archive.papers.with_source(namespace, library, digest)
    if paper is None:
        title, text = await _read(name, pdf)
        await asyncio.to_thread(archive.blobs.put, pdf)
        listing = Paper(
            kind="upload",
            namespace=namespace,
            library=library,
            title=shorten(plain(title), 300, placeholder="…") or name,
            abstract=shorten(plain(text[:2000]), 600, placeholder="…"),
            author="uploaded",
            created=datetime.fromtimestamp(archive.clock(), UTC),
            filename=name,
        )
        with archive.database.transaction():
            paper = archive.papers.with_source(namespace, library, digest) or archive.papers.add(
                listing, text, digest
            )
    await archive.search.catch_up()
    return paper


async def _read(name: str, pdf: bytes) -> tuple[str, str]:
    """In another process: a PDF can crash or hang its reader."""
    command = [sys.executable, "-m", "collegium_archive.preprints.pdf_text"]
    reader = await asyncio.create_subprocess_exec(*command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL)
    try:
        output, _ = await asyncio.wait_for(reader.communicate(pdf), READING_SECONDS)
    except TimeoutError:
        reader.kill()
        await reader.wait()
        raise Refusal(422, "UnreadablePdf", f"{name} took over {READING_SECONDS} s to read.") from None
    found = json.loads(output) if reader.returncode == 0 else {"refusal": "is broken: reading it failed."}
    if "refusal" in found:
        raise Refusal(422, "UnreadablePdf", f"{name} {found['refusal']}")
    return found["title"], found["text"]

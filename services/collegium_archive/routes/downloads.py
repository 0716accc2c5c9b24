"""Sends a blob, which may be far larger than the archive's memory."""

import asyncio
from functools import partial

from fastapi import Response
from fastapi.responses import StreamingResponse
from starlette.background import BackgroundTask

from collegium_archive.stores.blob_files import BlobFiles

PART_BYTES = 2**20


async def download(files: BlobFiles, digest: str) -> Response:
    size = await asyncio.to_thread(files.size, digest)
    blob = await asyncio.to_thread(files.open, digest)
    return StreamingResponse(
        iter(partial(blob.read, PART_BYTES), b""),
        media_type="application/octet-stream",
        headers={"Content-Length": str(size)},
        background=BackgroundTask(blob.close),
    )

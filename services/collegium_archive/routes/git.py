"""Git's smart HTTP protocol, for reading only."""

import asyncio
import zlib
from pathlib import Path

from fastapi import APIRouter, Request, Response

from collegium_archive.errors import Refusal
from collegium_archive.record import serving
from collegium_archive.routes.access import AsReader, Reader

router = APIRouter(prefix="/campaigns/{uid}")
MAX_REQUEST_BYTES = 64 * 2**20


@router.get("/git/info/refs")
async def branches(reader: AsReader) -> Response:
    answer = await asyncio.to_thread(serving.upload_pack, _repository(reader), None)
    return Response(answer, media_type="application/x-git-upload-pack-advertisement")


@router.post("/git/git-upload-pack")
async def upload_pack(reader: AsReader, request: Request) -> Response:
    path, body = _repository(reader), await request.body()
    if request.headers.get("content-encoding") == "gzip":
        body = zlib.decompressobj(wbits=31).decompress(body, MAX_REQUEST_BYTES)
    return Response(
        await asyncio.to_thread(serving.upload_pack, path, body),
        media_type="application/x-git-upload-pack-result",
    )


@router.get("/bundle")
async def bundle(reader: AsReader) -> Response:
    """For `git clone FILE`, where Git cannot reach the archive itself."""
    return Response(
        await asyncio.to_thread(serving.bundle, _repository(reader)), media_type="application/octet-stream"
    )


def _repository(reader: Reader) -> Path:
    reader.require_whole_record()
    if not reader.campaign.state.contributions:
        raise Refusal(409, "EmptyRecord", "The campaign has no contribution yet.")
    return reader.archive.record.git.path(reader.campaign.uid)

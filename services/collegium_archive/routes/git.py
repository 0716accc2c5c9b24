"""Git's smart HTTP protocol, for reading only."""

import asyncio
import zlib
from pathlib import Path
from typing import Annotated

from dulwich.errors import GitProtocolError
from fastapi import APIRouter, Depends, Request, Response

from collegium.decisions.refusals import Conflict, Invalid
from collegium_archive.routes.access import AsReader
from collegium_archive.routes.parts import Given
from collegium_archive.stores.record import cloning
from collegium_archive.stores.record.repositories import Repositories

router = APIRouter(prefix="/campaigns/{uid}")
MAX_REQUEST_BYTES = 64 * 2**20


async def _repository(reader: AsReader, repositories: Given[Repositories]) -> Path:
    reader.require_whole_record()
    if not reader.view.after(-1, 1):
        raise Conflict("EmptyRecord", "The campaign has no contribution yet.")
    await repositories.catch_up(reader.campaign)
    return repositories.path(reader.campaign.uid)


Repository = Annotated[Path, Depends(_repository)]


@router.get("/git/info/refs")
async def branches(repository: Repository) -> Response:
    answer = await asyncio.to_thread(cloning.upload_pack, repository, None)
    return Response(answer, media_type="application/x-git-upload-pack-advertisement")


@router.post("/git/git-upload-pack")
async def upload_pack(repository: Repository, request: Request) -> Response:
    body = await request.body()
    if request.headers.get("content-encoding") == "gzip":
        body = zlib.decompressobj(wbits=31).decompress(body, MAX_REQUEST_BYTES)
    try:
        answer = await asyncio.to_thread(cloning.upload_pack, repository, body)
    except GitProtocolError:
        raise Invalid("Invalid", "That is not a request that Git would send.") from None
    return Response(answer, media_type="application/x-git-upload-pack-result")


@router.get("/bundle")
async def bundle(repository: Repository) -> Response:
    """For `git clone FILE`, where Git cannot reach the archive itself."""
    return Response(
        await asyncio.to_thread(cloning.bundle, repository), media_type="application/octet-stream"
    )

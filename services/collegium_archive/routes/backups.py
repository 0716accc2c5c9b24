"""Routes that copy the whole archive out and in. They cross namespaces, so they need the operator's token."""

import asyncio
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask

from collegium_archive import backups
from collegium_archive.routes.access import AsOperator

router = APIRouter()


@router.get("/backup")
async def back_up(archive: AsOperator) -> Response:
    work = Path(mkdtemp(dir=archive.folder / "staging"))
    try:
        made = await asyncio.to_thread(backups.back_up, archive.folder, work)
    except BaseException:
        shutil.rmtree(work)
        raise
    return FileResponse(made, media_type="application/x-tar", background=BackgroundTask(shutil.rmtree, work))


@router.post("/backup")
async def restore(archive: AsOperator, request: Request) -> dict[str, int]:
    with TemporaryDirectory(dir=archive.folder / "staging") as work:
        with Path(work, "backup.tar").open("wb") as file:
            async for part in request.stream():
                file.write(part)
        backups.require_empty(archive)
        await backups.restore(archive, Path(file.name), Path(work))
    return {"campaigns": len(archive.campaigns.all())}

"""Routes that copy the whole archive out and in. They cross namespaces, so they need the operator's token."""

import shutil

from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask

from collegium_archive.commands.backups import BackupCommands
from collegium_archive.routes.access import OPERATOR_ONLY
from collegium_archive.routes.parts import Given

router = APIRouter(dependencies=OPERATOR_ONLY)


@router.get("/backup")
async def back_up(commands: Given[BackupCommands]) -> Response:
    made = await commands.back_up()
    clean_up = BackgroundTask(shutil.rmtree, made.parent)
    return FileResponse(made, media_type="application/x-tar", background=clean_up)


@router.put("/backup/kept", status_code=204)
async def note_kept(commands: Given[BackupCommands]) -> None:
    """For the alert on missed backups."""
    commands.note_kept()


@router.post("/backup")
async def restore(request: Request, commands: Given[BackupCommands]) -> dict[str, int]:
    return {"campaigns": await commands.restore(request.stream())}

"""The forms on an upload's page."""

from typing import Annotated

from fastapi import APIRouter, Form, Response
from fastapi.responses import RedirectResponse

from collegium.api.papers import Renaming
from collegium_archive.commands.uploads import UploadCommands
from collegium_archive.routes.parts import Given
from collegium_archive.routes.uploads import OwnPaper

router = APIRouter()


@router.post("/view/{number}/rename")
async def rename(
    paper: OwnPaper, commands: Given[UploadCommands], title: Annotated[str, Form()] = ""
) -> Response:
    commands.rename(paper, Renaming.parse({"title": title}, "Not renamed").title)
    return RedirectResponse(f"/view/{paper}", 303)


@router.post("/view/{number}/withdraw")
async def withdraw(paper: OwnPaper, commands: Given[UploadCommands]) -> Response:
    commands.withdraw(paper)
    return RedirectResponse("/papers", 303)

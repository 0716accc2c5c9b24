"""Routes that rename and withdraw an upload."""

from typing import Annotated

from fastapi import APIRouter, Depends

from collegium.api.papers import Paper, Renaming
from collegium_archive.commands.uploads import UploadCommands
from collegium_archive.routes.access import AsAnyone, Number
from collegium_archive.routes.parts import Given
from collegium_archive.stores.papers import PaperStore, not_found

router = APIRouter()


async def _own_paper(caller: AsAnyone, number: Number, papers: Given[PaperStore]) -> int:
    caller.require("owner", "operator")
    if caller.claims.namespace not in (None, papers.get(number).namespace):
        raise not_found(number)
    return number


OwnPaper = Annotated[int, Depends(_own_paper)]
"""The number of a paper of the caller's namespace."""


@router.patch("/papers/{number}")
async def rename(paper: OwnPaper, renaming: Renaming, commands: Given[UploadCommands]) -> Paper:
    """Gives an upload another title."""
    return commands.rename(paper, renaming.title)


@router.delete("/papers/{number}")
async def withdraw(paper: OwnPaper, commands: Given[UploadCommands]) -> Paper:
    """Takes an upload out of its library. Papers that cite it keep their reference."""
    return commands.withdraw(paper)

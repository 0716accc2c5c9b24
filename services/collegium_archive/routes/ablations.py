"""Routes for ablations, which run on an owner's machine. No agent may use any of them."""

from fastapi import APIRouter, Request, Response

from collegium.api.ablation import Ablation
from collegium.api.plan import Progress
from collegium_archive.commands.ablations import AblationCommands
from collegium_archive.commands.loaded_tasks import LoadedTaskCommands
from collegium_archive.queries.ablations import AblationQuery
from collegium_archive.queries.progress import ProgressQuery
from collegium_archive.routes.access import OPERATOR_ONLY, AsOwner, Key, Uid
from collegium_archive.routes.parts import Given

router = APIRouter(prefix="/campaigns/{uid}")


@router.get("/development")
async def development(campaign: AsOwner, query: Given[AblationQuery]) -> Response:
    """A `Development`. It has the evaluator and the development items' answers, and no sealed item."""
    return Response(await query.development(campaign), media_type="application/json")


@router.put("/loaded-task", dependencies=OPERATOR_ONLY)
async def put_loaded_task(
    uid: Uid, request: Request, commands: Given[LoadedTaskCommands], progress: Given[ProgressQuery]
) -> Progress:
    """The body is a `Task`, in place of a task's files. It may be large, so the command parses it."""
    return progress.of(await commands.pin(uid, await request.body()))


@router.post("/ablations")
async def keep_ablation(
    campaign: AsOwner, ablation: Ablation, key: Key, commands: Given[AblationCommands]
) -> Ablation:
    return commands.keep(campaign, ablation, key)


@router.get("/ablations")
async def ablations(campaign: AsOwner, query: Given[AblationQuery]) -> list[Ablation]:
    """Oldest first."""
    return query.of(campaign.uid)

"""Routes by which the gateway uses the ledger.

Every model call waits for `reserve` and `settle`, so those two look up their parts themselves.
FastAPI would take longer over each `Given`.
"""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Path, Request

from collegium.api.calls import Call, Grant, OpenCalls, Settlement
from collegium.decisions.reservations import callable_models
from collegium_archive.commands.group_commit import GroupCommit
from collegium_archive.commands.reservations import ReservationCommands
from collegium_archive.commands.settlements import SettlementCommands
from collegium_archive.routes.access import GATEWAY_ONLY, Wait
from collegium_archive.routes.parts import Given, part
from collegium_archive.stores.campaigns import CampaignStore
from collegium_archive.system.signals import Signals

router = APIRouter(prefix="/calls", dependencies=GATEWAY_ONLY)
CallId = Annotated[str, Path(max_length=64)]


@router.get("/models")
async def models(campaigns: Given[CampaignStore], campaign: str, agent: str | None = None) -> list[str]:
    """Those that an agent may call, or without `agent` the campaign's candidates."""
    return callable_models(campaigns.get(campaign), agent)


@router.put("/{key}")
async def reserve(request: Request, key: CallId, call: Call, wait: Wait = 0) -> Grant | None:
    """Null while the call must wait for others to settle."""
    command = partial(part(request, ReservationCommands).reserve, key, call)
    if wait:
        return await part(request, Signals).until(call.campaign, command, wait)
    return await part(request, GroupCommit).run(command)


@router.put("/{key}/settlement", status_code=204)
async def settle(request: Request, key: CallId, settlement: Settlement) -> None:
    await part(request, GroupCommit).run(partial(part(request, SettlementCommands).settle, key, settlement))


@router.post("/heartbeat", status_code=204)
async def heartbeat(calls: OpenCalls, commands: Given[SettlementCommands]) -> None:
    commands.keep_open(calls.ids)

"""Routes by which the gateway uses the ledger."""

from typing import Annotated

from fastapi import APIRouter, Path

from collegium.api.calls import Call, Grant, OpenCalls, Settlement
from collegium.decisions.reservations import callable_models
from collegium_archive.commands.reservations import ReservationCommands
from collegium_archive.commands.settlements import SettlementCommands
from collegium_archive.routes.access import GATEWAY_ONLY, Wait
from collegium_archive.routes.parts import Given
from collegium_archive.stores.campaigns import CampaignStore
from collegium_archive.system.signals import Signals

router = APIRouter(prefix="/calls", dependencies=GATEWAY_ONLY)
CallId = Annotated[str, Path(max_length=64)]


@router.get("/models")
async def models(campaigns: Given[CampaignStore], campaign: str, agent: str | None = None) -> list[str]:
    """Those that an agent may call, or without `agent` the campaign's candidates."""
    return callable_models(campaigns.get(campaign), agent)


@router.put("/{key}")
async def reserve(
    key: CallId, call: Call, commands: Given[ReservationCommands], signals: Given[Signals], wait: Wait = 0
) -> Grant | None:
    """Null while the call must wait for others to settle."""
    return await signals.until(call.campaign, lambda: commands.reserve(key, call), wait)


@router.put("/{key}/settlement", status_code=204)
async def settle(key: CallId, settlement: Settlement, commands: Given[SettlementCommands]) -> None:
    commands.settle(key, settlement)


@router.post("/heartbeat", status_code=204)
async def heartbeat(calls: OpenCalls, commands: Given[SettlementCommands]) -> None:
    commands.keep_open(calls.ids)

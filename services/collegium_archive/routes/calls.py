"""Routes by which the gateway uses the ledger."""

from typing import Annotated

from fastapi import APIRouter, Path

from collegium.api.calls import Call, Grant, OpenCalls, Settlement
from collegium_archive.ledger import reservations, settlements
from collegium_archive.routes.access import AsGateway, Wait

router = APIRouter(prefix="/calls")
CallId = Annotated[str, Path(max_length=64)]


@router.get("/models")
async def models(archive: AsGateway, campaign: str, agent: str | None = None) -> list[str]:
    """Those that an agent may call, or without `agent` the campaign's candidates."""
    return reservations.callable_models(archive.campaigns.get(campaign), agent)


@router.put("/{key}")
async def reserve(archive: AsGateway, key: CallId, call: Call, wait: Wait = 0) -> Grant | None:
    """Null while the call must wait for others to settle."""
    archive.pulses.beat(("attended", call.campaign))
    return await archive.signals.until(call.campaign, lambda: reservations.reserve(archive, key, call), wait)


@router.put("/{key}/settlement", status_code=204)
async def settle(archive: AsGateway, key: CallId, settlement: Settlement) -> None:
    settlements.settle(archive, key, settlement)


@router.post("/heartbeat", status_code=204)
async def heartbeat(archive: AsGateway, calls: OpenCalls) -> None:
    alive = set(calls.ids)
    for call in archive.calls.open():
        if call["id"] in alive:
            archive.pulses.beat(("call", call["id"]))

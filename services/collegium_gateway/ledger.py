"""The archive's ledger, as the gateway uses it."""

import asyncio
import logging
import time
from contextlib import suppress
from dataclasses import dataclass
from uuid import uuid4

import httpx2

from collegium.api.base import Model, Reason
from collegium.api.calls import HEARTBEAT_SECONDS, Call, Grant, OpenCalls, Settlement
from collegium_gateway.errors import Failure
from collegium_gateway.http import Connections

PATIENCE_SECONDS = 120
WAIT_SECONDS = 5
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Reservation:
    id: str
    output_tokens: int


class Ledger:
    def __init__(self, url: str, token: str) -> None:
        self._url = f"{url.rstrip('/')}/api/v1/calls"
        self._headers = {"X-Collegium-Token": token, "Content-Type": "application/json"}
        self._connections = Connections(httpx2.Timeout(60, connect=5), trust_env=False)
        self._open: set[str] = set()

    async def reserve(self, call: Call) -> Reservation:
        key, grant = uuid4().hex, None
        while grant is None:
            grant = (await self._send("PUT", f"/{key}?wait={WAIT_SECONDS}", call)).json()
        self._open.add(key)
        return Reservation(key, Grant.model_validate(grant).output_tokens)

    async def settle(self, reservation: Reservation, settlement: Settlement) -> None:
        try:
            await self._send("PUT", f"/{reservation.id}/settlement", settlement)
        except Failure as failure:
            log.warning("Call %s was not settled, and will count as an estimate: %s", reservation.id, failure)
        finally:
            self._open.discard(reservation.id)

    async def keep_alive(self) -> None:
        """Tells the archive which calls are slow, so that it can tell them from those of a dead gateway."""
        while True:
            await asyncio.sleep(HEARTBEAT_SECONDS)
            if self._open:
                with suppress(Failure):
                    await self._send("POST", "/heartbeat", OpenCalls(ids=list(self._open)))

    async def _send(self, method: str, path: str, body: Model) -> httpx2.Response:
        deadline, pause = time.monotonic() + PATIENCE_SECONDS, 0.05
        content = body.model_dump_json(exclude_none=True)
        while time.monotonic() < deadline:
            with suppress(httpx2.TransportError), self._connections.take() as http:
                response = await http.request(
                    method, self._url + path, content=content, headers=self._headers
                )
                if response.is_success:
                    return response
                if response.status_code < 500:
                    why = Reason.model_validate_json(response.content)
                    raise Failure(response.status_code, why.reason, why.message)
            await asyncio.sleep(pause)
            pause = min(2 * pause, 2)
        raise Failure(503, "ArchiveUnreachable", "The archive does not answer, so no call can be paid for.")

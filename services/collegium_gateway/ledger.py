"""The archive's ledger, as the gateway uses it."""

import asyncio
import json
import logging
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from uuid import uuid4

import aiohttp

from collegium.api.base import Model, Reason
from collegium.api.calls import HEARTBEAT_SECONDS, Call, Grant, OpenCalls, Settlement
from collegium_gateway.errors import Failure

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
        self._open: set[str] = set()

    async def reserve(self, call: Call) -> Reservation:
        key, grant = uuid4().hex, None
        while grant is None:
            grant = json.loads(await self._send("PUT", f"/{key}?wait={WAIT_SECONDS}", call))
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

    async def close(self) -> None:
        await self._http.close()

    @cached_property
    def _http(self) -> aiohttp.ClientSession:
        """Every model call waits for two of these requests, and httpx2 takes far longer over each."""
        timeout = aiohttp.ClientTimeout(total=60, sock_connect=5)
        return aiohttp.ClientSession(
            headers=self._headers, timeout=timeout, connector=aiohttp.TCPConnector(limit=0)
        )

    async def _send(self, method: str, path: str, body: Model) -> bytes:
        deadline, pause = time.monotonic() + PATIENCE_SECONDS, 0.05
        content = body.model_dump_json(exclude_none=True).encode()
        while time.monotonic() < deadline:
            with suppress(aiohttp.ClientError, TimeoutError):
                async with self._http.request(method, self._url + path, data=content) as response:
                    answer = await response.read()
                if response.ok:
                    return answer
                if response.status < 500:
                    why = Reason.model_validate_json(answer)
                    raise Failure(response.status, why.reason, why.message)
            await asyncio.sleep(pause)
            pause = min(2 * pause, 2)
        raise Failure(503, "ArchiveUnreachable", "The archive does not answer, so no call can be paid for.")

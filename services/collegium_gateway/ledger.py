"""The archive's ledger, as the gateway uses it."""

import asyncio
import json
import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import urlencode
from uuid import uuid4

import aiohttp

from collegium.api.base import Model, Reason
from collegium.api.calls import HEARTBEAT_SECONDS, Call, Grant, OpenCalls, Settlement
from collegium.retrying import patiently
from collegium.tokens import Claims
from collegium_gateway.errors import Failure

PATIENCE_SECONDS = 120
WAIT_SECONDS = 5
log = logging.getLogger(__name__)


class ArchiveAway(Failure):
    def __init__(self) -> None:
        super().__init__(
            503, "ArchiveUnreachable", "The archive does not answer, so no call can be paid for."
        )


@dataclass(frozen=True)
class Reservation:
    id: str
    output_tokens: int


class Ledger:
    def __init__(self, url: str, token: Callable[[], str]) -> None:
        self._url = f"{url.rstrip('/')}/api/v1/calls"
        self._token = token
        self._open: set[str] = set()

    async def try_to_reserve(self, call: Call, wait: float = 0) -> Reservation | None:
        """None if the call must still wait for others to settle."""
        key = uuid4().hex
        grant = json.loads(await self._send("PUT", f"/{key}?wait={wait}", call))
        if grant is None:
            return None
        self._open.add(key)
        return Reservation(key, Grant.model_validate(grant).output_tokens)

    async def reserve(self, call: Call) -> Reservation:
        while not (reservation := await self.try_to_reserve(call, WAIT_SECONDS)):
            pass
        return reservation

    async def models(self, claims: Claims) -> list[str]:
        """Those that a token may call."""
        query = urlencode({"campaign": claims.campaign} | ({"agent": claims.agent} if claims.agent else {}))
        return list(json.loads(await self._send("GET", f"/models?{query}")))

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
            timeout=timeout, connector=aiohttp.TCPConnector(limit=0), cookie_jar=aiohttp.DummyCookieJar()
        )

    async def _send(self, method: str, path: str, body: Model | None = None) -> bytes:
        """The first try is made without tenacity, which would add a tenth to the gateway's work."""
        with suppress(ArchiveAway):
            return await self._send_once(method, path, body)
        return await patiently(ArchiveAway, PATIENCE_SECONDS)(self._send_once)(method, path, body)

    async def _send_once(self, method: str, path: str, body: Model | None) -> bytes:
        # Half of a character, as at the end of a cut reply, must not keep a call from being settled.
        fields = body.model_dump(exclude_defaults=True) if body else None
        content = None if fields is None else json.dumps(fields, ensure_ascii=False).encode(errors="replace")
        headers = {"X-Collegium-Token": self._token(), "Content-Type": "application/json"}
        try:
            async with self._http.request(
                method, self._url + path, data=content, headers=headers
            ) as response:
                answer = await response.read()
        except (aiohttp.ClientError, TimeoutError):
            raise ArchiveAway from None
        if response.ok:
            return answer
        if response.status >= 500:
            raise ArchiveAway
        why = Reason.model_validate_json(answer)
        raise Failure(response.status, why.reason, why.message)

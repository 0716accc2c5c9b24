"""Wakes those who wait for a campaign to change, on every replica. None of it outlives the process."""

import asyncio
import time
from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar
from uuid import uuid4
from weakref import WeakValueDictionary

from collegium_archive.system.peers import RECONNECTED, Peers

T = TypeVar("T")
ANY = "*"


class Signals:
    def __init__(self, peers: Peers) -> None:
        self._peers = peers
        peers.on("changed", self._wake)
        peers.on(RECONNECTED, self._wake_all)
        self._events: WeakValueDictionary[str, asyncio.Event] = WeakValueDictionary()
        self._boot = uuid4().hex[:8]
        self._version = 0
        self._versions: OrderedDict[str, int] = OrderedDict()
        self._closed = False

    @property
    def cursor(self) -> str:
        return f"{self._boot}-{self._version}"

    def changed(self, uid: str) -> None:
        self._peers.tell("changed", uid, urgent=True)

    def _wake_all(self) -> None:
        """Anything may have changed, so no cursor holds."""
        self._boot = uuid4().hex[:8]
        for topic in list(self._events):
            self._set(topic)

    def _set(self, topic: str) -> None:
        if event := self._events.pop(topic, None):
            event.set()

    def _wake(self, uid: str) -> None:
        self._version += 1
        self._versions[uid] = self._version
        self._versions.move_to_end(uid)
        self._set(uid)
        self._set(ANY)

    def since(self, cursor: str | None) -> list[str] | None:
        """The campaigns that have changed. None for a cursor that another process gave out."""
        boot, _, version = (cursor or "").partition("-")
        if boot != self._boot or not version.isdecimal():
            return None
        uids = []
        for uid, changed in reversed(self._versions.items()):
            if changed <= int(version):
                break
            uids.append(uid)
        return uids

    async def wait(self, topic: str, seconds: float) -> bool:
        """Whether a change came in time."""
        if seconds <= 0 or self._closed:
            return False
        event = self._events.setdefault(topic, asyncio.Event())
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await event.wait()
        return event.is_set() and not self._closed

    async def until(self, topic: str, check: Callable[[], T | None], seconds: float) -> T | None:
        """The first answer of `check` that is not None, if one comes in time."""
        deadline = time.monotonic() + seconds
        answer = check()
        while answer is None and await self.wait(topic, deadline - time.monotonic()):
            answer = check()
        return answer

    def close(self) -> None:
        """Ends every long poll, so that the server can stop."""
        self._closed = True
        for event in list(self._events.values()):
            event.set()

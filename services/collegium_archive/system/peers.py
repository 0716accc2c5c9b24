"""What the replicas of one archive tell each other: changes, heartbeats and runs' output.

None of it is the truth, which is in the database. A message that is lost makes someone wait longer, until a
long poll ends or the next heartbeat comes.
"""

import asyncio
import json
import logging
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any
from uuid import uuid4

if TYPE_CHECKING:
    from psycopg import AsyncConnection

GATHER_SECONDS = 0.5
"""How long a message that is not urgent waits for others."""
MOST_BYTES = 7000
"""Of a message's words, as JSON. NOTIFY takes 8,000."""
RECONNECTED = "reconnected"
"""The topic that a replica hears when it may have missed messages."""
log = logging.getLogger(__name__)


class Peers:
    """For an archive that has one process, which needs to tell nobody."""

    def __init__(self) -> None:
        self._handlers: dict[str, Callable[..., None]] = {}

    def on(self, topic: str, handler: Callable[..., None]) -> None:
        self._handlers[topic] = handler

    def tell(self, topic: str, *words: str | int, urgent: bool = False) -> None:
        """Calls the topic's handler here, and on every other replica."""
        self._handlers[topic](*words)

    async def run(self) -> None:
        """Carries the messages."""


class PostgresPeers(Peers):
    """By LISTEN and NOTIFY. Inside commands' transactions, NOTIFY would make all their commits take turns."""

    def __init__(self, connection: dict[str, Any]) -> None:
        super().__init__()
        self._connection = connection
        self._name = uuid4().hex[:8]
        self._unsent: set[tuple[str | int, ...]] = set()
        self._is_urgent = asyncio.Event()

    def tell(self, topic: str, *words: str | int, urgent: bool = False) -> None:
        super().tell(topic, *words)
        self._unsent.add((self._name, topic, *words))
        if urgent:
            self._is_urgent.set()

    async def run(self) -> None:
        await asyncio.gather(self._keep(self._listen), self._keep(self._send))

    async def _keep(self, work: Callable[["AsyncConnection", str], Any]) -> None:
        import psycopg

        while True:
            try:
                connecting = psycopg.AsyncConnection.connect(autocommit=True, **self._connection)
                async with await connecting as connection:
                    # Two installations may have a schema each in one database.
                    named = await connection.execute("SELECT 'collegium_' || md5(current_schema())")
                    await work(connection, (await named.fetchall())[0][0])
            except psycopg.Error as error:
                log.warning("Waiting for the database, to reach the other replicas: %s", error)
            await asyncio.sleep(1)

    async def _listen(self, connection: "AsyncConnection", channel: str) -> None:
        await connection.execute(f"LISTEN {channel}")
        self._handlers[RECONNECTED]()
        async for message in connection.notifies():
            sender, topic, *words = json.loads(message.payload)
            if sender != self._name and topic in self._handlers:
                self._handlers[topic](*words)

    async def _send(self, connection: "AsyncConnection", channel: str) -> None:
        while True:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._is_urgent.wait(), GATHER_SECONDS)
            self._is_urgent.clear()
            messages, self._unsent = self._unsent, set()
            if messages:
                payloads = [json.dumps(message) for message in messages]
                await connection.execute("SELECT pg_notify(%s, unnest(%s::text[]))", [channel, payloads])

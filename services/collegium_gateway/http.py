"""HTTP connections for many calls at once."""

from collections.abc import Iterator
from contextlib import contextmanager

import httpx2


class Connections:
    """A client for each call in flight, so that no call searches or waits on a shared pool."""

    def __init__(self, timeout: httpx2.Timeout) -> None:
        self._timeout = timeout
        self._tls = httpx2.create_ssl_context()
        self._idle: list[httpx2.AsyncClient] = []

    @contextmanager
    def take(self) -> Iterator[httpx2.AsyncClient]:
        client = self._idle.pop() if self._idle else self._new()
        try:
            yield client
        finally:
            self._idle.append(client)

    def _new(self) -> httpx2.AsyncClient:
        return httpx2.AsyncClient(timeout=self._timeout, verify=self._tls)

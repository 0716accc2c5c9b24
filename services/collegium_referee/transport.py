"""HTTP to the archive and the gateway, with kept connections and bounded retries."""

from __future__ import annotations

import http.client
import json
import os
import queue
import time
from contextlib import suppress
from typing import Any, BinaryIO, NamedTuple
from urllib.parse import urlsplit

BAD_REQUEST = (400, 413, 422)
_IDLE_SECONDS = 2


class ServiceUnreachable(Exception):
    """There was no usable answer for as long as the caller would wait."""


class Answer(NamedTuple):
    status: int
    body: bytes

    def json(self) -> Any:
        return json.loads(self.body)

    def code(self) -> str:
        """The reason in an error of the gateway's."""
        with suppress(ValueError, LookupError, TypeError):
            return str(self.json()["error"]["code"])
        return ""

    def error_message(self) -> str:
        """The message of an error in the archive's form or in OpenAI's."""
        with suppress(ValueError, LookupError, TypeError, AttributeError):
            content = self.json()
            return str(content.get("error", content)["message"])
        return f"HTTP {self.status} {self.body[:500].decode(errors='replace')}"


class HttpClient:
    def __init__(self, name: str, url: str, token: str, retry_server_errors: bool) -> None:
        self._name = name
        self._url = urlsplit(url.rstrip("/"))
        self._token = token
        self._retry_server_errors = retry_server_errors
        self._idle: queue.LifoQueue[tuple[http.client.HTTPConnection, float]] = queue.LifoQueue()

    def request(
        self,
        method: str,
        path: str,
        content: Any = None,
        *,
        file: BinaryIO | None = None,
        headers: dict[str, str] | None = None,
        timeout: float = 60,
        patience: float = 300,
    ) -> Answer:
        """It repeats the request by a loop of its own, since a referee can import no library."""
        headers = {"Authorization": f"Bearer {self._token}", **(headers or {})}
        body = None if content is None else json.dumps(content, allow_nan=False).encode()
        headers["Content-Type"] = "application/octet-stream" if file else "application/json"
        deadline, pause = None, 0.05
        while True:
            if file:
                headers["Content-Length"] = str(os.fstat(file.fileno()).st_size)
                file.seek(0)
            try:
                answer = self._once(method, self._url.path + path, file or body, headers, timeout)
                if answer.status < 500 or not self._retry_server_errors:
                    return answer
                cause = answer.error_message()
            except (OSError, http.client.HTTPException) as error:
                cause = str(error) or type(error).__name__
            # From the first failure, since a model's call may have been open for long before it.
            deadline = deadline or time.monotonic() + patience
            if time.monotonic() + pause > deadline:
                raise ServiceUnreachable(f"the {self._name} at {self._url.geturl()} does not answer: {cause}")
            time.sleep(pause)
            pause = min(pause * 2, 2)

    def _once(self, method: str, path: str, body: Any, headers: dict[str, str], timeout: float) -> Answer:
        connection = self._connection()
        connection.timeout = timeout
        if connection.sock:
            connection.sock.settimeout(timeout)
        try:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            answer = Answer(response.status, response.read())
        except BaseException:
            connection.close()
            raise
        self._idle.put((connection, time.monotonic()))
        return answer

    def _connection(self) -> http.client.HTTPConnection:
        with suppress(queue.Empty):
            connection, used = self._idle.get_nowait()
            # The server closes an idle connection, and would do so just as it was used again.
            if time.monotonic() - used > _IDLE_SECONDS:
                connection.close()
            return connection
        kind = http.client.HTTPSConnection if self._url.scheme == "https" else http.client.HTTPConnection
        return kind(self._url.netloc, blocksize=2**18)

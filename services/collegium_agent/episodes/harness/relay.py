"""The web server that a harness talks to. It adds the agent's token, so the harness never holds one."""

import json
import secrets
import socket
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from functools import partial
from typing import Any

import httpx2
import uvicorn
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from collegium.tools.base import ToolResult
from collegium.tools.mcp_server import mcp_server
from collegium_agent.episodes.episode import Episode
from collegium_agent.episodes.pacing import Pacing
from collegium_agent.gateway import Rejected, accounted_to
from collegium_model_apis import APIS
from collegium_model_apis.api import MALFORMED, Api, Json
from collegium_model_apis.reading import read

MAX_BYTES = 4 * 2**20
_CLOSING_SECONDS = 5
_PASSED_HEADERS = ("anthropic-version", "anthropic-beta")


class HarnessRelay:
    def __init__(self, episode: Episode) -> None:
        self.listener = socket.create_server(("127.0.0.1", 0))
        # Other users of this machine can reach the port, and do not know the path.
        self._path = f"/{secrets.token_hex(16)}"
        self.url = f"http://127.0.0.1:{self.listener.getsockname()[1]}{self._path}"
        self.failure: Exception | None = None
        """What the agent must raise, such as the end of the budget."""
        self.rejection = ""
        self.replies = 0
        self.is_spent = False
        """The harness has asked for a step after its last."""
        self._episode = episode
        self._pacing = Pacing(episode)
        self._told: list[tuple[int, str]] = []
        """What the model has been told, each with its place in the conversation."""
        self._lock = threading.Lock()
        self._using_tool = threading.Lock()
        self._counting = threading.Lock()
        self._open = 0
        self._active_at = time.monotonic()

    @property
    def silent_seconds(self) -> float:
        return 0 if self._open else time.monotonic() - self._active_at

    @contextmanager
    def serving(self) -> Iterator[None]:
        """At its end it waits for a tool that is at work, so that the episode has all its results."""
        routes = [
            Route(f"{self._path}/v1{api.path}", partial(self._call_model, api), methods=["POST"])
            for api in APIS.values()
        ]
        app = mcp_server(self._episode.offered, self._call_tool).streamable_http_app(
            streamable_http_path=f"{self._path}/mcp", stateless_http=True, custom_starlette_routes=routes
        )
        config = uvicorn.Config(app, log_config=None, log_level="error", timeout_graceful_shutdown=1)
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([self.listener.dup()],), daemon=True)
        thread.start()
        with self.listener:
            try:
                yield
            finally:
                self.is_spent = True
                with self._using_tool:
                    server.should_exit = True
                # A model call that nobody waits for may keep the server's thread for minutes.
                thread.join(_CLOSING_SECONDS)

    @contextmanager
    def _working(self) -> Iterator[None]:
        """An exception is kept for the agent's own thread, which then stops the harness."""
        with self._counting:
            self._open += 1
        try:
            yield
        except Exception as error:
            self.failure = self.failure or error
        finally:
            with self._counting:
                self._open -= 1
                self._active_at = time.monotonic()

    def _call_tool(self, name: str, arguments: Mapping[str, Any]) -> ToolResult:
        with self._using_tool, self._working():
            if not self.is_spent:
                return self._episode.call(name, arguments)
        return ToolResult("The episode has ended.", is_error=True)

    async def _call_model(self, api: Api, http: Request) -> Response:
        content = bytearray()
        async for part in http.stream():
            content += part
            if len(content) > MAX_BYTES:
                return _refusal(f"A request may be {MAX_BYTES // 2**20} MiB at the most.")
        try:
            # Whichever model the harness has in mind for a small job, the lab has only its own.
            body = json.loads(content) | {"model": self._episode.conversation.model}
        except MALFORMED:
            return _refusal("The request is not a JSON object.")
        path = f"/v1{api.path}" + "?beta=true" * (http.query_params.get("beta") == "true")
        headers = {
            name: ",".join(http.headers.getlist(name)) for name in _PASSED_HEADERS if name in http.headers
        }
        return await run_in_threadpool(self._forward, api, path, body, headers)

    def _forward(self, api: Api, path: str, body: Json, headers: dict[str, str]) -> Response:
        conversation = self._episode.conversation
        with self._working():
            if self._take_step(api, body):
                headers |= accounted_to(conversation.stage, self._episode.id)
                try:
                    answer = conversation.gateway.post(path, body, headers, stream=True)
                except Rejected as rejection:
                    # The harness may mend it, as by shortening its conversation.
                    self.rejection = str(rejection)
                    return _refusal(self.rejection)
                if self.is_spent:
                    # Nobody waits for it now. If it were left unread, it would be charged at an estimate.
                    answer.read()
                return StreamingResponse(
                    self._relayed(api, answer), media_type=answer.headers["content-type"]
                )
        return _refusal("The episode has ended.")

    def _take_step(self, api: Api, body: Json) -> bool:
        """Whether the call may be made. It puts what the model must be told into `body`.

        The harness does not know of those words, so each later call gets them again, in the same place.
        """
        with self._lock:
            self.is_spent = self.is_spent or self._episode.ending is not None
            if self.is_spent:
                return False
            turns, said = body.get(api.prompt_field), self._pacing.before_step()
            if isinstance(turns, list):
                if said:
                    self._told.append((len(turns), said))
                for place, text in reversed(self._told):
                    place = _after_results(api, turns, place)
                    turns[place:place] = api.told(text)
            return True

    def _relayed(self, api: Api, answer: httpx2.Response) -> Iterator[str]:
        """Passes an answer on, and keeps its words in case they are the last."""
        stream, parts = api.stream(), []
        is_streamed = "event-stream" in answer.headers["content-type"]
        with closing(answer), suppress(httpx2.TransportError):
            for text in answer.iter_text():
                parts.append(text)
                self._active_at = time.monotonic()
                yield text
        whole = "".join(parts)
        with suppress(*MALFORMED):
            for line in whole.split("\n") if is_streamed else ():
                if line.startswith("data: {"):
                    stream.add(json.loads(line.removeprefix("data: ")))
            reply = read(api, stream.answer() if is_streamed else json.loads(whole))
            self.replies += 1
            self._episode.has_used_tools |= bool(reply.tool_calls)
            self._episode.lesson = "" if reply.tool_calls else reply.text


def _after_results(api: Api, turns: list[Any], place: int) -> int:
    """Turns move when a harness shortens its conversation, and no words may part a call from its result."""
    with suppress(*MALFORMED):
        if api.turns({api.prompt_field: turns[place - 1 : place]})[-1].role != "assistant":
            following = api.turns({api.prompt_field: turns[place : place + 1]})
            if not following or following[0].role != "tool":
                return place
    return len(turns)


def _refusal(message: str) -> Response:
    error = {"type": "error", "error": {"type": "invalid_request_error", "message": message}}
    return JSONResponse(error, 400, {"x-should-retry": "false"})

"""A model provider whose replies a test writes, and which keeps its own count of what it served."""

import json
import socket
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit
from weakref import WeakSet

from tests.support.dialects import DIALECTS, Chat, Messages, Served, words

CHARACTERS_A_TOKEN = 4
APIS = ("chat", "responses", "messages")
THOUGHT = "Let me think that through."
CACHE_PRICES = {"cacheRead": "0.1", "cacheWrite": "1.25"}


@dataclass
class Error:
    """An HTTP error. It is not charged."""

    status: int
    message: str = "Something went wrong."
    code: str | None = None
    param: str | None = None
    headers: dict = field(default_factory=dict)


@dataclass
class Malformed:
    """A 200 with this body. Its prompt is charged."""

    body: bytes = b'{"choices": null, "usage": null}'


@dataclass
class Cut:
    """Half of an answer, and then a closed connection. It is charged in full."""

    text: str = "An answer that nobody will hear the end of."


@dataclass
class Stall:
    """Another reply, after a wait. With `until`, an event, the wait ends as soon as that is set."""

    seconds: float
    then: object = "Late."
    until: threading.Event = field(default_factory=threading.Event)


@dataclass
class HangUp:
    """A closed connection, with no answer. It is not charged."""


@dataclass
class Raw:
    """Exactly this JSON. It is not charged."""

    body: object
    status: int = 200


@dataclass
class Says:
    """A reply with more to it than a text."""

    text: str = ""
    thinks: int | None = None
    """Tokens of thought, in place of the provider's usual number. They count against the cap."""
    tool: tuple | None = None
    """A name and its arguments."""
    refuses: bool = False
    hides_thinking: bool = False
    """As some chat servers do: it is neither shown, nor counted anywhere but in the total."""
    ignores_cap: bool = False


def prompt_of(request):
    prompt = request.get("messages") or request["input"]
    said = (
        [prompt]
        if isinstance(prompt, str)
        else [words(one.get("content") or one.get("output")) for one in prompt]
    )
    system = words(request.get("system") or request.get("instructions"))
    return "\n".join([system, *said] if system else said)


class ScriptedProvider:
    """`script` takes a request's JSON, and gives a text or one of the replies above. One runs at a time.

    With `thinks` tokens of thought before each reply it is a reasoning model, which caches system prompts
    and refuses what such models do. Without, its chat completions take anything, as a local server's do.
    """

    def __init__(self, script, host="127.0.0.1", port=0, key=None, thinks=0, apis=None):
        self.script = script
        self.key = key
        self.thinks = thinks
        self.apis = apis
        self.models = ["small", "large"]
        self.requests = []
        self.paths = []
        self.headers = []
        self.keys = set()
        self.served = []
        self.lock = threading.Lock()
        self._cache = set()
        self._server = _Server((host, port), _Handler)
        self._server.provider = self
        self.url = f"http://{host}:{self._server.server_address[1]}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
        # Connections that are kept alive end with it, as a real server's do.
        for connection in list(self._server.connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    @property
    def prompts(self):
        return [prompt_of(request) for request in self.requests]

    @property
    def input_tokens(self):
        return sum(served.input for served in self.served)

    @property
    def output_tokens(self):
        return sum(served.output for served in self.served)

    def usd(self, input=1, output=2):
        """Its own bill, at these prices for a million tokens and at CACHE_PRICES."""
        read, write = map(Decimal, CACHE_PRICES.values())
        costs = (s.plain * input + s.read * read + s.written * write + s.output * output for s in self.served)
        return Decimal(sum(costs)) / 10**6

    def settings(self, input=1, output=2, **model):
        """An entry for a providers file, with the model `small`."""
        prices = {"input": input, "output": output} | (CACHE_PRICES if self.thinks else {})
        small = {"prices": prices, "contextWindow": 200_000 if self.thinks else 32768} | model
        optional = {"keyEnv": self.key and "SCRIPTED_KEY", "apis": self.apis}
        return {"url": self.url, "models": {"small": small}} | {n: v for n, v in optional.items() if v}

    def serve(self, dialect, request, says):
        """Writes as much of the reply as the cap allows, and charges for it."""
        cap = 10**9 if says.ignores_cap else dialect.cap(request)
        thinks = self.thinks if says.thinks is None else says.thinks
        text = says.text[: max(0, cap - thinks) * CHARACTERS_A_TOKEN]
        ending = "refused" if says.refuses else "whole" if text == says.text and thinks <= cap else "cut"
        prefix = dialect.cacheable(request) if self.thinks else ""
        cached = len(prefix) // CHARACTERS_A_TOKEN
        with self.lock:
            is_read = prefix in self._cache
            self._cache.add(prefix)
            served = Served(
                text=text,
                thinking=THOUGHT if thinks and not says.hides_thinking else "",
                tool=says.tool,
                ending=ending,
                plain=len(prompt_of(request)) // CHARACTERS_A_TOKEN + 1 - cached,
                read=cached if is_read else 0,
                written=0 if is_read else cached,
                answer_tokens=-(-len(text) // CHARACTERS_A_TOKEN),
                thinking_tokens=min(thinks, cap),
            )
            self.served.append(served)
        return served


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.connections = WeakSet()

    def process_request(self, request, address):
        self.connections.add(request)
        super().process_request(request, address)

    def handle_error(self, request, address):
        with suppress(ConnectionError):
            raise


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_GET(self):
        provider, name = self.server.provider, self.path.removeprefix("/v1/models").lstrip("/")
        if provider.key not in (None, self._key()):
            self._refuse(Chat(), Error(401, f"Incorrect API key provided: {self._key()}"))
        elif name:
            self._refuse(Chat(), Error(404, f"The model '{name}' does not exist", "model_not_found"))
        else:
            self._send(json.dumps({"data": [{"id": model} for model in provider.models]}).encode())

    def do_POST(self):
        provider, path = self.server.provider, urlsplit(self.path).path
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if path == "/v1/messages/count_tokens":
            self._send(
                json.dumps({"input_tokens": len(prompt_of(request)) // CHARACTERS_A_TOKEN + 1}).encode()
            )
            return
        dialect = DIALECTS[path]
        with provider.lock:
            provider.requests.append(request)
            provider.paths.append(self.path)
            provider.headers.append(self.headers)
            provider.keys.add(self._key())
            reply = self._objection(dialect, request) or provider.script(request)
        if isinstance(reply, Stall):
            reply.until.wait(reply.seconds)
            reply = reply.then
        if isinstance(reply, Error):
            self._refuse(dialect, reply)
        elif isinstance(reply, HangUp):
            self.close_connection = True
        elif isinstance(reply, Raw):
            self._send(json.dumps(reply.body).encode(), reply.status)
        elif isinstance(reply, Malformed):
            provider.serve(dialect, request, Says())
            self._send(reply.body)
        else:
            says = reply if isinstance(reply, Says) else Says(reply.text if isinstance(reply, Cut) else reply)
            self._complete(dialect, request, says, isinstance(reply, Cut))

    def _key(self):
        if self.path.startswith("/v1/messages"):
            return self.headers.get("x-api-key", "")
        return self.headers.get("Authorization", "").removeprefix("Bearer ")

    def _is_strict(self, dialect):
        return self.server.provider.thinks or not isinstance(dialect, Chat)

    def _objection(self, dialect, request):
        if self.server.provider.key not in (None, self._key()):
            return Error(401, f"Incorrect API key provided: {self._key()}")
        if isinstance(dialect, Messages) and "anthropic-version" not in self.headers:
            return Error(400, "anthropic-version: header is required")
        fault = dialect.fault(request) if self._is_strict(dialect) else None
        return fault and Error(400, fault[0], param=fault[1])

    def _refuse(self, dialect, error):
        self._send(json.dumps(dialect.error(error)).encode(), error.status, headers=error.headers)

    def _complete(self, dialect, request, says, cut):
        served = self.server.provider.serve(dialect, request, says)
        answer = dialect.answer(request, served)
        if self._is_strict(dialect):
            dialect.checked(answer)
        if says.hides_thinking:
            answer["usage"] |= {"completion_tokens": served.answer_tokens, "completion_tokens_details": None}
        if request.get("stream"):
            self._send(dialect.stream(request, answer).encode(), kind="text/event-stream", cut=cut)
        else:
            self._send(json.dumps(answer).encode(), cut=cut)

    def _send(self, body, status=200, kind="application/json", headers=(), cut=False):
        self.send_response(status)
        for name, value in {"Content-Type": kind, "Content-Length": len(body), **dict(headers)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if cut else body)
        if cut and kind == "text/event-stream":
            # So that the first half has been passed on before the connection breaks.
            time.sleep(1)
        self.close_connection = cut

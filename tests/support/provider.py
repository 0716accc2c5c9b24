"""A model provider whose replies a test writes, and which keeps its own count of what it served."""

import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

CHARACTERS_A_TOKEN = 4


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
    """Another reply, after a wait."""

    seconds: float
    then: object = "Late."


def prompt_of(request):
    return "\n".join(message["content"] for message in request["messages"])


class ScriptedProvider:
    """`script` takes a request's JSON, and gives a text or one of the faults above. One runs at a time."""

    def __init__(self, script, host="127.0.0.1", port=0, key=None):
        self.script = script
        self.key = key
        self.requests = []
        self.keys = set()
        self.input_tokens = self.output_tokens = 0
        self.lock = threading.Lock()
        self._server = _Server((host, port), _Handler)
        self._server.provider = self
        self.url = f"http://{host}:{self._server.server_address[1]}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
        self._server.closed = True

    @property
    def prompts(self):
        return [prompt_of(request) for request in self.requests]

    def usd(self, input=1, output=2):
        """What it served, at these prices for a million tokens."""
        return Decimal(self.input_tokens * input + self.output_tokens * output) / 10**6

    def settings(self, input=1, output=2, **model):
        """An entry for a providers file, with the model `small`."""
        small = {"prices": {"input": input, "output": output}, "contextWindow": 32768} | model
        return {"url": self.url, "models": {"small": small}} | (
            {"keyEnv": "SCRIPTED_KEY"} if self.key else {}
        )

    def charge(self, request, text):
        usage = {
            "prompt_tokens": len(prompt_of(request)) // CHARACTERS_A_TOKEN + 1,
            "completion_tokens": -(-len(text) // CHARACTERS_A_TOKEN),
        }
        with self.lock:
            self.input_tokens += usage["prompt_tokens"]
            self.output_tokens += usage["completion_tokens"]
        return usage


class _Server(ThreadingHTTPServer):
    request_queue_size = 256
    closed = False

    def handle_error(self, request, address):
        with suppress(ConnectionError):
            raise


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def parse_request(self):
        # A connection that was kept alive must not reach a provider that has been closed.
        self.close_connection = self.server.closed
        return not self.server.closed and super().parse_request()

    def do_POST(self):
        provider = self.server.provider
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        key = self.headers.get("Authorization", "").removeprefix("Bearer ")
        with provider.lock:
            provider.requests.append(request)
            provider.keys.add(key)
            refused = provider.key not in (None, key)
            reply = Error(401, f"Incorrect API key provided: {key}") if refused else provider.script(request)
        if isinstance(reply, Stall):
            time.sleep(reply.seconds)
            reply = reply.then
        if isinstance(reply, Error):
            error = {"message": reply.message, "code": reply.code, "param": reply.param}
            self._send(json.dumps({"error": error}).encode(), reply.status, headers=reply.headers)
        elif isinstance(reply, Malformed):
            provider.charge(request, "")
            self._send(reply.body)
        else:
            self._complete(request, reply.text if isinstance(reply, Cut) else reply, isinstance(reply, Cut))

    def _complete(self, request, whole, cut):
        text = whole[: (request.get("max_tokens") or request["max_completion_tokens"]) * CHARACTERS_A_TOKEN]
        usage = self.server.provider.charge(request, text)
        choice = {"index": 0, "finish_reason": "stop" if text == whole else "length"}
        answer = {"id": "scripted", "created": 0, "model": request["model"]}
        if not request.get("stream"):
            choices = [choice | {"message": {"role": "assistant", "content": text}}]
            self._send(json.dumps(answer | {"choices": choices, "usage": usage}).encode(), cut=cut)
            return
        parts = [{"index": 0, "delta": {"content": text[at : at + 8]}} for at in range(0, len(text), 8)]
        chunks = [answer | {"choices": [part]} for part in [*parts, choice | {"delta": {}}]]
        if request.get("stream_options", {}).get("include_usage"):
            chunks.append(answer | {"choices": [], "usage": usage})
        events = "".join(f"data: {data}\n\n" for data in [*map(json.dumps, chunks), "[DONE]"])
        self._send(events.encode(), kind="text/event-stream", cut=cut)

    def _send(self, body, status=200, kind="application/json", headers=(), cut=False):
        self.send_response(status)
        for name, value in {"Content-Type": kind, "Content-Length": len(body), **dict(headers)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if cut else body)
        self.close_connection = cut

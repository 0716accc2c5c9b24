"""The archive's side of the referee routes, small enough that a test decides every answer."""

import json
import queue
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

from collegium.api.runs import Bundle, Heartbeat, Lease, Report, Texts

TOKEN = "canary-referee-token"


class RunQueue:
    """`complete(request, headers)` plays the gateway, and returns a status and a body."""

    def __init__(self, bundle: Bundle, complete=None):
        self.bundle = bundle
        self.complete = complete
        self.leases: queue.Queue[Lease | None] = queue.Queue()
        self.reports: queue.Queue[tuple[int, Report]] = queue.Queue()
        self.heartbeats: queue.Queue[int] = queue.Queue()
        self.outputs: dict[str, bytes] = {}
        self.stale: set[int] = set()
        self.outages = 0
        """How many of the next requests get a 503."""
        self.keys: list[str] = []
        self.leases_with_reports = False
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.socket.listen(128)
        self._server.answer = self._answer
        self._server.handle_error = lambda *_: None
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def _answer(self, url, headers, body):
        path = url.path.removeprefix("/api/v1")
        if headers["Authorization"] != f"Bearer {TOKEN}":
            return 401, {"reason": "Unauthorized", "message": "the token is not valid"}
        if path.endswith("/leases"):
            self.keys.append(headers["Idempotency-Key"])
        if self.outages:
            self.outages -= 1
            return 503, {"reason": "Restarting", "message": "the archive is restarting"}
        if path == "/v1/chat/completions":
            return self.complete(json.loads(body), headers)
        if path == "/embeddings":
            return 200, {"vectors": [[len(text), 1.0] for text in Texts.model_validate_json(body).texts]}
        if path.endswith("/compiled"):
            return 204, None
        if path.endswith("/task"):
            return 200, self.bundle.to_json()
        if path.endswith("/leases"):
            return self._lease(min(float(parse_qs(url.query)["wait"][0]), 1))
        run, action, name = re.fullmatch(r"/runs/(\d+)/(\w+)/?(.*)", path).groups()
        if action == "heartbeat":
            self.heartbeats.put(Heartbeat.model_validate_json(body).epoch)
        if int(run) in self.stale:
            return 409, {"reason": "StaleLease", "message": "the lease has ended"}
        if action == "report":
            report = Report.model_validate_json(body)
            answer = self._lease(0) if self.leases_with_reports and "lease=" in url.query else (204, None)
            self.reports.put((int(run), report))
            return answer
        if action == "outputs":
            self.outputs[unquote(name)] = body
        return 204, None

    def _lease(self, wait):
        try:
            lease = self.leases.get(timeout=wait)
        except queue.Empty:
            return 204, None
        return (200, lease.to_json()) if lease else (410, None)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        try:
            status, content = self.server.answer(urlsplit(self.path), self.headers, body)
        except ValueError as error:
            status, content = 422, {"reason": "Invalid", "message": str(error)}
        data = b"" if content is None else json.dumps(content).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_PUT = do_POST

    def log_message(self, *_):
        pass

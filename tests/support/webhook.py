"""A server that keeps the JSON which is posted to it."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def webhook(host="127.0.0.1", port=0):
    """It has `messages`, an Apprise `url`, and the `status` with which it answers."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            message = json.loads(self.rfile.read(int(self.headers["content-length"])))
            if server.status == 200:
                server.messages.append(message)
            self.send_response_only(server.status)
            self.end_headers()

    with ThreadingHTTPServer((host, port), Handler) as server:
        server.messages, server.status, server.url = [], 200, f"json://{host}:{server.server_port}/hook"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()

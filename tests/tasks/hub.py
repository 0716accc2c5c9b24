"""The two routes of the Hugging Face Hub that reading a data set uses, on loopback."""

import json
import re
from dataclasses import dataclass, field
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

COMMIT = "c" * 40


@dataclass
class Dataset:
    files: dict[str, bytes]
    configs: list[dict] | None = None
    gated: bool = False
    claimed_sizes: dict[str, int] = field(default_factory=dict)


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.datasets: dict[str, Dataset] = {}
        self.downloads: list[str] = []


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path = unquote(urlsplit(self.path).path)
        match = re.fullmatch(r"(/api)?/datasets/([^/]+/[^/]+)(?:/(?:revision|resolve)/([^/]+))?/?(.*)", path)
        dataset = self.server.datasets.get(match[2]) if match else None
        if dataset is None:
            return self._send(401, b"", {"X-Error-Code": "RepoNotFound"})
        if match[3] not in (None, "main", COMMIT):
            return self._send(404, b"", {"X-Error-Code": "RevisionNotFound"})
        if match[1]:
            sizes = {name: len(content) for name, content in dataset.files.items()} | dataset.claimed_sizes
            info = {"id": match[2], "sha": COMMIT, "cardData": {"configs": dataset.configs}}
            info["siblings"] = [{"rfilename": name, "size": size} for name, size in sizes.items()]
            return self._send(200, json.dumps(info).encode(), {})
        if dataset.gated and self.headers["Authorization"] != "Bearer hf_accepted":
            return self._send(401, b"", {"X-Error-Code": "GatedRepo"})
        self.server.downloads.append(match[4])
        content = dataset.files[match[4]]
        return self._send(200, content, {"X-Repo-Commit": COMMIT, "ETag": sha256(content).hexdigest()})

    do_HEAD = do_GET

    def _send(self, status, body, headers):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": str(len(body))}).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *_):
        pass

"""Stand-ins for the two ways into a cluster's archive. Each is an HTTPS server on loopback."""

import json
import re
import ssl
import subprocess
import threading
from base64 import b64encode
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx2

from tests.support.pages import TOKEN

INGRESS = Path(__file__).parents[2] / "charts/collegium/templates/ingress.yaml"
USERS_TOKEN = "what-the-kubeconfig-holds"
SERVICE = "/api/v1/namespaces/collegium-system/services/collegium-archive:8080/proxy"


def ingress(archive_url, folder):
    """It ends TLS, keeps the Host, and passes only the paths that the chart's Ingress lists."""
    paths = re.findall(r'"(/\w*)"', re.search(r"range list (.*) }}", INGRESS.read_text())[1])

    def answer(method, target, headers, body):
        if "/" + target.partition("?")[0].split("/")[1] not in paths:
            return httpx2.Response(404, text="default backend")
        return _forward(method, archive_url + target, headers | {"x-forwarded-proto": "https"}, body)

    return _https(answer, folder)


def api_server(archive_url, folder):
    """It holds the Secret of the namespace `team`. Like the real one's, its proxy rewrites a page's links."""
    access = {"token": TOKEN, "namespace": "collegium-system", "service": "collegium-archive", "port": "8080"}
    secret = {"data": {name: b64encode(value.encode()).decode() for name, value in access.items()}}

    def answer(method, target, headers, body):
        if headers.pop("authorization", None) != f"Bearer {USERS_TOKEN}":
            return httpx2.Response(401, json={"kind": "Status", "message": "Unauthorized"})
        if target.partition("?")[0] == "/api/v1/namespaces/team/secrets/collegium-access":
            return httpx2.Response(200, json=secret)
        if not target.startswith(f"{SERVICE}/"):
            return httpx2.Response(404, json={"kind": "Status", "message": "Not found"})
        given = _forward(method, archive_url + target.removeprefix(SERVICE), headers, body)
        prefix, content = f"https://{headers['host']}{SERVICE}", given.content
        if "location" in given.headers:
            given.headers["location"] = prefix + given.headers["location"]
        if given.headers.get("content-type", "").startswith("text/html"):
            content = re.sub(r'\b(href|src|action)="/', rf'\1="{SERVICE}/', given.text).encode()
        return httpx2.Response(given.status_code, headers=given.headers, content=content)

    return _https(answer, folder)


def kubeconfig(url, folder):
    cluster = {"server": url, "certificate-authority": str(folder / "certificate.pem")}
    context = {"cluster": "stand-in", "user": "person", "namespace": "team"}
    config = {
        "clusters": [{"name": "stand-in", "cluster": cluster}],
        "users": [{"name": "person", "user": {"token": USERS_TOKEN}}],
        "contexts": [{"name": "here", "context": context}],
        "current-context": "here",
    }
    path = folder / "kubeconfig"
    path.write_text(json.dumps(config))
    return str(path)


def _forward(method, url, headers, body):
    return httpx2.request(method, url, headers=headers, content=body, timeout=120, trust_env=False)


def _tls(folder):
    certificate, key = folder / "certificate.pem", folder / "key.pem"
    command = (
        "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=stand-in -addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run([*command.split(), "-out", certificate, "-keyout", key], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    return context


@contextmanager
def _https(answer, folder):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            headers = {name.lower(): value for name, value in self.headers.items()}
            response = answer(self.command, self.path, headers, body)
            response.headers["content-length"] = str(len(response.content))
            self.send_response_only(response.status_code)
            for name, value in response.headers.multi_items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(response.content)

        do_POST = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = _tls(folder).wrap_socket(
            server.socket, server_side=True, do_handshake_on_connect=False
        )
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"https://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()

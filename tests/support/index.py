"""A package index with a few tiny packages."""

import io
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def wheel(name, version, code, needs=()):
    about = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
    files = {
        f"{name}.py": code,
        f"{name}-{version}.dist-info/METADATA": about + "".join(f"Requires-Dist: {one}\n" for one in needs),
        f"{name}-{version}.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    record = f"{name}-{version}.dist-info/RECORD"
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for path, text in (files | {record: "".join(f"{path},,\n" for path in (*files, record))}).items():
            archive.writestr(path, text)
    return {f"{name}-{version}-py3-none-any.whl": packed.getvalue()}


def source(name, version):
    """A package with no wheel, whose own build backend gives one."""
    ((file, content),) = wheel(name, version, "BUILT = True\n").items()
    backend = (
        "def build_wheel(folder, *_, **__):\n"
        f"    open(folder + '/{file}', 'wb').write({content!r})\n    return '{file}'\n"
    )
    settings = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for path, text in {"backend.py": backend, "pyproject.toml": settings}.items():
            member = tarfile.TarInfo(f"{name}-{version}/{path}")
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    return {f"{name}-{version}.tar.gz": packed.getvalue()}


class PackageIndex(ThreadingHTTPServer):
    """`dials` needs `gears`, and NumPy, which it does not have and every sandbox does."""

    def __init__(self, host="127.0.0.1", port=0):
        super().__init__((host, port), _Handler)
        self.files = {
            **wheel("dials", "1.0", "from gears import STEP\n", ["gears", "numpy"]),
            **wheel("gears", "2.0", "STEP = 1\n"),
            **source("unbuilt", "1.0"),
        }
        self.requests = []
        self.url = f"http://{host}:{self.server_port}/simple"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        name, files = self.path.strip("/").rpartition("/")[2], self.server.files
        links = "".join(f'<a href="/{file}">{file}</a>' for file in files if file.startswith(f"{name}-"))
        content = files.get(name) or links.encode()
        self.send_response(200 if content else 404)
        self.send_header("Content-Type", "text/html")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(content)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass

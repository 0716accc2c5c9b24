"""Several archive processes on one database and bucket, behind a stand-in for a Kubernetes Service."""

import asyncio
import json
import os
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager, suppress
from itertools import count

import httpx2

from collegium.client import Archive
from collegium.tokens import KEY_VARIABLE, Claims, sign
from tests.support.postgres import as_written
from tests.support.stage import KEY, SCRIPTED
from tests.support.workspace import eventually, free_port


class Replicas:
    """It has enough of a `Stage` for a `Trial` to run on it."""

    def __init__(self, folder, database_url, blobs_url, environment, providers):
        self.folder = folder
        self.ports, self.processes = [], []
        self.environment = os.environ | environment | {KEY_VARIABLE: KEY}
        self.environment |= {"COLLEGIUM_DATABASE": as_written(database_url), "COLLEGIUM_BLOBS": blobs_url}
        self._cleanup, self._turns, self._clients = ExitStack(), count(), {}
        (folder / "providers.json").write_text(json.dumps({"providers": providers}))
        self.url = self._cleanup.enter_context(self._balancing())
        self.operator = self.client(role="operator")

    def add(self, replicas):
        """They start at once, as a Deployment's pods do."""
        for number in range(len(self.ports), len(self.ports) + replicas):
            port, process = self.start("collegium_archive", f"--state={self.folder / f'replica-{number}'}")
            self.ports.append(port)
            self.processes.append(process)
        for port in self.ports[-replicas:]:
            self.wait_for(port)

    def start(self, module, *flags):
        port = free_port()
        command = [
            sys.executable,
            "-m",
            module,
            f"--port={port}",
            f"--providers={self.folder}/providers.json",
        ]
        log = self._cleanup.enter_context((self.folder / f"{port}.log").open("w"))
        environment = self.environment | {"COLLEGIUM_ARCHIVE_URL": self.url}
        process = self._cleanup.enter_context(
            subprocess.Popen([*command, *flags], env=environment, stderr=log)
        )
        self._cleanup.callback(process.kill)
        return port, process

    def wait_for(self, port):
        eventually(lambda: self.get(port, "/healthz"))

    def get(self, port, path):
        with suppress(httpx2.TransportError):
            return httpx2.get(f"http://127.0.0.1:{port}{path}", trust_env=False)
        return None

    def leaders(self):
        scrapes = [self.get(port, "/metrics") for port in self.ports]
        return [n for n, scrape in enumerate(scrapes) if scrape and "backup_age_seconds" in scrape.text]

    def client(self, replica=None, **claims):
        url = self.url if replica is None else f"http://127.0.0.1:{self.ports[replica]}"
        token = sign(Claims(**claims), KEY)
        if (url, token) not in self._clients:
            self._clients[url, token] = Archive(url, token, patience=60)
        return self._clients[url, token]

    def close(self):
        for client in self._clients.values():
            client.close()
        self._cleanup.close()

    @contextmanager
    def _balancing(self):
        listener, loop = socket.create_server(("127.0.0.1", 0)), asyncio.new_event_loop()
        server = loop.run_until_complete(asyncio.start_server(self._pass_on, sock=listener))
        threading.Thread(target=loop.run_forever, daemon=True).start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        loop.call_soon_threadsafe(server.close)

    async def _pass_on(self, reader, writer):
        """Each connection goes to the next replica. A dead one refuses it, as a dead pod does."""
        try:
            port = self.ports[next(self._turns) % len(self.ports)]
            their_reader, their_writer = await asyncio.open_connection("127.0.0.1", port)
        except OSError:
            writer.close()
        else:
            await asyncio.gather(_copy(reader, their_writer), _copy(their_reader, writer))


async def _copy(reader, writer):
    with suppress(OSError):
        while part := await reader.read(2**16):
            writer.write(part)
            await writer.drain()
    writer.close()


@contextmanager
def replicas(number, folder, database_url, minio, providers=None):
    running = Replicas(
        folder, database_url, minio.empty_bucket(), minio.environment, providers or {"scripted": SCRIPTED}
    )
    try:
        running.add(number)
        yield running
    finally:
        running.close()

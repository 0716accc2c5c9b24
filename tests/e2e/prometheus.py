"""A real Prometheus on this machine, which scrapes the installation through `kubectl port-forward`."""

import json
import socket
import subprocess
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx2

from tests.e2e.commands import eventually
from tests.e2e.installation import RELEASE, Installation

PARTS = ("archive", "gateway", "operator")


@contextmanager
def prometheus(installation: Installation, folder: Path) -> Iterator[Callable[[str], list[dict]]]:
    """Gives a function that answers a query with its series."""
    with ExitStack() as cleanup:

        def start(*command: str) -> subprocess.Popen:
            process = cleanup.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
            cleanup.callback(process.terminate)
            return process

        def forwarded(part: str) -> str:
            service = f"service/{RELEASE}-{part}"
            command = ("kubectl", "port-forward", f"--namespace={installation.namespace}", service, ":8080")
            return start(*command).stdout.readline().split()[2]

        jobs = [{"job_name": part, "static_configs": [{"targets": [forwarded(part)]}]} for part in PARTS]
        (folder / "config.json").write_text(
            json.dumps({"global": {"scrape_interval": "2s"}, "scrape_configs": jobs})
        )
        with socket.create_server(("127.0.0.1", 0)) as free:
            address = f"127.0.0.1:{free.getsockname()[1]}"
        start(
            "prometheus",
            f"--config.file={folder / 'config.json'}",
            f"--storage.tsdb.path={folder / 'data'}",
            f"--web.listen-address={address}",
            "--log.level=error",
        )
        client = cleanup.enter_context(
            httpx2.Client(base_url=f"http://{address}", trust_env=False, timeout=60)
        )

        def query(expression: str) -> list[dict]:
            answer = client.get("/api/v1/query", params={"query": expression}).raise_for_status()
            return answer.json()["data"]["result"]

        def scrapes_all() -> bool:
            with suppress(httpx2.HTTPError):
                return len(query("up == 1")) == len(PARTS)
            return False

        eventually(scrapes_all, "Prometheus to scrape every part")
        yield query

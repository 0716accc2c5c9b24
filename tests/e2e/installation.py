"""The chart, as the end-to-end tests install it."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Any

from prometheus_client.parser import text_string_to_metric_families

from collegium_cli import cluster
from tests.e2e.commands import ROOT, eventually, run
from tests.e2e.tenant import IMAGE, Object, Tenant
from tests.support.provider import APIS, CACHE_PRICES, ScriptedProvider

RELEASE = "collegium"
CHART = ROOT / "charts/collegium"
# Tests run side by side, and each pytest-xdist worker serves a provider of its own.
WORKERS = int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", "1"))
WORKER = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
FIRST_PORT = 18000
PROVIDER_PORT = FIRST_PORT + WORKER
INDEX_PORT, POSTGRES_PORT, MINIO_PORT, WEBHOOK_PORT = 18050, 18060, 18061, 18062
PROVIDER_KEY = "canary-key-of-the-scripted-provider"
MODEL = f"scripted-{WORKER}/small"
CAPPED_MODEL, MONTHLY_USD = f"capped-{WORKER}/small", Decimal("0.03")
REASONERS = {api: f"reasoner-{WORKER}/{api}" for api in APIS}
USD_PER_MILLION = {"input": 1, "output": 2}


def provider_host() -> str:
    """The address of this machine as pods see it. Under kind that is the gateway of its Docker network."""
    if host := os.environ.get("COLLEGIUM_E2E_HOST"):
        return host
    networks = json.loads(run("docker", "network", "inspect", "kind"))[0]["IPAM"]["Config"]
    return next(network["Gateway"] for network in networks if "." in network.get("Gateway", ""))


def _providers() -> dict[str, Object]:
    providers = {}
    for worker in range(WORKERS):
        scripted = {
            "url": f"http://{provider_host()}:{FIRST_PORT + worker}/v1",
            "keySecret": {"name": "scripted", "key": "key"},
            "models": {"small": {"prices": USD_PER_MILLION, "contextWindow": 32768, "maxOutputTokens": 1000}},
        }
        providers[f"scripted-{worker}"] = scripted
        providers[f"capped-{worker}"] = scripted | {"monthlyUsd": str(MONTHLY_USD)}
        reasoner = {"prices": USD_PER_MILLION | CACHE_PRICES, "contextWindow": 200_000}
        providers[f"reasoner-{worker}"] = scripted | {
            "models": {api: reasoner | {"apis": [api]} for api in APIS}
        }
    return providers


class Installation(Tenant):
    def __init__(self) -> None:
        super().__init__("collegium-system")

    def install(self, chart: Path = CHART, **values: Any) -> None:
        """Installs or upgrades, with the tests' own values under these."""
        self.create()
        self.secret("scripted", key=PROVIDER_KEY)
        packages = {
            "index": f"http://{provider_host()}:{INDEX_PORT}/simple",
            "egress": [{"ports": [{"port": INDEX_PORT}]}],
        }
        own = {"image": {"name": IMAGE, "cuda": IMAGE}, "providers": _providers(), "packages": packages}
        self.helm("upgrade", "--install", RELEASE, str(chart), "--values=-", stdin=json.dumps(own | values))
        self.wait_until_ready()

    def provider(self, script: Any, thinks: int = 0) -> ScriptedProvider:
        """The one behind `MODEL`, `CAPPED_MODEL` and `REASONERS`."""
        return ScriptedProvider(script, provider_host(), PROVIDER_PORT, key=PROVIDER_KEY, thinks=thinks)

    def helm(self, *arguments: str, stdin: str | None = None) -> str:
        return run("helm", "--namespace", self.namespace, *arguments, stdin=stdin)

    def wait_until_ready(self) -> None:
        self.kubectl("rollout", "status", "deployment", "--timeout=10m")

    def kill(self, part: str) -> None:
        """Removes a part's pods, with the least time to tidy up that Kubernetes allows."""
        self.kubectl("delete", "pods", f"--selector=app.kubernetes.io/component={part}", "--grace-period=1")

    @contextmanager
    def without(self, part: str) -> Iterator[None]:
        deployment, selector = f"deployment/{RELEASE}-{part}", f"app.kubernetes.io/component={part}"
        self.kubectl("scale", deployment, "--replicas=0")
        try:
            eventually(lambda: not self.list("pods", selector), f"the {part} to go")
            yield
        finally:
            self.kubectl("scale", deployment, "--replicas=1")
            self.wait_until_ready()

    def metric(self, part: str, name: str, **labels: str) -> float:
        """The sum of the samples of that name that have these labels."""
        families = text_string_to_metric_families(self.metrics(part))
        samples = [sample for family in families for sample in family.samples if sample.name == name]
        return sum(sample.value for sample in samples if labels.items() <= sample.labels.items())

    def metrics(self, part: str) -> str:
        if part == "archive":
            return cluster.administer(self.namespace).forward("GET", "/metrics", {}, b"").text
        service = f"/api/v1/namespaces/{self.namespace}/services/{RELEASE}-{part}:8080"
        return self.kubectl("get", "--raw", f"{service}/proxy/metrics")

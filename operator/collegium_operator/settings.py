"""What the chart tells the operator about the installation."""

from typing import Literal

from pydantic import Field

from collegium.api.base import Strict
from collegium.api.kubernetes import Reference, Resources, Toleration
from collegium_operator.api_server import Object


class Service(Strict):
    name: str
    port: int
    selector: dict[str, str]
    """The labels of its pods."""


class Storage(Strict):
    size: str = "20Gi"
    storage_class_name: str = ""
    access_modes: list[str] = Field(default=["ReadWriteOnce"])


class PackageSettings(Strict):
    """How tasks' requirements are installed."""

    index: str = "https://pypi.org/simple"
    allow_source: bool = False
    egress: list[Object] = Field(default=[{"ports": [{"protocol": "TCP", "port": 443}]}])
    """The NetworkPolicy rules by which an installer reaches the index."""
    storage: Storage = Storage()


class Workloads(Strict):
    """Defaults for the pods that the operator starts."""

    agent: Resources
    referee: Resources
    cell: Resources
    workspace: Resources = Resources(requests={"cpu": "25m", "memory": "64Mi"}, limits={"memory": "2Gi"})
    """The default is for an upgrade that reuses values from before there were workspaces."""
    checkpoints: Storage = Storage()
    sandbox_idle_seconds: int
    sandbox_tenure_seconds: int
    image_pull_secrets: list[Reference] = Field(default_factory=list)
    node_selector: dict[str, str] = Field(default_factory=dict)
    tolerations: list[Toleration] = Field(default_factory=list)
    dns_peers: list[Object]
    """The NetworkPolicy peers that answer DNS queries."""


class Settings(Strict):
    namespace: str
    """Where the installation runs."""
    namespaces: list[str] = Field(default_factory=list)
    """Those that it serves. Empty: all."""
    image: str
    cuda_image: str | None = None
    pull_policy: Literal["Always", "IfNotPresent", "Never"] = "IfNotPresent"
    signing_key_secret: str
    archive: Service
    gateway: Service
    workloads: Workloads
    packages: PackageSettings = PackageSettings()

    def url(self, service: Service) -> str:
        return f"http://{service.name}.{self.namespace}.svc:{service.port}"

    def serves(self, namespace: str) -> bool:
        return not self.namespaces or namespace in self.namespaces

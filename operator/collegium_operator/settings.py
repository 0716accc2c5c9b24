"""What the chart tells the operator about the installation."""

from datetime import timedelta
from typing import Literal

from pydantic import Field

from collegium.api.base import Strict
from collegium.api.kubernetes import Reference, Resources, Toleration
from collegium.api.scalars import Duration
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


class Allowed(Strict):
    """What a manifest may put on its pods. A * matches any text."""

    priority_classes: list[str] = Field(default_factory=list)
    labels: list[str] = Field(default_factory=list)
    annotations: list[str] = Field(default_factory=list)


class CaBundle(Strict):
    """A ConfigMap of certificates, which must be in every namespace that installs packages."""

    config_map: str = ""
    key: str = "ca.crt"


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
    dns_ports: list[int] = Field(default=[53])
    egress: list[Object] = Field(default_factory=list)
    """The administrator's own NetworkPolicy rules."""
    ingress: list[Object] = Field(default_factory=list)
    labels: dict[str, str] = Field(default_factory=dict)
    annotations: dict[str, str] = Field(default_factory=dict)
    priority_class_name: str = ""
    agent_queue_name: str = ""
    """The Kueue LocalQueue of agents and installers. Kueue lets no Job opt out of a default queue."""
    allowed: Allowed = Allowed()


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
    ca_bundle: CaBundle = CaBundle()
    assigned_user_ids: bool = False
    """The cluster chooses each pod's user and group, as OpenShift does."""
    token_lifetime: Duration = timedelta(hours=24)
    kubernetes_login: bool = False

    def url(self, service: Service) -> str:
        return f"http://{service.name}.{self.namespace}.svc:{service.port}"

    def serves(self, namespace: str) -> bool:
        return not self.namespaces or namespace in self.namespaces

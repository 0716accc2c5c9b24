"""Small, valid objects for these tests to vary."""

from datetime import UTC, datetime

from collegium.api.campaign import Campaign
from collegium.api.lab import LabSpec
from collegium.api.plan import Agent, Workload
from collegium_operator.settings import Settings

NOW = datetime(2030, 1, 1, 12, 0, tzinfo=UTC)
KEY = "k" * 32
SANDBOX = Workload(name="sandbox-search-0-abcdef", pool="search")
AGENT = Workload(
    name="tuners-0-abcdef", agent=Agent(name="tuners-0", lab="tuners", spec=LabSpec(workflow="Mutate"))
)

_SMALL = {"requests": {"cpu": "100m", "memory": "256Mi"}, "limits": {"memory": "2Gi"}}
SETTINGS = Settings.parse(
    {
        "namespace": "platform",
        "image": "collegium:1",
        "signingKeySecret": "key",
        "archive": {"name": "archive", "port": 8080, "selector": {"part": "archive"}},
        "gateway": {"name": "gateway", "port": 8080, "selector": {"part": "gateway"}},
        "workloads": {
            "agent": _SMALL,
            "referee": _SMALL,
            "cell": _SMALL,
            "sandboxIdleSeconds": 20,
            "sandboxTenureSeconds": 300,
            "nodeSelector": {"pool": "general"},
            "dnsPeers": [{"podSelector": {"matchLabels": {"k8s-app": "kube-dns"}}}],
        },
    },
    "settings",
)


def campaign(name: str = "math", uid: str = "uid-1", **sandbox: object) -> Campaign:
    spec = {"goal": "More.", "labs": [{"name": "tuners"}], "task": {"builtin": "digits"}, "sandbox": sandbox}
    return Campaign.parse({"metadata": {"name": name, "namespace": "team", "uid": uid}, "spec": spec}, name)

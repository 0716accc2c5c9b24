"""What the chart renders. These need Helm, and so are not among the unit tests."""

import json

import pytest
import yaml

from collegium.providers import ModelSettings, Provider, Providers
from collegium_archive.system.settings import ArchiveSettings
from tests.e2e.chart import rendered, template
from tests.e2e.commands import CommandFailed
from tests.e2e.installation import CHART

PROVIDER = {
    "url": "https://models.example/v1",
    "keySecret": {"name": "keys", "key": "a"},
    "monthlyUsd": 2000000,
}


def providers_of(tmp_path, providers):
    (settings,) = (
        one for one in rendered("ConfigMap", providers=providers) if "providers.json" in one["data"]
    )
    (tmp_path / "providers.json").write_text(settings["data"]["providers.json"])
    return Providers.read(tmp_path / "providers.json").providers


def test_the_chart_renders_the_same_each_time():
    values = {"providers": dict.fromkeys("abcdef", PROVIDER), "namespaces": ["a", "b"]}
    assert len({template(**values) for _ in range(3)}) == 1


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"gateway": {"replica": 2}}, "replica"),
        ({"providers": {"a": PROVIDER | {"key": "in the clear"}}}, "key"),
        ({"providers": {"a": {"url": "models.example"}}}, "url"),
        ({"workloads": {"dnsPeers": []}}, "dnsPeers"),
        ({"archive": {"ingress": {"enabled": True}}}, "archive.ingress.host is empty"),
        ({"archive": {"replicas": 2}}, "needs archive.database"),
        ({"archive": {"blobs": {"url": "s3://a"}}}, "go together"),
        ({"archive": {"storageQuota": "50 gigs"}}, "storageQuota"),
        ({"backup": {"schedule": "@daily"}}, "backup.claim is empty"),
    ],
)
def test_a_bad_value_is_refused_by_name(values, cause):
    with pytest.raises(CommandFailed) as refusal:
        template(**values)
    assert cause in str(refusal.value).partition("\n")[2]


def test_only_the_gateway_gets_a_providers_key(tmp_path):
    provider = providers_of(tmp_path, {"my-models": PROVIDER})["my-models"]
    assert provider.monthly_usd == 2_000_000
    holders = {
        (container["name"], variable["name"])
        for deployment in rendered("Deployment", providers={"my-models": PROVIDER})
        for container in deployment["spec"]["template"]["spec"]["containers"]
        for variable in container.get("env", [])
        if variable.get("valueFrom") == {"secretKeyRef": PROVIDER["keySecret"]}
    }
    assert holders == {("gateway", provider.key_env)}


def test_the_values_schema_knows_every_setting_of_a_provider():
    known = json.loads((CHART / "values.schema.json").read_text())["definitions"]["provider"]["properties"]
    assert known.keys() == Provider.model_json_schema()["properties"].keys() - {"keyEnv"} | {"keySecret"}
    model = known["models"]["additionalProperties"]["properties"]
    assert model.keys() == ModelSettings.model_json_schema()["properties"].keys()


def test_the_example_providers_work_when_uncommented(tmp_path):
    examples = (CHART / "values.yaml").read_text().partition("providers: {}\n")[2].partition("\n\n")[0]
    providers = yaml.safe_load("\n".join(line[1:] for line in examples.splitlines()))
    assert providers_of(tmp_path, providers).keys() == {"openai", "anthropic", "vllm", "ollama"}


def test_the_api_server_accepts_the_optional_parts(tenant):
    ingress = {"enabled": True, "host": "archive.example", "className": "a", "tlsSecret": "a"}
    placement = {"nodeSelector": {"a": "b"}, "tolerations": [{"operator": "Exists"}]}
    archive = {"ingress": ingress, "qdrantUrl": "http://qdrant:6333", "env": [{"name": "A", "value": "b"}]}
    values = {"archive": archive | placement, "gateway": {"replicas": 3}, "crds": {"install": False}}
    manifests = template("--namespace", tenant.namespace, **values)
    created = tenant.kubectl(
        "apply", "--dry-run=server", "--warnings-as-errors", "--filename=-", stdin=manifests
    )
    assert "ingress.networking.k8s.io/other-archive created" in created


def test_the_service_monitor_selects_a_port_of_every_service():
    values = {"monitoring": {"serviceMonitor": {"enabled": True, "labels": {"release": "prometheus"}}}}
    (monitor,), services = rendered("ServiceMonitor", **values), rendered("Service", **values)
    assert monitor["metadata"]["labels"]["release"] == "prometheus"
    assert len(services) == 3
    for service in services:
        assert monitor["spec"]["selector"]["matchLabels"].items() <= service["metadata"]["labels"].items()
        assert monitor["spec"]["endpoints"][0]["port"] == service["spec"]["ports"][0]["name"]


def test_every_part_of_a_shared_service_suits_openshift_and_the_archive_reads_its_settings(tenant, tmp_path):
    secret = {"name": "a", "key": "b"}
    stores = {"database": {"urlSecret": secret}, "blobs": {"url": "s3://a"}}
    limits = {"storageQuota": "50Gi", "storageQuotas": {"a": "1T"}, "transcriptRetention": "90d"}
    placement = {"priorityClassName": "high", "podLabels": {"a": "b"}, "affinity": {"nodeAffinity": {}}}
    values = {
        "assignedUserIds": True,
        "caBundle": {"configMap": "roots"},
        "access": {"kubernetesLogin": True, "acceptTokensWithoutExpiry": False},
        "archive": {"replicas": 2} | stores | limits | placement,
        "gateway": {"replicas": 2},
        "backup": {"schedule": "@daily", "claim": "backups"},
        "notifications": {"team-chat": {"urlSecret": secret, "namespaces": ["a"]}},
        "crds": {"install": False},
    }
    manifests = template("--namespace", tenant.namespace, **values)
    created = tenant.kubectl(
        "apply", "--dry-run=server", "--warnings-as-errors", "--filename=-", stdin=manifests
    )
    assert (created.count("poddisruptionbudget"), created.count("persistentvolumeclaim")) == (2, 0)
    assert "65532" not in manifests
    assert manifests.count("SSL_CERT_FILE") == 2

    (data,) = (one["data"] for one in rendered("ConfigMap", **values) if "archive.yaml" in one["data"])
    (tmp_path / "archive.yaml").write_text(data["archive.yaml"])
    settings = ArchiveSettings.read(tmp_path / "archive.yaml")
    assert (settings.storage_quota, settings.storage_quotas) == (50 * 2**30, {"a": 10**12})
    assert not settings.accept_tokens_without_expiry
    assert settings.qdrant_collection.endswith("-other")
    assert settings.notifications["team-chat"].url_env in manifests.partition("kind: Deployment")[2]

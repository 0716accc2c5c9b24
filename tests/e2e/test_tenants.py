import json

import pytest

from collegium.api.base import CollegiumError
from collegium.client import Refused
from collegium_cli import cluster
from tests.e2e import knob
from tests.e2e.commands import CommandFailed, eventually
from tests.e2e.installation import PROVIDER_PORT, RELEASE, provider_host

CONNECT = """
import json, socket, sys
def connects(host, port):
    try:
        socket.create_connection((host, port), timeout=2).close()
    except OSError:
        return False
    return True
print(json.dumps({name: connects(*address) for name, address in json.loads(sys.argv[1]).items()}))
"""


def may(tenant, user, verb, resource, *options):
    try:
        return tenant.kubectl("auth", "can-i", verb, resource, f"--as={user}", *options).strip() == "yes"
    except CommandFailed as failure:
        assert str(failure).endswith("no\n")
        return False


def operator_of(installation):
    return f"system:serviceaccount:{installation.namespace}:{RELEASE}-operator"


def test_the_built_in_roles_cover_campaigns_but_nobody_may_write_a_verdict(tenant):
    for role in ("view", "edit", "admin"):
        tenant.kubectl("create", "rolebinding", role, f"--clusterrole={role}", f"--user={role}")
    assert [may(tenant, role, "list", "campaigns") for role in ("view", "edit", "admin")] == [True] * 3
    assert [may(tenant, role, "create", "campaigns") for role in ("view", "edit", "admin")] == [
        False,
        True,
        True,
    ]
    assert may(tenant, "edit", "patch", "researchlabs", "--subresource=scale")
    assert not may(tenant, "admin", "update", "campaigns", "--subresource=status")


def test_the_operator_cannot_list_secrets_enter_pods_or_edit_specs(tenant, installation):
    operator = operator_of(installation)
    assert may(tenant, operator, "create", "jobs")
    assert not may(tenant, operator, "list", "secrets")
    assert not may(tenant, operator, "patch", "secrets/another")
    assert not may(tenant, operator, "create", "pods", "--subresource=exec")
    assert not may(tenant, operator, "update", "campaigns")


def test_a_pull_secret_must_opt_in(tenant):
    tenant.lab()
    tenant.kubectl(
        "create", "secret", "docker-registry", "registry", "--docker-username=a", "--docker-password=b"
    )
    knob.start(tenant, sandbox={"imagePullSecrets": [{"name": "registry"}]})
    assert "secret registry" in tenant.stalled("knob", "NotShared")
    assert not tenant.list("jobs")

    tenant.kubectl("label", "secret", "registry", "collegium.dev/shared=true")
    (pod,) = eventually(lambda: tenant.running_pods("sandbox"), "the sandbox")
    assert pod["spec"]["imagePullSecrets"] == [{"name": "registry"}]


def test_pods_reach_only_the_archive_and_the_gateway_and_others_cannot_read_the_record(
    tenant, other_tenant, installation, provider
):
    tenant.lab()
    other_tenant.lab()
    knob.start(tenant)
    knob.advance(tenant)
    addresses = {
        **{
            part: (f"{RELEASE}-{part}.{installation.namespace}.svc", 8080)
            for part in ("archive", "gateway", "operator")
        },
        "api": ("kubernetes.default.svc", 443),
        "provider": (provider_host(), PROVIDER_PORT),
    }

    def reached(place, pod):
        answers = json.loads(place.kubectl("exec", pod, "--", "python", "-c", CONNECT, json.dumps(addresses)))
        return {name for name, connects in answers.items() if connects}

    with provider(lambda request: "Unused."):
        assert reached(installation, f"deployment/{RELEASE}-gateway") == addresses.keys()
        for role in ("agent", "sandbox"):
            assert reached(tenant, tenant.running_pods(role)[0]["metadata"]["name"]) == {"archive", "gateway"}

    uid = tenant.campaign("knob").metadata.uid
    assert tenant.archive().contributions(uid)
    with pytest.raises(Refused):
        other_tenant.archive().contributions(uid)


def test_the_cli_says_which_right_a_person_lacks(tenant, spoilable, tmp_path, monkeypatch):
    tenant.lab()
    tenant.archive()
    kubeconfig = tenant.kubeconfig_of("person", tmp_path)

    def campaigns_as_person():
        with monkeypatch.context() as patch:
            patch.setenv("KUBECONFIG", kubeconfig)
            archive, namespace = cluster.connect(None)
            return archive.campaigns(namespace)

    with pytest.raises(CollegiumError, match=r"collegium-access.*Ask the namespace's administrator"):
        campaigns_as_person()
    tenant.kubectl(
        "create", "rolebinding", "edit", "--clusterrole=edit", f"--serviceaccount={tenant.namespace}:person"
    )
    with pytest.raises(CollegiumError, match=r"archive\.users"):
        campaigns_as_person()
    spoilable.install(
        archive={"users": [{"kind": "ServiceAccount", "name": "person", "namespace": tenant.namespace}]}
    )
    assert campaigns_as_person() == []


def test_an_install_for_named_namespaces_works_there_and_has_no_right_elsewhere(
    tenant, other_tenant, spoilable
):
    spoilable.install(namespaces=[tenant.namespace])
    for place in (other_tenant, tenant):
        place.lab()
        knob.start(place, pause=0, budget={"experiments": 3})
    assert tenant.finished("knob").phase == "Completed"
    assert other_tenant.campaign("knob").status.observed_generation == -1
    assert not may(other_tenant, operator_of(spoilable), "get", "secrets")
    assert not may(other_tenant, operator_of(spoilable), "create", "jobs")

"""These tests install the chart into the kubeconfig's current cluster. Use one that is yours to spoil."""

import fcntl
from collections.abc import Iterator
from contextlib import suppress

import pytest

from tests.e2e.commands import CommandFailed
from tests.e2e.installation import CHART, Installation
from tests.e2e.knob import GPU
from tests.e2e.tenant import Tenant, new_tenant


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"spoilable", "shared"} & set(item.fixturenames):
            item.add_marker(pytest.mark.alone)
        if "module_tenant" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group(item.path.stem))


@pytest.fixture(scope="session")
def installation() -> Installation:
    installation = Installation()
    # Helm takes one upgrade of a release at a time, and every worker comes here.
    with (CHART / "Chart.yaml").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        installation.install()
    return installation


@pytest.fixture
def spoilable(installation) -> Iterator[Installation]:
    """The installation, for a test that changes or removes it."""
    yield installation
    installation.install()


@pytest.fixture
def tenant(installation) -> Iterator[Tenant]:
    with new_tenant() as tenant:
        yield tenant


@pytest.fixture
def other_tenant(installation) -> Iterator[Tenant]:
    with new_tenant() as tenant:
        yield tenant


@pytest.fixture(scope="module")
def module_tenant(installation) -> Iterator[Tenant]:
    with new_tenant() as tenant:
        yield tenant


@pytest.fixture
def provider(installation):
    return installation.provider


@pytest.fixture
def two_gpus(tenant):
    """A resource that no device backs, which is enough for the scheduler to count. The node keeps it."""
    nodes = tenant.list("nodes")
    if not any(GPU in node["status"]["capacity"] for node in nodes):
        capacity = f'{{"status": {{"capacity": {{"{GPU}": "2"}}}}}}'
        tenant.kubectl("patch", "node", nodes[-1]["metadata"]["name"], "--subresource=status", "-p", capacity)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """Adds to a failure what a person would look at next, before the namespace goes."""
    report = yield
    if report.failed:
        for tenant in getattr(item, "funcargs", {}).values():
            if isinstance(tenant, Tenant):
                report.sections.append((f"namespace {tenant.namespace}", _state(tenant)))
    return report


def _state(tenant: Tenant) -> str:
    logs = ("logs", "--all-containers", "--prefix", "--ignore-errors", "--tail=15")
    parts = []
    for command in (
        ("get", "campaigns,jobs,pods", "--output=wide"),
        ("get", "events", "--field-selector=type=Warning,reason!=Unhealthy"),
        (*logs, "--selector=app.kubernetes.io/managed-by"),
    ):
        with suppress(CommandFailed):
            parts += tenant.kubectl(*command).splitlines()[-60:]
    return "\n".join(parts)

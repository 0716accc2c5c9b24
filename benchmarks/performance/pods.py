"""Experiments on a cluster, beside a Job for each."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from statistics import median

from benchmarks.performance import trivial
from benchmarks.performance.rows import Row, less, timed, within
from tests.e2e.installation import MODEL, Installation
from tests.e2e.tenant import IMAGE, Tenant, new_tenant

TASK = {"configMapRef": {"name": "trivial"}}
ROUNDS = 5


@contextmanager
def laboratory(pause: float = 0, agents: int = 2) -> Iterator[Tenant]:
    with new_tenant() as tenant:
        tenant.config_map("trivial", trivial.files(pause))
        tenant.lab(workflow="Iterate", model=MODEL, replicas=agents)
        yield tenant
        clear(tenant)


def clear(tenant: Tenant) -> None:
    """So that no pod's end falls into the next measurement."""
    tenant.kubectl("delete", "campaigns,jobs", "--all", "--cascade=foreground")


def trivial_job(tenant: Tenant) -> None:
    security = {
        "allowPrivilegeEscalation": False,
        "capabilities": {"drop": ["ALL"]},
        "runAsNonRoot": True,
        "seccompProfile": {"type": "RuntimeDefault"},
    }
    container = {
        "name": "main",
        "image": IMAGE,
        "command": ["python", "-c", "pass"],
        "securityContext": security,
    }
    spec = {"template": {"spec": {"restartPolicy": "Never", "containers": [container]}}}
    tenant.apply({"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "trivial"}, "spec": spec})
    tenant.kubectl("wait", "job/trivial", "--for=condition=Complete", "--timeout=2m")


def first_score(tenant: Tenant) -> None:
    tenant.start("trivial", task=TASK)
    tenant.kubectl("wait", "campaign/trivial", "--for=jsonpath={.status.baseline.commit}", "--timeout=2m")


def complete(tenant: Tenant, experiments: int, **spec: object) -> None:
    tenant.start("trivial", task=TASK, budget={"experiments": experiments, "usd": 100}, **spec)
    tenant.kubectl("wait", "campaign/trivial", "--for=condition=Complete", "--timeout=30m")
    assert tenant.campaign("trivial").status.spent.experiments == experiments


def seconds_for(experiments: int) -> float:
    with laboratory() as tenant:
        return timed(partial(complete, tenant, experiments))


def measure() -> Iterator[Row]:
    installation = Installation()
    installation.install()
    with installation.provider(trivial.guesser()):
        seconds = {trivial_job: [], first_score: []}
        with laboratory() as tenant:
            for work in [*seconds] * ROUNDS:
                seconds[work].append(timed(partial(work, tenant)))
                clear(tenant)
        job, first = map(median, seconds.values())
        yield within(2, "`kubectl apply` to the first scored run", first, "one trivial Job", job)

        slope = trivial.slope(seconds_for)
        yield less(50, "Added time per experiment, on the cluster", slope, "one trivial Job", job)

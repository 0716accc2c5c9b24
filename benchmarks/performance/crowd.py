"""Many campaigns at once, whose pods a quota holds back."""

import time
from collections.abc import Iterator

from benchmarks.performance import trivial
from benchmarks.performance.pods import TASK
from benchmarks.performance.rows import Row, under
from tests.e2e.commands import eventually
from tests.e2e.installation import Installation
from tests.e2e.tenant import Tenant, new_tenant, resource

CAMPAIGNS, IDLE_SECONDS = 200, 60


def column(tenant: Tenant, path: str) -> list[str]:
    return tenant.kubectl("get", "campaigns", f"--output=jsonpath={{.items[*].{path}}}").split()


def measure() -> Iterator[Row]:
    installation = Installation()
    installation.install()
    spec = {"goal": "Raise the value.", "labs": [{"name": "tuners"}], "task": TASK}
    quota = {"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "none"}}

    def operator(metric: str, **labels: str) -> float:
        return installation.metric("operator", metric, **labels)

    def writes() -> float:
        methods = ("POST", "PUT", "PATCH", "DELETE")
        return sum(operator("collegium_operator_api_requests_total", method=method) for method in methods)

    with new_tenant() as tenant:
        tenant.apply(quota | {"spec": {"hard": {"pods": "0"}}})
        tenant.config_map("trivial", trivial.files())
        tenant.lab()
        began = time.perf_counter()
        tenant.apply(*(resource("Campaign", f"crowd-{number}", spec) for number in range(CAMPAIGNS)))
        eventually(lambda: len(column(tenant, "status.phase")) == CAMPAIGNS, "every status", 600)
        yield under(
            30,
            "s",
            f"{CAMPAIGNS} campaigns applied at once, until all have a status",
            time.perf_counter() - began,
        )

        reason = 'status.conditions[?(@.type=="Stalled")].reason'
        eventually(lambda: column(tenant, reason).count("QuotaExceeded") == CAMPAIGNS, "every stall", 600)
        time.sleep(5)
        before, processor = writes(), operator("process_cpu_seconds_total")
        assert before >= CAMPAIGNS
        time.sleep(IDLE_SECONDS)
        written, processor = writes() - before, operator("process_cpu_seconds_total") - processor
        measured = f"{written:.0f}, at {processor / IDLE_SECONDS:.0%} of a core"
        yield Row("The operator's writes in a minute, while they wait", measured, "", "", "none", not written)
        yield under(
            300, "MB", "The operator's memory meanwhile", operator("process_resident_memory_bytes") / 10**6
        )

from decimal import Decimal

import pytest

from tests.e2e import knob
from tests.e2e.commands import eventually
from tests.e2e.installation import CAPPED_MODEL, MONTHLY_USD

GPU_HOURS = Decimal("0.028")
"""About 70 of these seconds are set aside or reserved, which leaves the search half a minute."""


@pytest.mark.usefixtures("two_gpus")
@pytest.mark.alone
def test_gpu_hours_hold_and_the_gpu_is_released_while_the_operator_is_down(tenant, installation):
    tenant.lab(replicas=2)
    tenant.config_map("knob", knob.files(pause=1))
    task = knob.TASK | {"overrides": {"timeout": "5s"}}
    tenant.start("knob", task=task, sandbox=knob.ONE_GPU, budget={"gpuHours": str(GPU_HOURS)})
    tenant.wait("knob", lambda status: status.spent.experiments)
    archive, uid = tenant.archive(), tenant.campaign("knob").metadata.uid

    with installation.without("operator"):
        assert not archive.progress(uid).ended
        assert (
            eventually(lambda: archive.progress(uid).ended, "the search to end").reason == "GpuHoursReached"
        )
        eventually(lambda: not tenant.running_pods("sandbox"), "the sandbox to exit")
        assert tenant.campaign("knob").status.spent.gpu_hours < archive.progress(uid).spent.gpu_hours

    status = tenant.finished("knob")
    assert status.finding.verdict != "Inconclusive"
    assert status.spent.gpu_hours <= GPU_HOURS


def test_no_number_of_campaigns_passes_the_namespaces_monthly_cap(tenant, other_tenant, provider):
    turn = knob.turner()

    def spend(place, *names):
        place.lab(workflow="Iterate", model=CAPPED_MODEL)
        for name in names:
            knob.start(place, name, pause=0, budget={"usd": 100})
        return [place.finished(name) for name in names]

    with provider(lambda request: turn(request) + "\nThat should help." * 100) as served:
        statuses = spend(tenant, "first", "second")
        tenant.kubectl("delete", "campaigns", "--all")
        statuses += spend(tenant, "first")
        assert all("monthly cap" in status.holds("Complete").message for status in statuses)
        assert MONTHLY_USD / 2 < served.usd() == sum(status.spent.usd for status in statuses) <= MONTHLY_USD
        assert spend(other_tenant, "first")[0].spent.usd > MONTHLY_USD / 2

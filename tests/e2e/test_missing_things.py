import pytest

from tests.e2e import knob
from tests.e2e.commands import CommandFailed


def test_a_campaign_waits_for_its_lab_its_task_and_its_claim_and_says_for_which(tenant):
    tenant.claim("readings", {"offset": "0"}, shared=False)
    tenant.start("knob", task=knob.TASK, budget={"experiments": 12}, sandbox={"data": {"public": "readings"}})
    assert "tuners" in tenant.stalled("knob", "LabNotFound")

    tenant.lab()
    mend = tenant.stalled("knob", "NotShared")
    assert not tenant.list("jobs")

    tenant.kubectl(*mend.split("`")[1].split()[1:])
    assert "ConfigMap knob" in tenant.stalled("knob", "TaskNotFound")

    tenant.config_map("knob", knob.files() | {"task.yaml": "description: Set it.\nmetrik: closeness\n"})
    tenant.wait("knob", lambda status: (why := status.holds("Stalled")) and "metrik" in why.message)

    tenant.config_map("knob", knob.files())
    status = tenant.finished("knob")
    assert (status.phase, status.spent.experiments) == ("Completed", 12)
    assert status.best.score > status.baseline.score
    assert not status.holds("Stalled")


def test_the_cli_lists_why_campaigns_wait_and_says_where_a_deleted_one_is(tenant):
    for name in ("one", "two"):
        tenant.start(name, task=knob.TASK)
        tenant.stalled(name, "LabNotFound")
    assert tenant.collegium("status").count("Pending (LabNotFound)") == 2
    tenant.kubectl("delete", "campaign", "two")
    with pytest.raises(CommandFailed, match=r"It has: one\. The record of a deleted one stays"):
        tenant.collegium("status", "two")


def test_a_failing_baseline_fails_the_campaign_before_any_agent_starts(tenant):
    tenant.lab()
    tenant.config_map("knob", knob.files() | {"solution.py": "def setting():\n    return 1.5 / 0\n"})
    tenant.start("knob", task=knob.TASK)
    status = tenant.finished("knob")
    assert "ZeroDivisionError" in status.holds("Failed").message
    assert not [event for event in tenant.list("events") if "tuners" in event["involvedObject"]["name"]]

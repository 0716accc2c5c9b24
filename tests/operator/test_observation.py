from datetime import timedelta

import pytest

from collegium_operator.children.job import job
from collegium_operator.observation import observe
from tests.operator.examples import AGENT, NOW, SANDBOX, SETTINGS, campaign

RUNNING = {"running": {}}
QUOTA = 'Error creating: pods "math-{}" is forbidden: exceeded quota: small, requested: pods=1'


def ago(seconds):
    return (NOW - timedelta(seconds=seconds)).strftime("%Y-%m-%dT%H:%M:%SZ")


def ended(code, reason="Error", message="", lived=1):
    times = {"startedAt": ago(10 + lived), "finishedAt": ago(10)}
    return {"terminated": {"exitCode": code, "reason": reason, "message": message, **times}}


def pod(phase, age=60, conditions=(), **states):
    statuses = [{"name": name, "image": "mine:2", "state": state} for name, state in states.items()]
    status = {"phase": phase, "conditions": list(conditions), "containerStatuses": statuses}
    return {"metadata": {"name": "the-pod", "creationTimestamp": ago(age)}, "status": status}


def seen(workload, *pods, condition=None, refusal=None):
    conditions = [{"type": condition, "status": "True", "lastTransitionTime": ago(5)}] if condition else []
    stored = job(campaign(), workload, "token", SETTINGS) | {"status": {"conditions": conditions}}
    return observe(stored, pods, refusal, NOW)


def summary(observed):
    return observed.state, observed.trouble and observed.trouble.reason


@pytest.mark.parametrize(
    ("referee", "cell", "expected"),
    [
        (RUNNING, RUNNING, ("Running", None)),
        (ended(0), RUNNING, ("Succeeded", None)),
        (RUNNING, ended(137, "OOMKilled"), ("Running", None)),
        (ended(0), ended(137, "OOMKilled"), ("Succeeded", None)),
        (ended(137, "OOMKilled"), RUNNING, ("Failed", "OutOfMemory")),
        (ended(1), RUNNING, ("Failed", "CrashLoop")),
        (RUNNING, ended(1), ("Failed", "CrashLoop")),
        (ended(128, "StartError"), ended(128, "StartError"), ("Failed", "ContainerMisconfigured")),
    ],
)
def test_a_sandbox_is_judged_by_its_containers_before_its_job_knows(referee, cell, expected):
    observed = seen(SANDBOX, pod("Running", referee=referee, cell=cell))
    assert summary(observed) == expected
    assert observed.name == SANDBOX.name
    assert observed.since == (NOW - timedelta(seconds=10) if expected[0] == "Failed" else None)


def test_a_crash_is_told_with_the_end_of_its_log():
    log = "noise\n" * 500 + "ModuleNotFoundError: No module named 'ctypes'\n"
    message = seen(SANDBOX, pod("Failed", cell=ended(1, message=log))).trouble.message
    assert message.endswith("No module named 'ctypes'")
    assert "kubectl logs the-pod -c cell" in message
    assert len(message) < 1000


def test_an_evicted_sandbox_says_why():
    evicted = pod("Failed")
    evicted["status"] |= {
        "reason": "Evicted",
        "message": "Pod ephemeral local storage usage exceeds the limit.",
    }
    assert "ephemeral local storage" in seen(SANDBOX, evicted, condition="Failed").trouble.message


@pytest.mark.parametrize("workload", [AGENT, SANDBOX])
def test_a_job_that_failed_because_its_pods_were_deleted_is_only_over(workload):
    assert summary(seen(workload, condition="Failed")) == ("Succeeded", None)


def test_a_drained_pod_is_no_trouble():
    drained = pod("Failed", conditions=[{"type": "DisruptionTarget", "status": "True"}], referee=ended(143))
    assert summary(seen(SANDBOX, drained)) == ("Waiting", None)


def test_an_agent_fails_by_crashing_in_a_row_and_not_by_crashing_now_and_then():
    quick, late = pod("Failed", agent=ended(1)), pod("Failed", agent=ended(1, lived=3600))
    assert summary(seen(AGENT, quick)) == ("Waiting", "CrashLoop")
    assert summary(seen(AGENT, quick, pod("Running", age=1, agent=RUNNING))) == ("Running", None)
    assert summary(seen(AGENT, *[quick] * 4, condition="Failed")) == ("Failed", "CrashLoop")
    assert summary(seen(AGENT, quick, late, quick, quick, condition="Failed")) == ("Succeeded", None)


@pytest.mark.parametrize("aside", ["", " no new claims to deallocate,"])
def test_a_pod_is_unschedulable_only_after_a_grace(aside):
    said = (
        f"0/1 nodes are available: 1 Insufficient nvidia.com/gpu.{aside} preemption: 0/1 nodes are available"
    )
    condition = {"type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": said}
    assert summary(seen(SANDBOX, pod("Pending", 2, [condition]))) == ("Waiting", None)
    assert (
        "Insufficient nvidia.com/gpu. It starts"
        in seen(SANDBOX, pod("Pending", 60, [condition])).trouble.message
    )


def test_a_trouble_keeps_its_words_from_one_attempt_to_the_next():
    pulls = [
        seen(SANDBOX, pod("Pending", cell={"waiting": {"reason": r, "message": r}}))
        for r in ("ErrImagePull", "ImagePullBackOff")
    ]
    quotas = [seen(AGENT, refusal=QUOTA.format(suffix)) for suffix in ("abcde", "fghij")]
    assert (pulls[0], quotas[0]) == (pulls[1], quotas[1])
    assert (pulls[0].trouble.reason, quotas[0].trouble.reason) == ("ImageUnavailable", "QuotaExceeded")

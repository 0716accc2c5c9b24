"""Reads a Job and its pods as the plan wants them: Waiting, Running, Succeeded or Failed."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from collegium.api.plan import INSTALLER, Observed
from collegium_operator import naming
from collegium_operator.api_server import Object
from collegium_operator.troubles import (
    containers,
    exit_code,
    why_failed,
    why_queued,
    why_refused,
    why_waiting,
)

HEALTHY_LIFETIME = timedelta(minutes=5)
"""A crash after this long is not part of a loop."""


def observe(job: Object, pods: Sequence[Object], refusal: str | None, now: datetime) -> Observed:
    """`refusal` is what the API server last said to the creation of a pod, if the Job lacks one."""
    name = job["metadata"]["annotations"][naming.WORKLOAD]
    pods = sorted(pods, key=lambda pod: pod["metadata"]["creationTimestamp"])
    failed = _condition(job, "Failed") or _condition(job, "FailureTarget")
    if _condition(job, "Complete"):
        return Observed(name=name, state="Succeeded")
    kept = [pod for pod in pods if not _was_disrupted(pod)]
    crashes = [pod for pod in kept if pod["status"]["phase"] == "Failed"]
    if job["metadata"]["labels"][naming.ROLE] == "sandbox":
        if kept and (end := _sandbox_end(name, kept[-1])):
            return end
    elif failed:
        crashes = [pod for pod in crashes if _lifetime(pod) < HEALTHY_LIFETIME]
    if failed and name == INSTALLER:
        return _installer_end(kept, failed)
    if failed and len(crashes) <= job["spec"]["backoffLimit"]:
        # A Job also counts pods that someone deleted, and never forgets. The plan makes a new one.
        return Observed(name=name, state="Succeeded")
    if failed:
        since = datetime.fromisoformat(failed["lastTransitionTime"])
        return Observed(name=name, state="Failed", since=since, trouble=why_failed(crashes[-1]))
    if live := next(filter(is_live, reversed(pods)), None):
        if live["status"]["phase"] == "Running":
            return Observed(name=name, state="Running")
        return Observed(name=name, state="Waiting", trouble=why_waiting(live, now))
    if job["spec"].get("suspend"):
        return Observed(name=name, state="Waiting", trouble=why_queued(job, now))
    if refusal:
        return Observed(name=name, state="Waiting", trouble=why_refused("Pod", refusal))
    return Observed(name=name, state="Waiting", trouble=why_failed(crashes[-1]) if crashes else None)


def is_live(pod: Object) -> bool:
    return pod["status"]["phase"] in ("Pending", "Running") and "deletionTimestamp" not in pod["metadata"]


def has_exited(pod: Object) -> bool:
    return all(exit_code(container) is not None for container in containers(pod))


def _installer_end(pods: Sequence[Object], failed: Object) -> Observed:
    """One that someone deleted has not succeeded, though it has no fault to show."""
    since = datetime.fromisoformat(failed["lastTransitionTime"])
    return Observed(
        name=INSTALLER, state="Failed", since=since, trouble=why_failed(pods[-1]) if pods else None
    )


def _sandbox_end(name: str, pod: Object) -> Observed | None:
    """A sandbox is over when its referee is, even if the cell lingers with a GPU."""
    by_name = {container["name"]: container for container in containers(pod)}
    referee, cell = by_name.get("referee", {}), by_name.get("cell", {})
    cell_end = cell.get("state", {}).get("terminated", {})
    # A candidate can take its whole container down by its use of memory; the referee then reports that.
    cell_broke = bool(exit_code(cell)) and cell_end.get("reason") != "OOMKilled"
    if cell_broke or exit_code(referee):
        end = cell_end if cell_broke else referee["state"]["terminated"]
        since = datetime.fromisoformat(end.get("finishedAt") or pod["metadata"]["creationTimestamp"])
        return Observed(name=name, state="Failed", since=since, trouble=why_failed(pod))
    return Observed(name=name, state="Succeeded") if exit_code(referee) == 0 else None


def _lifetime(pod: Object) -> timedelta:
    ends = [container.get("state", {}).get("terminated", {}) for container in containers(pod)]
    spans = [
        datetime.fromisoformat(end["finishedAt"]) - datetime.fromisoformat(end["startedAt"])
        for end in ends
        # A container that never started has the epoch for its start.
        if end.get("startedAt") and end.get("finishedAt") and end.get("reason") != "StartError"
    ]
    return max(spans, default=timedelta(0))


def _was_disrupted(pod: Object) -> bool:
    return "deletionTimestamp" in pod["metadata"] or _condition(pod, "DisruptionTarget") is not None


def _condition(item: Object, kind: str) -> Object | None:
    conditions = item.get("status", {}).get("conditions", [])
    return next((c for c in conditions if c["type"] == kind and c["status"] == "True"), None)

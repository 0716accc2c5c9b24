"""Puts into words why a pod does not start or did not last, and what mends it."""

import re
from datetime import datetime, timedelta

from collegium.api.base import Reason
from collegium.decisions.workloads import install_failed
from collegium_operator import naming
from collegium_operator.api_server import Object
from collegium_operator.children import installer
from collegium_operator.children.agent import WORKSPACE

# A pod is briefly unschedulable whenever it follows another on the same GPU.
SCHEDULING_GRACE = timedelta(seconds=15)

_IMAGE_REASONS = ("ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName")
_CONFIGURATION_REASONS = ("CreateContainerConfigError", "CreateContainerError", "RunContainerError")
_MEMORY_FIELDS = {
    "agent": "the lab's spec.agent.resources",
    "cell": "spec.sandbox.resources, in a new campaign",
}
_SCHEDULER_ASIDES = " no new claims to deallocate| preemption:"
_NO_FREE_GPU = re.compile(r"Insufficient (\S+/gpu|nvidia\.com/mig-)")
_MAX_QUOTED = 600


def containers(pod: Object) -> list[Object]:
    status = pod.get("status", {})
    return [*status.get("initContainerStatuses", []), *status.get("containerStatuses", [])]


def why_waiting(pod: Object, now: datetime) -> Reason | None:
    for condition in pod.get("status", {}).get("conditions", []):
        if condition["type"] == "PodScheduled" and condition.get("reason") == "Unschedulable":
            if now - datetime.fromisoformat(pod["metadata"]["creationTimestamp"]) < SCHEDULING_GRACE:
                return None
            said = _quote(re.split(_SCHEDULER_ASIDES, condition.get("message", ""))[0])
            if _NO_FREE_GPU.search(said):
                return Reason(
                    reason="WaitingForGpu",
                    message=f"No node has the GPUs free: {said}. It starts when one does, and the wait "
                    "does not count against budget.duration. If no node has so many, add one, or ask for "
                    "fewer in a new campaign.",
                )
            return Reason(
                reason="Unschedulable",
                message=f"No node can take the pod: {said}. It starts when one has room; if none ever will, "
                "add a node, edit nodeSelector or tolerations, or ask for less (for a sandbox, in a new "
                "campaign).",
            )
    for container in containers(pod):
        waiting = container.get("state", {}).get("waiting", {})
        if waiting.get("reason") in _IMAGE_REASONS:
            # The kubelet's own message alternates between the error and its back-off.
            return Reason(
                reason="ImageUnavailable",
                message=f"The image {container['image']} cannot be pulled. Push it, name a pull secret in "
                "imagePullSecrets, or name another. "
                "`kubectl describe pod` has the registry's answer.",
            )
        if container.get("lastState", {}).get("terminated", {}).get("reason") == "StartError":
            return Reason(
                reason="ContainerMisconfigured",
                message=f"The {container['name']} cannot start. Its image needs python3, 3.9 or later.",
            )
        if waiting.get("reason") in _CONFIGURATION_REASONS:
            return Reason(
                reason="ContainerMisconfigured",
                message=f"The container {container['name']} cannot be created: "
                f"{_quote(waiting.get('message', ''))}. Mend that, and it starts by itself.",
            )
    return None


def why_queued(job: Object, now: datetime) -> Reason | None:
    """Of a suspended Job. That is how Kueue holds one, until it is admitted and after it is preempted."""
    metadata = job["metadata"]
    if now - datetime.fromisoformat(metadata["creationTimestamp"]) < SCHEDULING_GRACE:
        return None
    role, queue = metadata["labels"][naming.ROLE], metadata["labels"].get(naming.QUEUE)
    held = f"waits to be admitted by Kueue's queue {queue}" if queue else "has been suspended"
    mend = "" if role == "sandbox" else " The chart's workloads.agentQueueName gives it another queue."
    return Reason(
        reason="Queued",
        message=f"The {role}'s Job {held}. The wait does not count against budget.duration. "
        f"`kubectl describe workloads` says what it waits for.{mend}",
    )


def why_refused(what: str, said: str) -> Reason:
    """`what` is Pod or Job, and `said` is the API server's answer to its creation."""
    # Each attempt has a pod name of its own, which would make every message a new one.
    said = _quote(said.partition("is forbidden: ")[2] or said)
    if "exceeded quota" in said:
        # The answer lists only what is short. Agents hold no device, so their giving way would not help.
        is_device = re.search(r"requests\.[^=, ]+/", said)
        return Reason(
            reason="DeviceQuotaExceeded" if is_device else "QuotaExceeded",
            message=f"The namespace's quota has no room: {said}. Raise the ResourceQuota, or ask for less.",
        )
    return Reason(
        reason=f"{what}Refused",
        message=f"The cluster refuses the {what}: {said}. Mend the campaign, the lab or the cluster's "
        "policy; it is tried again by itself.",
    )


def why_failed(pod: Object) -> Reason:
    status = pod.get("status", {})
    if status.get("reason"):
        return Reason(
            reason="PodStopped",
            message=f"The node stopped the pod ({status['reason']}): {_quote(status.get('message', ''))}.",
        )
    ends = [(c["name"], c["state"]["terminated"]) for c in containers(pod) if exit_code(c)]
    # The kubelet ends a workspace because its agent has ended.
    ends = [(name, end) for name, end in ends if name != WORKSPACE]
    if not ends:
        return Reason(reason="PodStopped", message="The pod failed, and its node did not say why.")
    name, end = min(ends, key=lambda pair: pair[1].get("finishedAt") or "")
    said = _quote(end.get("message", ""))
    if end.get("reason") == "OOMKilled":
        field = _MEMORY_FIELDS.get(name, "the chart's workloads.referee")
        return Reason(reason="OutOfMemory", message=f"The {name} ran out of memory. Give it more in {field}.")
    if end.get("reason") == "StartError":
        need = "the lab's agent.command" if name == "agent" else "Python 3.9 or later, as python3"
        message = f"The {name} cannot start: {said}. Its image needs {need}."
        return Reason(reason="ContainerMisconfigured", message=message)
    if name == installer.CONTAINER:
        return install_failed(f"{said}.")
    return Reason(
        reason="CrashLoop",
        message=f"The {name} exited with status {end['exitCode']}. "
        f"See `kubectl logs {pod['metadata']['name']} -c {name}`, which ends: {said or '(nothing)'}",
    )


def exit_code(container: Object) -> int | None:
    code = container.get("state", {}).get("terminated", {}).get("exitCode")
    return None if code is None else int(code)


def _quote(text: str) -> str:
    text = " ".join(text.split()).rstrip(".")
    return text if len(text) <= _MAX_QUOTED else f"…{text[-_MAX_QUOTED:]}"

"""The Job that carries out one workload."""

from collegium.api.campaign import Campaign
from collegium.api.plan import Workload
from collegium_operator import naming
from collegium_operator.api_server import Object
from collegium_operator.children import installer
from collegium_operator.children.agent import agent_pod
from collegium_operator.children.options import options_of, scheduling
from collegium_operator.children.sandbox import sandbox_pod
from collegium_operator.settings import Settings

AGENT_RESTARTS = 3
NO_SIDECAR = {"sidecar.istio.io/inject": "false"}
"""Istio's proxy would keep a Job from ending, and would share a network with the candidate."""


def job(campaign: Campaign, workload: Workload, token_secret: str, settings: Settings) -> Object:
    if workload.agent:
        role, hint, container = "agent", workload.agent.name, "agent"
        pod = agent_pod(campaign, workload.agent, token_secret, settings, workload.needs)
    elif workload.is_installer:
        role = hint = container = installer.CONTAINER
        pod = installer.installer_pod(campaign, workload.needs.requirements, settings)
    else:
        role, hint, container = "sandbox", str(workload.pool), "referee"
        pod = sandbox_pod(campaign, token_secret, settings, workload.needs)
    metadata = naming.child_metadata(campaign, naming.child_name(campaign, hint, workload.name))
    metadata["labels"][naming.ROLE] = role
    options, defaults = options_of(campaign, workload), settings.workloads
    if defaults.priority_class_name:
        pod["priorityClassName"] = defaults.priority_class_name
    pod |= scheduling(options)
    # Ours come last, since the NetworkPolicy and the operator find a pod by them.
    metadata["labels"] = NO_SIDECAR | options.labels | defaults.labels | metadata["labels"]
    metadata["annotations"] = options.annotations | defaults.annotations | metadata["annotations"]
    pod_metadata = {
        "labels": dict(metadata["labels"]),
        "annotations": metadata["annotations"] | {"kubectl.kubernetes.io/default-container": container},
    }
    spec: Object = {
        # The plan decides when a sandbox is tried again.
        "backoffLimit": AGENT_RESTARTS if workload.agent else 0,
        # A drained node or a preemption is no fault of the pod.
        "podFailurePolicy": {
            "rules": [
                {"action": "Ignore", "onPodConditions": [{"type": "DisruptionTarget", "status": "True"}]}
            ]
        },
        "template": {"metadata": pod_metadata, "spec": pod},
    }
    if queue := campaign.spec.sandbox.queue_name if workload.pool else defaults.agent_queue_name:
        # From here on Kueue owns `suspend`.
        metadata["labels"][naming.QUEUE] = queue
        spec["suspend"] = True
    metadata["annotations"] |= {
        naming.WORKLOAD: workload.name,
        naming.TEMPLATE: naming.digest(metadata["labels"], spec),
    }
    return {"apiVersion": "batch/v1", "kind": "Job", "metadata": metadata, "spec": spec}

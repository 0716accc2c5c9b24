"""The Job that carries out one workload."""

from collegium.api.campaign import Campaign
from collegium.api.plan import Workload
from collegium_operator import naming
from collegium_operator.api_server import Object
from collegium_operator.children import installer
from collegium_operator.children.agent import agent_pod
from collegium_operator.children.sandbox import sandbox_pod
from collegium_operator.settings import Settings

AGENT_RESTARTS = 3
QUEUE_LABEL = "kueue.x-k8s.io/queue-name"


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
    if workload.pool and (queue := campaign.spec.sandbox.queue_name):
        # From here on Kueue owns `suspend`.
        metadata["labels"][QUEUE_LABEL] = queue
        spec["suspend"] = True
    metadata["annotations"] |= {
        naming.WORKLOAD: workload.name,
        naming.TEMPLATE: naming.digest(metadata["labels"], spec),
    }
    return {"apiVersion": "batch/v1", "kind": "Job", "metadata": metadata, "spec": spec}

"""What the pods of agents and sandboxes have in common."""

from collections.abc import Mapping

from collegium.api.campaign import Campaign, Sandbox
from collegium.api.kubernetes import Resources
from collegium_operator.api_server import Object
from collegium_operator.settings import Settings

USER = 65532
# CUDA images set this to `all`, and NVIDIA's runtime then hands over GPUs that the scheduler never granted.
VISIBLE_GPUS = "NVIDIA_VISIBLE_DEVICES"
NO_GPUS = {VISIBLE_GPUS: "void"}


def hardened_pod(settings: Settings) -> Object:
    """Meets the `restricted` Pod Security Standard, and has no way in to the Kubernetes API."""
    workloads = settings.workloads
    return {
        "restartPolicy": "Never",
        "terminationGracePeriodSeconds": 5,
        "automountServiceAccountToken": False,
        "enableServiceLinks": False,
        "securityContext": {
            "runAsNonRoot": True,
            **({} if settings.assigned_user_ids else {"runAsUser": USER, "runAsGroup": USER}),
            "seccompProfile": {"type": "RuntimeDefault"},
        },
        "imagePullSecrets": [secret.to_json() for secret in workloads.image_pull_secrets],
        "nodeSelector": dict(workloads.node_selector),
        "tolerations": [toleration.to_json() for toleration in workloads.tolerations],
    }


def placed_pod(sandbox: Sandbox, settings: Settings) -> Object:
    """On the nodes, and with the isolation, that a campaign chose for its sandboxes."""
    pod = hardened_pod(settings)
    pod["nodeSelector"] |= sandbox.node_selector
    pod["tolerations"] += [toleration.to_json() for toleration in sandbox.tolerations]
    pod["imagePullSecrets"] += [secret.to_json() for secret in sandbox.image_pull_secrets]
    if sandbox.runtime_class_name:
        pod["runtimeClassName"] = sandbox.runtime_class_name
    return pod


def hardened_container(
    name: str, command: list[str], resources: Resources, settings: Settings, image: str | None = None
) -> Object:
    return {
        "name": name,
        "image": image or settings.image,
        # Also for `latest`, whose default of Always could change the image between a baseline and its rivals.
        "imagePullPolicy": settings.pull_policy,
        "command": [_literal(word) for word in command],
        "resources": resources.to_json(),
        # This puts the end of a crashed container's log into the pod's status, and so into the campaign's.
        "terminationMessagePolicy": "FallbackToLogsOnError",
        "securityContext": {
            "allowPrivilegeEscalation": False,
            "readOnlyRootFilesystem": True,
            "capabilities": {"drop": ["ALL"]},
        },
    }


def environment(variables: Mapping[str, str]) -> list[Object]:
    # An image need not have an account for our user, and libraries look for a name and a home.
    defaults = {"HOME": "/tmp", "USER": "collegium", "PYTHONUNBUFFERED": "1"}
    return [{"name": name, "value": _literal(value)} for name, value in {**defaults, **variables}.items()]


def platform_environment(
    campaign: Campaign, token_secret: str, settings: Settings, more: Mapping[str, str]
) -> list[Object]:
    """For a container that talks to the archive and the gateway."""
    addresses = {
        "COLLEGIUM_ARCHIVE_URL": settings.url(settings.archive),
        "COLLEGIUM_GATEWAY_URL": settings.url(settings.gateway),
        "COLLEGIUM_CAMPAIGN": campaign.metadata.uid,
    }
    return [*environment({**addresses, **more}), token_variable("COLLEGIUM_TOKEN", token_secret)]


def token_variable(name: str, token_secret: str) -> Object:
    return {"name": name, "valueFrom": {"secretKeyRef": {"name": token_secret, "key": "token"}}}


def mount(volume: str, path: str, *, read_only: bool = False) -> Object:
    return {"name": volume, "mountPath": path, "readOnly": read_only}


def _literal(text: str) -> str:
    """Kubernetes expands $(NAME) in commands and values, and reads $$ as $."""
    return text.replace("$", "$$")

"""Looks up what a campaign names in its namespace: its task's ConfigMap, its claims and its pull secrets."""

from base64 import b64decode

from collegium.api.base import CollegiumError, Reason
from collegium.api.campaign import Campaign
from collegium.api.task import TaskFiles
from collegium_operator import naming
from collegium_operator.api_server import CLAIMS, CONFIG_MAPS, SECRETS, ApiServer


def task_files(api: ApiServer, namespace: str, name: str) -> TaskFiles | Reason:
    config_map = api.get(CONFIG_MAPS, namespace, name)
    if config_map is None:
        return Reason(
            reason="TaskNotFound",
            message=f"The ConfigMap {name} is not in the namespace {namespace}. "
            f"Make it with `kubectl create configmap {name} --namespace {namespace} --from-file FOLDER`.",
        )
    texts = {path: text.encode() for path, text in config_map.get("data", {}).items()}
    binaries = {path: b64decode(data) for path, data in config_map.get("binaryData", {}).items()}
    try:
        return TaskFiles.parse({"files": texts | binaries}, f"ConfigMap {name}")
    except CollegiumError as error:
        return Reason(reason="InvalidTask", message=f"{error}. Remove that key.")


def unshared(api: ApiServer, campaign: Campaign) -> Reason | None:
    """The operator may mount anything, so without this check a Campaign would lend its author that right."""
    sandbox, namespace = campaign.spec.sandbox, campaign.metadata.namespace
    named = [
        (CLAIMS, "persistentvolumeclaim", name)
        for name in (sandbox.data.public, sandbox.data.private)
        if name
    ]
    named += [(SECRETS, "secret", secret.name) for secret in sandbox.image_pull_secrets]
    for kind, word, name in named:
        found = api.get(kind, namespace, name, only_metadata=True)
        if found is None or found["metadata"].get("labels", {}).get(naming.SHARED) != "true":
            # One message for both cases, which tells a campaign's author nothing about others' Secrets.
            return Reason(
                reason="NotShared",
                message=f"The {word} {name} is missing, or not shared with campaigns. Share it with "
                f"`kubectl label {word} {name} --namespace {namespace} {naming.SHARED}=true`.",
            )
    return None

"""The claims that outlast pods: a namespace's installed packages, and a campaign's checkpoints."""

from collegium.api.campaign import Campaign
from collegium.api.task import TaskNeeds
from collegium_operator import naming
from collegium_operator.api_server import Object
from collegium_operator.children.pod import mount
from collegium_operator.settings import Settings, Storage

PACKAGES, CHECKPOINTS = "/collegium/packages", "/checkpoints"
PACKAGES_CLAIM = "collegium-packages"


def claims(campaign: Campaign, needs: TaskNeeds, settings: Settings) -> list[Object]:
    """The one for packages has no owner, since later campaigns use what it holds."""
    wanted = []
    if needs.requirements:
        metadata = {
            "name": PACKAGES_CLAIM,
            "namespace": campaign.metadata.namespace,
            "labels": naming.MANAGED,
        }
        wanted.append(_claim(metadata, settings.packages.storage))
    if needs.checkpoint:
        metadata = naming.child_metadata(campaign, _checkpoints_claim(campaign))
        wanted.append(_claim(metadata, settings.workloads.checkpoints))
    return wanted


def packages_link(campaign: Campaign) -> str:
    return f"{PACKAGES}/campaigns/{campaign.metadata.uid}"


def with_packages(pod: Object, campaign: Campaign, containers: list[Object]) -> None:
    """Each of the containers is a referee or a cell, and gets them read-only."""
    pod["volumes"].append(_volume("packages", PACKAGES_CLAIM, read_only=True))
    for container in containers:
        container["command"] += ["--packages", packages_link(campaign)]
        container["volumeMounts"].append(mount("packages", PACKAGES, read_only=True))


def with_checkpoints(pod: Object, campaign: Campaign, cell: Object) -> None:
    mount_writable(pod, cell, _checkpoints_claim(campaign), CHECKPOINTS)
    cell["command"] += ["--checkpoints", CHECKPOINTS]


def mount_writable(pod: Object, container: Object, claim: str, path: str) -> None:
    # A new volume belongs to root. A cluster that assigns the user assigns this group too.
    if group := pod["securityContext"].get("runAsGroup"):
        pod["securityContext"] |= {"fsGroup": group, "fsGroupChangePolicy": "OnRootMismatch"}
    pod["volumes"].append(_volume("lasting", claim, read_only=False))
    container["volumeMounts"].append(mount("lasting", path))


def _checkpoints_claim(campaign: Campaign) -> str:
    return naming.child_name(campaign, "checkpoints", "checkpoints")


def _volume(name: str, claim: str, read_only: bool) -> Object:
    return {"name": name, "persistentVolumeClaim": {"claimName": claim, "readOnly": read_only}}


def _claim(metadata: Object, storage: Storage) -> Object:
    spec: Object = {"accessModes": storage.access_modes, "resources": {"requests": {"storage": storage.size}}}
    if storage.storage_class_name:
        spec["storageClassName"] = storage.storage_class_name
    return {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": metadata, "spec": spec}

"""A sandbox's pod: the referee with the token and the labels, the cell with the candidate and the GPUs."""

from collegium.api.campaign import Campaign
from collegium.api.task import TaskNeeds
from collegium_operator.api_server import Object
from collegium_operator.children import storage
from collegium_operator.children.cell import (
    DATA,
    SOCKET,
    cell,
    cell_volumes,
    claimed,
    common_mounts,
    image_of,
    launch,
    runtime,
)
from collegium_operator.children.pod import (
    NO_GPUS,
    hardened_container,
    mount,
    placed_pod,
    platform_environment,
)
from collegium_operator.children.resources import complete
from collegium_operator.settings import Settings

PRIVATE_DATA = "/private-data"


def sandbox_pod(campaign: Campaign, token_secret: str, settings: Settings, needs: TaskNeeds) -> Object:
    sandbox = campaign.spec.sandbox
    referee = _referee(campaign, token_secret, settings)
    own_cell = cell("cell", sandbox, complete(sandbox.resources, settings.workloads.cell), settings)
    own_volumes = [{"name": "referee-tmp", "emptyDir": {}}, *claimed("private-data", sandbox.data.private)]
    pod = placed_pod(sandbox, settings) | {
        "containers": [referee, own_cell],
        "volumes": cell_volumes(sandbox) + own_volumes,
    }
    # Collegium's own image has its code already, and an init container delays a pod by a second or more.
    if image_of(sandbox, settings) != settings.image:
        pod["initContainers"] = [runtime(settings)]
    if needs.requirements:
        storage.with_packages(pod, campaign, [referee, own_cell])
    if needs.checkpoint:
        storage.with_checkpoints(pod, campaign, own_cell)
    return pod


def _referee(campaign: Campaign, token_secret: str, settings: Settings) -> Object:
    sandbox = campaign.spec.sandbox
    variables, mounts = dict(NO_GPUS), common_mounts("referee-tmp", sandbox)
    if sandbox.data.public:
        variables["DATA"] = DATA
    if sandbox.data.private:
        variables["PRIVATE_DATA"] = PRIVATE_DATA
        mounts.append(mount("private-data", PRIVATE_DATA, read_only=True))
    idle, tenure = settings.workloads.sandbox_idle_seconds, settings.workloads.sandbox_tenure_seconds
    command = launch("collegium_referee", "--socket", SOCKET, "--idle", str(idle), "--tenure", str(tenure))
    return hardened_container(
        "referee", command, settings.workloads.referee, settings, image_of(sandbox, settings)
    ) | {
        "env": platform_environment(campaign, token_secret, settings, variables),
        "volumeMounts": mounts,
    }

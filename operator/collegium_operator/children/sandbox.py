"""A sandbox's pod: the referee with the token and the labels, the cell with the candidate and the GPUs."""

from collegium.api.campaign import Campaign
from collegium_operator.api_server import Object
from collegium_operator.children.cell import (
    DATA,
    SOCKET,
    cell,
    cell_volumes,
    claimed,
    common_mounts,
    installer,
    launch,
)
from collegium_operator.children.pod import (
    NO_GPUS,
    hardened_container,
    hardened_pod,
    mount,
    platform_environment,
)
from collegium_operator.children.resources import complete
from collegium_operator.settings import Settings

PRIVATE_DATA = "/private-data"


def sandbox_pod(campaign: Campaign, token_secret: str, settings: Settings) -> Object:
    sandbox = campaign.spec.sandbox
    pod = hardened_pod(settings)
    pod["nodeSelector"] |= sandbox.node_selector
    pod["tolerations"] += [toleration.to_json() for toleration in sandbox.tolerations]
    pod["imagePullSecrets"] += [secret.to_json() for secret in sandbox.image_pull_secrets]
    if sandbox.runtime_class_name:
        pod["runtimeClassName"] = sandbox.runtime_class_name
    resources = complete(sandbox.resources, settings.workloads.cell)
    own_volumes = [{"name": "referee-tmp", "emptyDir": {}}, *claimed("private-data", sandbox.data.private)]
    return pod | {
        "initContainers": [installer(settings)],
        "containers": [
            _referee(campaign, token_secret, settings),
            cell("cell", sandbox, resources, settings),
        ],
        "volumes": cell_volumes(sandbox) + own_volumes,
    }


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
    return hardened_container("referee", command, settings.workloads.referee, settings, sandbox.image) | {
        "env": platform_environment(campaign, token_secret, settings, variables),
        "volumeMounts": mounts,
    }

"""A sandbox's pod: the referee with the token and the labels, the cell with the candidate and the GPUs."""

from kubernetes.utils import parse_quantity

from collegium.api.campaign import Campaign, Sandbox
from collegium_operator.api_server import Object
from collegium_operator.children.pod import (
    NO_GPUS,
    VISIBLE_GPUS,
    environment,
    hardened_container,
    hardened_pod,
    mount,
    platform_environment,
)
from collegium_operator.children.resources import complete, memory_limit
from collegium_operator.settings import Settings

LIBRARY = "/collegium/lib"
SOCKET_FOLDER = "/collegium/socket"
SOCKET = f"{SOCKET_FOLDER}/cell.sock"
SCRATCH = "/scratch"
DATA = "/data"
PRIVATE_DATA = "/private-data"

# Setting PYTHONPATH in the pod's spec would replace the image's own.
LAUNCHER = (
    "import os, sys; "
    "os.environ['PYTHONPATH'] = os.pathsep.join(filter(None, [sys.argv[1], os.environ.get('PYTHONPATH')])); "
    "os.execv(sys.executable, [sys.executable, '-m', *sys.argv[2:]])"
)


def sandbox_pod(campaign: Campaign, token_secret: str, settings: Settings) -> Object:
    sandbox = campaign.spec.sandbox
    pod = hardened_pod(settings)
    pod["nodeSelector"] |= sandbox.node_selector
    pod["tolerations"] += [toleration.to_json() for toleration in sandbox.tolerations]
    pod["imagePullSecrets"] += [secret.to_json() for secret in sandbox.image_pull_secrets]
    if sandbox.runtime_class_name:
        pod["runtimeClassName"] = sandbox.runtime_class_name
    return pod | {
        "initContainers": [_installer(settings)],
        "containers": [_referee(campaign, token_secret, settings), _cell(sandbox, settings)],
        "volumes": _volumes(sandbox),
    }


def _installer(settings: Settings) -> Object:
    command = ["python", "-m", "collegium_operator.install_runtime", LIBRARY]
    return hardened_container("install", command, settings.workloads.referee, settings) | {
        "volumeMounts": [mount("library", LIBRARY)]
    }


def _referee(campaign: Campaign, token_secret: str, settings: Settings) -> Object:
    sandbox = campaign.spec.sandbox
    variables, mounts = dict(NO_GPUS), _common_mounts("referee-tmp", sandbox)
    if sandbox.data.public:
        variables["DATA"] = DATA
    if sandbox.data.private:
        variables["PRIVATE_DATA"] = PRIVATE_DATA
        mounts.append(mount("private-data", PRIVATE_DATA, read_only=True))
    idle, tenure = settings.workloads.sandbox_idle_seconds, settings.workloads.sandbox_tenure_seconds
    command = _launch("collegium_referee", "--socket", SOCKET, "--idle", str(idle), "--tenure", str(tenure))
    return hardened_container("referee", command, settings.workloads.referee, settings, sandbox.image) | {
        "env": platform_environment(campaign, token_secret, settings, variables),
        "volumeMounts": mounts,
    }


def _cell(sandbox: Sandbox, settings: Settings) -> Object:
    resources = complete(sandbox.resources, settings.workloads.cell)
    variables = {variable.name: variable.value for variable in sandbox.env if variable.name != VISIBLE_GPUS}
    command = _launch("collegium_cell", "--socket", SOCKET, "--scratch", SCRATCH, "--container")
    if not any(name.startswith("nvidia.com/") for name in resources.limits):
        variables |= NO_GPUS
    if memory := memory_limit(resources):
        command += ["--memory", str(memory)]
    if disk := resources.limits.get("ephemeral-storage"):
        # At the limit itself the kubelet evicts the pod, and nobody is left to blame the candidate.
        command += ["--disk", str(int(parse_quantity(disk)) * 9 // 10)]
    if sandbox.network == "Loopback":
        command.append("--loopback")
    if sandbox.data.public:
        command += ["--data", DATA]
        variables["DATA"] = DATA
    return hardened_container("cell", command, resources, settings, sandbox.image) | {
        "env": environment(variables),
        "volumeMounts": [
            *_common_mounts("cell-tmp", sandbox),
            mount("scratch", SCRATCH),
            mount("shm", "/dev/shm"),
        ],
    }


def _launch(module: str, *arguments: str) -> list[str]:
    return ["python3", "-c", LAUNCHER, LIBRARY, module, *arguments]


def _common_mounts(tmp: str, sandbox: Sandbox) -> list[Object]:
    mounts = [mount("library", LIBRARY, read_only=True), mount("socket", SOCKET_FOLDER), mount(tmp, "/tmp")]
    return [*mounts, mount("data", DATA, read_only=True)] if sandbox.data.public else mounts


def _volumes(sandbox: Sandbox) -> list[Object]:
    folders = ("library", "socket", "referee-tmp", "cell-tmp", "scratch")
    claims = {"data": sandbox.data.public, "private-data": sandbox.data.private}
    return [
        *({"name": name, "emptyDir": {}} for name in folders),
        # Without a size limit it may be as large as the cell's memory, against which it counts.
        {"name": "shm", "emptyDir": {"medium": "Memory"}},
        *(
            {"name": name, "persistentVolumeClaim": {"claimName": claim, "readOnly": True}}
            for name, claim in claims.items()
            if claim
        ),
    ]

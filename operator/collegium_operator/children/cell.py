"""A cell's container and what it needs in its pod, which is a sandbox's or an agent's."""

from kubernetes.utils import parse_quantity

from collegium.api.campaign import Sandbox
from collegium.api.kubernetes import Resources
from collegium_operator.api_server import Object
from collegium_operator.children.pod import NO_GPUS, VISIBLE_GPUS, environment, hardened_container, mount
from collegium_operator.children.resources import memory_limit
from collegium_operator.settings import Settings

LIBRARY = "/collegium/lib"
SOCKET_FOLDER = "/collegium/socket"
SOCKET = f"{SOCKET_FOLDER}/cell.sock"
SCRATCH = "/scratch"
DATA = "/data"

# Setting PYTHONPATH in the pod's spec would replace the image's own.
LAUNCHER = (
    "import os, sys; "
    "os.environ['PYTHONPATH'] = os.pathsep.join(filter(None, [sys.argv[1], os.environ.get('PYTHONPATH')])); "
    "os.execv(sys.executable, [sys.executable, '-m', *sys.argv[2:]])"
)


def image_of(sandbox: Sandbox, settings: Settings) -> str:
    asked = sandbox.resources.requests | sandbox.resources.limits
    needs_cuda = sandbox.resources.gpus and any(kind.startswith("nvidia.com/") for kind in asked)
    return sandbox.image or (needs_cuda and settings.cuda_image) or settings.image


def runtime(settings: Settings, *options: str) -> Object:
    """The init container that brings Collegium's part into a pod of any image."""
    command = ["python", "-m", "collegium_operator.install_runtime", LIBRARY, *options]
    return hardened_container("install", command, settings.workloads.referee, settings) | {
        "volumeMounts": [mount("library", LIBRARY)]
    }


def cell(name: str, sandbox: Sandbox, resources: Resources, settings: Settings, *options: str) -> Object:
    variables = {variable.name: variable.value for variable in sandbox.env if variable.name != VISIBLE_GPUS}
    command = launch("collegium_cell", "--socket", SOCKET, "--scratch", SCRATCH, "--container", *options)
    if not any(kind.startswith("nvidia.com/") for kind in resources.limits):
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
    return hardened_container(name, command, resources, settings, image_of(sandbox, settings)) | {
        "env": environment(variables),
        "volumeMounts": [
            *common_mounts("cell-tmp", sandbox),
            mount("scratch", SCRATCH),
            mount("shm", "/dev/shm"),
        ],
    }


def launch(module: str, *arguments: str) -> list[str]:
    return ["python3", "-c", LAUNCHER, LIBRARY, module, *arguments]


def common_mounts(tmp: str, sandbox: Sandbox) -> list[Object]:
    mounts = [mount("library", LIBRARY, read_only=True), mount("socket", SOCKET_FOLDER), mount(tmp, "/tmp")]
    return [*mounts, mount("data", DATA, read_only=True)] if sandbox.data.public else mounts


def cell_volumes(sandbox: Sandbox) -> list[Object]:
    return [
        *({"name": name, "emptyDir": {}} for name in ("library", "socket", "cell-tmp", "scratch")),
        # Without a size limit it may be as large as the cell's memory, against which it counts.
        {"name": "shm", "emptyDir": {"medium": "Memory"}},
        *claimed("data", sandbox.data.public),
    ]


def claimed(name: str, claim: str | None) -> list[Object]:
    return [{"name": name, "persistentVolumeClaim": {"claimName": claim, "readOnly": True}}] if claim else []

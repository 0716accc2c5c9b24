"""The pod that installs a task's requirements. It has the sandbox's image, and no token, label or data."""

from collegium.api.campaign import Campaign
from collegium_operator.api_server import Object
from collegium_operator.children import storage
from collegium_operator.children.cell import LIBRARY, image_of, launch, runtime
from collegium_operator.children.pod import NO_GPUS, environment, hardened_container, mount, placed_pod
from collegium_operator.settings import Settings

CONTAINER = "installer"
CA_FOLDER = "/collegium/ca"


def installer_pod(campaign: Campaign, requirements: list[str], settings: Settings) -> Object:
    sandbox, packages = campaign.spec.sandbox, settings.packages
    command = launch(
        "collegium_cell.packages",
        f"--uv={LIBRARY}/uv",
        f"--store={storage.PACKAGES}/installed",
        f"--link={storage.packages_link(campaign)}",
        *["--allow-source"] * packages.allow_source,
        *requirements,
    )
    image = image_of(sandbox, settings)
    container: Object = hardened_container(
        CONTAINER, command, settings.workloads.referee, settings, image
    ) | {
        "env": environment({"UV_DEFAULT_INDEX": packages.index, **NO_GPUS}),
        "volumeMounts": [mount("library", LIBRARY, read_only=True), mount("tmp", "/tmp")],
    }
    # Where the sandboxes will be, since a volume may be tied to the node that first uses it.
    pod = placed_pod(sandbox, settings) | {
        "initContainers": [runtime(settings, "--with-uv")],
        "containers": [container],
        "volumes": [{"name": name, "emptyDir": {}} for name in ("library", "tmp")],
    }
    if settings.ca_bundle.config_map:
        pod["volumes"].append({"name": "ca", "configMap": {"name": settings.ca_bundle.config_map}})
        container["volumeMounts"].append(mount("ca", CA_FOLDER, read_only=True))
        container["env"].append({"name": "SSL_CERT_FILE", "value": f"{CA_FOLDER}/{settings.ca_bundle.key}"})
    storage.mount_writable(pod, container, storage.PACKAGES_CLAIM, storage.PACKAGES)
    return pod

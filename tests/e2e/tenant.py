"""A namespace, and what its people do there."""

import json
import os
from base64 import b64decode
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex
from typing import Any

import yaml

from collegium.api.campaign import Campaign
from collegium.api.status import FINISHED, CampaignStatus
from collegium.client import Archive
from collegium_cli import cluster
from tests.e2e.commands import COLLEGIUM, eventually, run

IMAGE = os.environ.get("COLLEGIUM_E2E_IMAGE", "localhost/collegium:dev")
Object = dict[str, Any]
Objects = list[Object]

_COPY_FILES = """
import json, pathlib, sys
for name, text in json.loads(sys.argv[1]).items():
    path = pathlib.Path("/volume", name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
"""


class Tenant:
    def __init__(self, namespace: str) -> None:
        self.namespace = namespace

    def create(self) -> None:
        labels = {"pod-security.kubernetes.io/enforce": "restricted"}
        self.apply(
            {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": self.namespace, "labels": labels}}
        )

    def kubectl(self, *arguments: str, stdin: str | None = None) -> str:
        return run("kubectl", "--namespace", self.namespace, *arguments, stdin=stdin)

    def collegium(self, *arguments: str | Path) -> str:
        return run(COLLEGIUM, *arguments, "--namespace", self.namespace)

    def archive(self) -> Archive:
        eventually(lambda: self.list("secrets", name="collegium-access"), "the collegium-access Secret")
        return cluster.connect(self.namespace)[0]

    def token(self) -> str:
        """The one that its Secret holds now."""
        self.archive()
        return b64decode(self.get("secret", "collegium-access")["data"]["token"]).decode()

    def secret(self, name: str, **values: str) -> None:
        self.apply({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}, "stringData": values})

    def kubeconfig_of(self, account: str, folder: Path) -> str:
        """Makes a service account, and a kubeconfig in which it is the user."""
        self.kubectl("create", "serviceaccount", account)
        config = yaml.safe_load(self.kubectl("config", "view", "--minify", "--flatten"))
        config["users"][0]["user"] = {"token": self.kubectl("create", "token", account).strip()}
        config["contexts"][0]["context"]["namespace"] = self.namespace
        (folder / account).write_text(yaml.safe_dump(config))
        return str(folder / account)

    def apply(self, *manifests: Object | str) -> None:
        texts = [manifest if isinstance(manifest, str) else json.dumps(manifest) for manifest in manifests]
        self.kubectl("apply", "--filename=-", stdin="".join(f"# manifest\n{text}\n---\n" for text in texts))

    def patch(self, kind: str, name: str, **spec: Any) -> None:
        self.kubectl("patch", kind, name, "--type=merge", "--patch", json.dumps({"spec": spec}))

    def get(self, kind: str, name: str) -> Object:
        return json.loads(self.kubectl("get", kind, name, "--output=json"))

    def list(self, kind: str, selector: str = "", name: str = "") -> Objects:
        by_name = [f"--field-selector=metadata.name={name}"] if name else []
        return json.loads(self.kubectl("get", kind, f"--selector={selector}", *by_name, "--output=json"))[
            "items"
        ]

    def running_pods(self, role: str) -> Objects:
        pods = self.list("pods", f"collegium.dev/role={role}")
        return [
            p for p in pods if p["status"]["phase"] == "Running" and "deletionTimestamp" not in p["metadata"]
        ]

    def config_map(self, name: str, files: Mapping[str, str]) -> None:
        self.apply({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": dict(files)})

    def claim(self, name: str, files: Mapping[str, str], shared: bool = True) -> None:
        """A PersistentVolumeClaim that holds these files."""
        labels = {"collegium.dev/shared": "true"} if shared else {}
        size = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "100Mi"}}}
        metadata = {"name": name, "labels": labels}
        self.apply({"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": metadata, "spec": size})
        self.run_pod(f"fill-{name}", _COPY_FILES, json.dumps(dict(files)), claim=name)

    def run_pod(self, name: str, program: str, *arguments: str, claim: str | None = None) -> None:
        """Runs a Python program to its successful end, with the claim at /volume."""
        container = {
            "name": "main",
            "image": IMAGE,
            "imagePullPolicy": "IfNotPresent",
            "command": ["python", "-c", program, *(text.replace("$", "$$") for text in arguments)],
            "securityContext": {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}},
            "volumeMounts": [{"name": "volume", "mountPath": "/volume"}],
        }
        volume = {"persistentVolumeClaim": {"claimName": claim}} if claim else {"emptyDir": {}}
        spec = {
            "restartPolicy": "Never",
            "automountServiceAccountToken": False,
            "securityContext": {
                "runAsNonRoot": True,
                "fsGroup": 65532,
                "seccompProfile": {"type": "RuntimeDefault"},
            },
            "containers": [container],
            "volumes": [{"name": "volume", **volume}],
        }
        self.apply({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}, "spec": spec})
        self.kubectl("wait", f"pod/{name}", "--for=jsonpath={.status.phase}=Succeeded", "--timeout=3m")
        self.kubectl("delete", "pod", name)

    def lab(self, name: str = "tuners", **spec: Any) -> None:
        self.apply(resource("ResearchLab", name, {"workflow": "Mutate"} | spec))

    def start(self, name: str, **spec: Any) -> None:
        defaults = {"goal": "Raise the score.", "labs": [{"name": "tuners"}], "task": {"builtin": "digits"}}
        self.apply(resource("Campaign", name, defaults | spec))

    def campaign(self, name: str) -> Campaign:
        return Campaign.parse(self.get("campaign", name), name)

    def wait(
        self, name: str, holds: Callable[[CampaignStatus], object], timeout: float = 240
    ) -> CampaignStatus:
        """The first status of the current spec for which `holds` is true."""

        def probe() -> CampaignStatus | None:
            campaign = self.campaign(name)
            status = campaign.status
            if status.observed_generation != campaign.metadata.generation:
                return None
            if holds(status):
                return status
            assert status.phase not in FINISHED, f"{name} ended first: {status.to_json()}"
            return None

        return eventually(probe, f"the campaign {name}", timeout)

    def stalled(self, name: str, reason: str) -> str:
        """Waits until the campaign is stalled for this reason, and gives the message."""
        status = self.wait(name, lambda status: (why := status.holds("Stalled")) and why.reason == reason)
        return status.holds("Stalled").message

    def finished(self, name: str, timeout: float = 600) -> CampaignStatus:
        return self.wait(name, lambda status: status.phase in FINISHED, timeout)


@contextmanager
def new_tenant() -> Iterator[Tenant]:
    tenant = Tenant(f"e2e-{token_hex(4)}")
    tenant.create()
    try:
        yield tenant
    finally:
        tenant.kubectl("delete", "campaigns", "--all", "--wait=false")
        tenant.kubectl("delete", "namespace", tenant.namespace, "--wait=false")


def with_token(archive: Archive, token: str) -> Archive:
    """The same way into the archive, with a token that is never renewed."""
    return Archive(archive.url, token, http=archive._http)


def resource(kind: str, name: str, spec: Object) -> Object:
    return {"apiVersion": "collegium.dev/v1alpha1", "kind": kind, "metadata": {"name": name}, "spec": spec}

"""What this machine gives a sandbox, in place of a pod."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass, field, replace
from pathlib import Path

from uv import find_uv_bin

from collegium.api.base import CollegiumError
from collegium.api.campaign import Sandbox
from collegium_cli.local.gpus import GpuPool

_CLUSTER_ONLY = {
    "image",
    "runtime_class_name",
    "node_selector",
    "tolerations",
    "image_pull_secrets",
    "queue_name",
    "priority_class_name",
    "affinity",
    "labels",
    "annotations",
}


@dataclass(frozen=True)
class Machine:
    data: Path | None = None
    private_data: Path | None = None
    unconfined: bool = False
    hidden: tuple[Path, ...] = ()
    """What candidates may not read, wherever it lies."""
    allow_source: bool = False
    gpus: GpuPool = field(default_factory=GpuPool)

    def hiding(self, *paths: str | Path | None) -> "Machine":
        """Takes arguments as they were given: one may be absent, or the name of a built-in task."""
        found = (Path(path) for path in paths if path and Path(path).exists())
        return replace(self, hidden=(*self.hidden, *found))

    def require_confinement(self) -> None:
        if self.unconfined:
            return
        check = subprocess.run(
            [sys.executable, "-P", "-m", "collegium_cell", "--check"], capture_output=True, text=True
        )
        if check.returncode:
            raise CollegiumError(
                f"Candidates cannot be confined here: {(check.stdout + check.stderr).strip()}\n"
                "Run Collegium's image instead, built from its checkout:\n"
                "  docker build -t collegium .\n"
                '  docker run --rm --user "$(id -u)" -v "$PWD:/work" -w /work collegium run FILE\n'
                "Or pass --unconfined, which lets generated code do whatever you can."
            )

    def require_data(self, sandbox: Sandbox) -> None:
        for claim, folder, flag in (
            (sandbox.data.public, self.data, "--data"),
            (sandbox.data.private, self.private_data, "--private-data"),
        ):
            if claim and folder is None:
                raise CollegiumError(
                    f"The campaign reads the claim {claim}. Give a folder for it with {flag} DIR."
                )

    def arguments(self, sandbox: Sandbox, state: Path) -> list[str]:
        """For a referee or an agent, which passes them on to its cell."""
        arguments = ["--local"]
        for path in (state, *self.hidden, *([self.private_data] if self.private_data else [])):
            arguments += ["--hide", str(path.absolute())]
        for variable in sandbox.env:
            arguments += ["--env", f"{variable.name}={variable.value}"]
        if memory := sandbox.resources.limits.get("memory"):
            from kubernetes.utils import parse_quantity  # Slow to import, and seldom needed.

            arguments += ["--memory", str(int(parse_quantity(memory)))]
        if sandbox.network == "Loopback":
            arguments += ["--loopback", *["--datagrams"] * bool(self.gpus.present)]
        arguments += _rust_toolchain()
        if self.unconfined:
            arguments.append("--unconfined")
        return arguments

    def installer(self, requirements: list[str], link: Path) -> list[str]:
        """The arguments of `collegium_cell.packages`. All of a user's campaigns share one store."""
        store = os.environ.get("COLLEGIUM_PACKAGES") or Path.home() / ".cache/collegium/packages"
        options = [f"--uv={find_uv_bin()}", f"--store={store}", f"--link={link}"]
        return [*options, *["--allow-source"] * self.allow_source, *requirements]

    def environment(self) -> dict[str, str]:
        folders = {"DATA": self.data, "PRIVATE_DATA": self.private_data}
        return {name: str(folder.absolute()) for name, folder in folders.items() if folder}


def _rust_toolchain() -> list[str]:
    """rustup keeps it in the home folder. Cargo's own folder stays closed, since it may hold a token."""
    home, cargo = Path(os.environ.get("RUSTUP_HOME") or Path.home() / ".rustup"), shutil.which("cargo")
    if not (cargo and home.is_dir()):
        return []
    return [f"--allow={home}", f"--allow={Path(cargo).parent}", "--env", f"RUSTUP_HOME={home}"]


def ignored(sandbox: Sandbox) -> list[str]:
    """The fields that are set, and mean nothing without a cluster."""
    return list(sandbox.model_dump(include=_CLUSTER_ONLY, exclude_defaults=True))

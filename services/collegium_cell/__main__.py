"""Starts a cell, or checks whether this system can confine one."""

from __future__ import annotations

import argparse
import io
import os
import signal
import socket
import sys
from contextlib import ExitStack
from pathlib import Path

from collegium_cell import limits, packages, scratch
from collegium_cell.confinement.support import landlock_abi, why_unconfinable
from collegium_cell.server import CellServer, CellSettings

_REFEREE_SECONDS = 600


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="collegium_cell", description=__doc__)
    mode = parser.add_mutually_exclusive_group(required=True)
    mode.add_argument("--socket", type=Path, help="where to wait for the pod's referee")
    mode.add_argument("--descriptor", type=int, help="an open connection to a local referee")
    mode.add_argument(
        "--check", action="store_true", help="exit 0 if this system can confine, or say why not"
    )
    parser.add_argument("--scratch", type=Path, help="the folder under which runs write")
    parser.add_argument("--memory", type=int, help="a run's bytes of memory")
    parser.add_argument("--disk", type=int, help="a run's bytes of disk")
    parser.add_argument("--data", type=Path, default=os.environ.get("DATA"), help="what runs read at $DATA")
    parser.add_argument("--hide", type=Path, action="append", default=[], help="a path that no run may read")
    parser.add_argument("--allow", type=Path, action="append", default=[], help="more that runs may read")
    parser.add_argument("--packages", type=Path, help="what was installed for the task")
    parser.add_argument("--checkpoints", type=Path, help="where runs' folders outlast this cell")
    parser.add_argument("--datagrams", action="store_true", help="allow Unix datagrams, which NCCL needs")
    parser.add_argument("--workspace", action="store_true", help="serve an agent's tools, with no GPU")
    parser.add_argument("--loopback", action="store_true", help="let a run's processes talk over TCP")
    parser.add_argument("--container", action="store_true", help="the image and /dev/shm are this cell's own")
    parser.add_argument("--unconfined", action="store_true", help="run candidates with no confinement")
    return parser.parse_args()


def await_referee(path: Path, seconds: float | None) -> socket.socket:
    """Takes one connection and removes the socket, so that no candidate can find it."""
    path.unlink(missing_ok=True)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(path))
        listener.listen(1)
        listener.settimeout(seconds)
        try:
            return listener.accept()[0]
        except socket.timeout:
            sys.exit(f"no referee connected to {path} in {seconds} s; see the referee's log")
        finally:
            path.unlink()


def set_environment(arguments: argparse.Namespace) -> None:
    python = Path(sys.executable).parent
    os.environ["PATH"] = os.pathsep.join([str(python), os.environ.get("PATH", os.defpath)])
    if arguments.packages:
        arguments.packages = packages.find(arguments.packages)
        os.environ.update(packages.environment(arguments.packages))
        sys.path.insert(0, str(arguments.packages))
    os.environ.update(PYTHONUNBUFFERED="1", PYTHONDONTWRITEBYTECODE="1")
    # PyTorch asks who the user is, and a pod's user may have no name.
    os.environ.setdefault("USER", "candidate")
    # Git refuses to run if it cannot read /etc/gitconfig, which may hold credentials.
    os.environ.setdefault("GIT_CONFIG_NOSYSTEM", "1")
    # So does `cargo init`, which heeds no such setting. Offline, Cargo uses the crates that it is lent.
    os.environ.setdefault("CARGO_CARGO_NEW_VCS", "none")
    os.environ.setdefault("CARGO_NET_OFFLINE", "true")
    sys.dont_write_bytecode = True
    if arguments.data:
        os.environ["DATA"] = str(arguments.data.resolve())
    if arguments.loopback:
        for name in ("GLOO_SOCKET_IFNAME", "NCCL_SOCKET_IFNAME"):
            os.environ.setdefault(name, "lo" if sys.platform == "linux" else "lo0")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", line_buffering=True)


def main() -> None:
    arguments = parse_arguments()
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    lack = "--unconfined was given" if arguments.unconfined else why_unconfinable()
    if arguments.check:
        print(lack or f"Candidates are confined by Landlock (ABI {landlock_abi()}) and seccomp.")
        sys.exit(1 if lack else 0)
    in_pod = arguments.socket is not None
    if lack and not in_pod and not arguments.unconfined:
        sys.exit(f"Candidates cannot be confined here: {lack}. Use Collegium's image, or pass --unconfined.")
    if arguments.workspace and arguments.container:
        # The container may have been started again, in a pod that has kept its volumes.
        scratch.wipe(arguments.scratch)
    if lack and in_pod and not arguments.workspace:
        print(f"This pod takes one run, with only the pod to confine it: {lack}.", file=sys.stderr)
    set_environment(arguments)
    settings = CellSettings(
        scratch=arguments.scratch,
        limits=limits.choose(arguments.memory, arguments.disk, arguments.container),
        abi=0 if lack else landlock_abi(),
        container=arguments.container,
        loopback=arguments.loopback,
        single_run=in_pod and bool(lack or arguments.loopback),
        data=arguments.data,
        hidden=tuple(
            filter(
                None, [*arguments.hide, arguments.socket and arguments.socket.parent, arguments.checkpoints]
            )
        ),
        datagrams=arguments.datagrams,
        packages=arguments.packages,
        checkpoints=arguments.checkpoints,
        allowed=tuple(arguments.allow),
        workspace=arguments.workspace,
        unconfined=lack,
    )
    # An agent connects when its model first calls a tool.
    patience = None if arguments.workspace else _REFEREE_SECONDS
    referee = (
        await_referee(arguments.socket, patience) if in_pod else socket.socket(fileno=arguments.descriptor)
    )
    with referee, ExitStack() as cleanup:
        CellServer(referee, settings, cleanup).serve()


if __name__ == "__main__":
    main()

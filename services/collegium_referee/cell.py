"""A referee's or an agent's hold on its cell, in the pod's other container or in a local process."""

from __future__ import annotations

import argparse
import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import collegium_cell
from collegium_cell import wire
from collegium_referee.faults import Fatal, RunFailed

PACKAGES = Path(collegium_cell.__file__).resolve().parent.parent
_START_SECONDS = 600
_STOP_SECONDS = 120
_ALLOWED_VARIABLES = (
    *("PATH", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "TMPDIR", "HOME", "DATA", "LD_LIBRARY_PATH", "JAVA_HOME"),
    *(
        "CUDA_HOME",
        "CUDA_VISIBLE_DEVICES",
        "CUDA_DEVICE_ORDER",
        "HIP_VISIBLE_DEVICES",
        "ROCR_VISIBLE_DEVICES",
    ),
    *("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "COLLEGIUM_LANDLOCK_ABI"),
)


class CellLost(Exception):
    """The cell has died or hangs."""


class Ending(NamedTuple):
    status: int
    limit: str | None
    fault: str | None
    paused: bool
    wiped: bool
    reseeded: list[str]


class CellClient:
    def __init__(self, connection: socket.socket, in_pod: bool) -> None:
        self.is_in_pod = in_pod
        self._strained = False
        self.connection = connection
        self.lost = False
        self.hardware = ""
        self.packages: list[str] = []
        self.pins: list[str] = []
        self.gpu_fault: str | None = None
        self.single_run = False
        self.fault: str | None = None
        self.unconfined: str | None = None

    def prepare(self, bundle: dict[str, Any]) -> None:
        self.connection.settimeout(_START_SECONDS)
        self._send({"rules": bundle["rules"], "public": bundle["public"], "gpus": bundle.get("gpus")})

    def await_ready(self) -> None:
        facts = self._receive().header
        self.hardware, self.packages = facts["hardware"], facts["packages"]
        self.single_run, self.fault = facts["singleRun"], facts["fault"]
        self.unconfined, self.pins, self.gpu_fault = facts["unconfined"], facts["pins"], facts["gpuFault"]
        self.connection.settimeout(_STOP_SECONDS)

    def start(self, descriptors: list[int], outputs: list[str], **more: object) -> None:
        """`more` is `fresh`, to empty a workspace, or a run's `run`, `seed`, `reseed` and `keepCompiled`."""
        self._send({"do": "start", "outputs": outputs, **more}, descriptors)

    def forget(self, run: int) -> None:
        """Removes the run's checkpoints."""
        with suppress(CellLost):
            self._send({"do": "forget", "run": run})

    def stop(self, trace: bool) -> None:
        """With `trace`, the candidate first prints where it is."""
        self._send({"do": "stop", "trace": trace})

    def hear(self, outputs: dict[str, BinaryIO]) -> Ending | None:
        """Takes the cell's next word on the run. Of two outputs with one name the first is kept."""
        facts, _, descriptors = self._receive()
        if "output" in facts:
            outputs.setdefault(facts["output"], os.fdopen(descriptors[0], "rb"))
            return None
        self._strained = facts.get("strained", False)
        if "status" not in facts:
            return None
        return Ending(
            facts["status"],
            facts["limit"],
            facts.get("fault"),
            facts["paused"],
            facts["wiped"],
            facts.get("reseeded", []),
        )

    def loss(self) -> RunFailed:
        """Under cgroup v2 the kernel kills a container whole, so the cell cannot say it of itself."""
        if self.is_in_pod and self._strained:
            detail = "the candidate was killed with its container, for using too much memory"
            return RunFailed("crashed", f"{detail}; hold less data at once")
        return RunFailed("error", "the cell died during the run: it was shut down, evicted or killed", "lost")

    def _send(self, header: dict[str, Any], descriptors: list[int] | None = None) -> None:
        with self._noting_loss():
            wire.send(self.connection, header, descriptors=descriptors or ())

    def _receive(self) -> wire.Message:
        with self._noting_loss():
            return wire.receive(self.connection)

    @contextmanager
    def _noting_loss(self) -> Iterator[None]:
        try:
            yield
        except (wire.Closed, wire.Malformed):
            self.lost = True
            raise CellLost from None


def add_arguments(parser: argparse.ArgumentParser, required: bool) -> None:
    """Those that `connect` reads."""
    mode = parser.add_mutually_exclusive_group(required=required)
    mode.add_argument("--socket", type=Path, help="where the pod's cell listens")
    mode.add_argument("--local", action="store_true", help="start a cell on this machine")
    parser.add_argument("--packages", type=Path, help="what was installed for the task")
    group = parser.add_argument_group("with --local")
    group.add_argument("--memory", type=int, help="a run's bytes of memory")
    group.add_argument("--disk", type=int, help="a run's bytes of disk")
    group.add_argument("--loopback", action="store_true", help="let a run's processes talk over TCP")
    group.add_argument(
        "--env", type=_assignment, action="append", default=[], help="NAME=VALUE for candidates"
    )
    group.add_argument("--datagrams", action="store_true", help="allow Unix datagrams, which NCCL needs")
    group.add_argument("--checkpoints", type=Path, help="where runs' folders outlast the cell")
    group.add_argument("--allow", action="append", default=[], help="more that runs may read")
    group.add_argument("--hide", action="append", default=[], help="a path that no run may read")
    group.add_argument("--unconfined", action="store_true", help="run candidates with no confinement")


def connect(arguments: argparse.Namespace, more: Sequence[str] = ()) -> AbstractContextManager[CellClient]:
    """`more` are further options for a local cell."""
    if arguments.socket:
        return in_pod(arguments.socket)
    hidden = filter(None, [*arguments.hide, os.environ.get("PRIVATE_DATA")])
    given = vars(arguments)
    options = [
        *(f"--hide={Path(path).resolve()}" for path in hidden),
        *(f"--allow={path}" for path in arguments.allow),
        *(f"--{name}={given[name]}" for name in ("memory", "disk", "packages", "checkpoints") if given[name]),
        *(f"--{name}" for name in ("loopback", "datagrams", "unconfined") if given[name]),
    ]
    return local([*options, *more], dict(arguments.env))


def _assignment(text: str) -> tuple[str, str]:
    name, value = text.split("=", 1)
    return name, value


@contextmanager
def in_pod(path: Path) -> Iterator[CellClient]:
    deadline = time.monotonic() + _START_SECONDS
    while True:
        with socket.socket(socket.AF_UNIX) as connection:
            if connection.connect_ex(str(path)) == 0:
                yield CellClient(connection, in_pod=True)
                return
        if time.monotonic() > deadline:
            raise Fatal(f"no cell listens at {path} after {_START_SECONDS} s; see the cell's log")
        time.sleep(0.01)


@contextmanager
def local(options: list[str], variables: dict[str, str]) -> Iterator[CellClient]:
    """The cell has a session of its own, so that it can clear up however the referee is killed."""
    allowed = {name: os.environ[name] for name in _ALLOWED_VARIABLES if name in os.environ}
    ours, theirs = socket.socketpair()
    with theirs:
        process = subprocess.Popen(
            [sys.executable, "-m", "collegium_cell", "--descriptor", str(theirs.fileno()), *options],
            cwd=PACKAGES,
            env={**allowed, **variables},
            stdin=subprocess.DEVNULL,
            stdout=sys.stderr,
            pass_fds=[theirs.fileno()],
            start_new_session=True,
        )
    try:
        yield CellClient(ours, in_pod=False)
    finally:
        ours.close()
        end_process(process)


def end_process(process: subprocess.Popen[bytes]) -> None:
    """Waits for a process that has been hung up on. One that is still importing has to be told."""
    for insist, seconds in ((process.poll, 2), (process.terminate, _STOP_SECONDS), (process.kill, None)):
        insist()
        with suppress(subprocess.TimeoutExpired):
            process.wait(seconds)
            return

"""The fork server: prepares once for a task, then starts, watches and clears away one run after another."""

from __future__ import annotations

import importlib
import os
import select
import signal
import socket
import sys
import tempfile
import time
from base64 import b64decode
from contextlib import ExitStack, suppress
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from collegium_cell import (
    checkpoints,
    compiled,
    forking,
    gpus,
    inventory,
    packages,
    reseeding,
    scratch,
    solution,
    wire,
)
from collegium_cell.child import TRACE_SIGNAL, RunSetup, become_candidate
from collegium_cell.confinement.broker import Broker
from collegium_cell.confinement.paths import FileAccess
from collegium_cell.confinement.setup import Confinement
from collegium_cell.limits import LimitMonitor, Limits
from collegium_cell.pauses import PauseMonitor
from collegium_cell.processes import Descendants
from collegium_cell.workspace import become_workspace

_SHARED_MEMORY = Path("/dev/shm")
MAX_OUTPUT_FILES = 200


class CellSettings(NamedTuple):
    scratch: Path | None
    limits: Limits
    abi: int
    """The version of Landlock to confine with; 0 for none."""
    container: bool = False
    loopback: bool = False
    single_run: bool = False
    data: Path | None = None
    hidden: tuple[Path, ...] = ()
    allowed: tuple[Path, ...] = ()
    workspace: bool = False
    datagrams: bool = False
    packages: Path | None = None
    checkpoints: Path | None = None
    unconfined: str | None = None
    """Why, if `abi` is 0."""


class CellServer:
    def __init__(self, referee: socket.socket, settings: CellSettings, cleanup: ExitStack) -> None:
        self._referee = referee
        self._settings = settings
        self._descendants = Descendants()
        self._pauses = PauseMonitor()
        name = f"cell-{os.urandom(6).hex()}"
        self._root = _own_folder((settings.scratch or Path(tempfile.gettempdir())) / name, cleanup)
        self._shared: Path | None = None
        if settings.container:
            self._shared = _SHARED_MEMORY
            # Runs may write under /proc there, and the cell's own settings would outlast them.
            forking.keep_private(True)
        elif settings.abi:
            usable = os.access(_SHARED_MEMORY, os.W_OK)
            folder = _SHARED_MEMORY / name if usable else self._root.with_suffix(".shm")
            self._shared = _own_folder(folder, cleanup)
        self._child_ended, self._announce = socket.socketpair()
        self._announce.setblocking(False)

    def serve(self) -> None:
        """Returns when the referee has gone."""
        with suppress(wire.Closed):
            setup = self._prepare(wire.receive(self._referee).header)
            signal.signal(signal.SIGCHLD, lambda *_: None)
            signal.set_wakeup_fd(self._announce.fileno(), warn_on_full_buffer=False)
            while True:
                self._run(setup)

    def _prepare(self, task: dict[str, Any]) -> RunSetup:
        settings, rules = self._settings, task["rules"]
        confinement: Confinement | None = None
        if settings.abi:
            assert self._shared
            file_access = FileAccess(
                self._root,
                self._shared,
                settings.container,
                settings.data,
                settings.hidden,
                settings.allowed,
                gpus=not settings.workspace,
            )
            confinement = Confinement(
                settings.abi, file_access, rules["conceal"], settings.loopback, settings.datagrams
            )
        # First, since a module may note these places as it is imported.
        _make_home(self._root / "tmp")
        compiled.direct_compilers(self._root)
        pins = (settings.packages / packages.PINS).read_text() if settings.packages else ""
        facts = {
            "hardware": inventory.hardware(),
            "packages": inventory.packages(),
            "pins": pins.split(),
            "gpuFault": gpus.why_unusable(task["gpus"]) if task.get("gpus") else None,
            "singleRun": settings.single_run,
            "unconfined": settings.unconfined,
            "fault": _preload(rules["preload"]),
        }
        scratch.wipe(self._root)
        public = {name: b64decode(content) for name, content in task.pop("public").items()}
        forking.prepare_to_fork()
        wire.send(self._referee, facts)
        return RunSetup(rules, public, settings.limits, confinement)

    def _run(self, setup: RunSetup) -> None:
        ours, theirs = socket.socketpair()

        def child() -> None:
            for private in (self._referee, self._child_ended, self._announce, ours):
                private.close()
            become = become_workspace if self._settings.workspace else become_candidate
            become(setup, self._root, theirs)

        # Ahead of the run, while the referee reports the last one and leases the next.
        with theirs:
            pid = forking.fork(child)
        statuses: dict[int, int] = {}
        broker = None
        try:
            with ours:
                start = self._await_start()
                if start.header.get("fresh"):
                    scratch.wipe(self._root)
                checkpoint = self._checkpoint(start.header)
                started = _hand_on(ours, start.descriptors, checkpoint)
            if setup.confinement and started.descriptors:
                broker = setup.confinement.broker(started.descriptors[0], self._descendants, checkpoint)
            monitor = LimitMonitor(setup.limits, self._descendants, self._root, self._shared, checkpoint)
            ending = started.header or self._watch(pid, statuses, broker, monitor)
            ending["paused"] = self._pauses.check(pid)
        except SystemExit:
            # Being shut down, which the referee must not take for the kernel's killing.
            wire.send(self._referee, {"strained": False})
            raise
        finally:
            status = self._descendants.end(pid, statuses.get(pid))
            if broker:
                broker.close()
        too_many_files = monitor.check_files([])
        ending["limit"] = ending.get("limit") or too_many_files
        # A workspace keeps its files, unless they would have every later command stopped too.
        ending["wiped"] = not self._settings.workspace or bool(too_many_files)
        if start.header.get("reseed"):
            ending["reseeded"] = reseeding.reached(str(self._root))
        if not ending["limit"]:
            self._hand_over(self._root / "work", start.header["outputs"])
            if start.header.get("keepCompiled"):
                self._hand_over_compiled()
        wire.send(self._referee, {**ending, "status": status})
        if ending["wiped"]:
            scratch.wipe(self._root)
        if self._shared:
            scratch.wipe(self._shared)

    def _await_start(self) -> wire.Message:
        # A stop may come here too, for a run that had just ended by itself.
        while (message := wire.receive(self._referee)).header["do"] != "start":
            if message.header["do"] == "forget" and self._settings.checkpoints:
                checkpoints.forget(self._settings.checkpoints, message.header["run"])
        return message

    def _checkpoint(self, start: dict[str, Any]) -> Path | None:
        store = self._settings.checkpoints
        return checkpoints.folder_of(store, start["run"], start["seed"]) if store else None

    def _watch(
        self, pid: int, statuses: dict[int, int], broker: Broker | None, monitor: LimitMonitor
    ) -> dict[str, Any]:
        poll = select.poll()
        poll.register(self._referee, select.POLLIN)
        poll.register(self._child_ended, select.POLLIN)
        if broker:
            poll.register(broker.listener, select.POLLIN)
        strained = False
        while pid not in statuses:
            wait = 0.002 if broker and broker.postponed else monitor.seconds_to_wait()
            events = dict(poll.poll(wait * 1000))
            if broker:
                broker.answer(new=bool(events.get(broker.listener, 0) & select.POLLIN))
            if self._child_ended.fileno() in events:
                self._child_ended.recv(4096)
                self._descendants.reap(statuses)
            elif self._referee.fileno() in events:
                if wire.receive(self._referee).header["trace"]:
                    os.kill(pid, TRACE_SIGNAL)
                    time.sleep(0.1)
                return {}
            if limit := monitor.check():
                return {"limit": limit}
            if monitor.strained != strained:
                strained = monitor.strained
                wire.send(self._referee, {"strained": strained})
        return {}

    def _hand_over(self, work: Path, patterns: list[str]) -> None:
        """Passes open files, so that their contents never enter the memory that the next run inherits."""
        with suppress(OSError, RecursionError):
            # One more than is kept, by which the referee knows that there were too many.
            for path in islice(scratch.matching_files(work, patterns), MAX_OUTPUT_FILES + 1):
                with path.open("rb") as file:
                    wire.send(self._referee, {"output": str(path.relative_to(work))}, b"", [file.fileno()])

    def _hand_over_compiled(self) -> None:
        with suppress(OSError, RecursionError), tempfile.TemporaryFile(dir=self._root) as file:
            if compiled.pack(self._root, file):
                wire.send(self._referee, {"output": compiled.OUTPUT}, b"", [file.fileno()])


def _hand_on(child: socket.socket, descriptors: list[int], checkpoint: Path | None) -> wire.Message:
    """Gives the child its connections to the referee, and returns its word that it is confined."""
    with suppress(wire.Closed):
        wire.send(child, {"checkpoint": checkpoint and str(checkpoint)}, descriptors=descriptors)
    for descriptor in descriptors:
        os.close(descriptor)
    try:
        return wire.receive(child)
    except wire.Closed:
        return wire.Message({"fault": "the run's process died while it was being set up"}, bytearray(), [])


def _make_home(folder: Path) -> None:
    folder.mkdir()
    tempfile.tempdir = str(folder)
    os.environ.update(dict.fromkeys(("HOME", "TMPDIR", "JOBLIB_TEMP_FOLDER"), str(folder)))


def _preload(modules: list[str]) -> str | None:
    for name in modules:
        try:
            importlib.import_module(name)
        except Exception as error:
            return (
                f"the task preloads {name}, which {sys.executable} cannot import "
                f"({solution.summarize(error)}); install it, or take it out of `preload` in task.yaml"
            )
    return None


def _own_folder(path: Path, cleanup: ExitStack) -> Path:
    path.mkdir(0o700)
    folder = path.resolve()
    cleanup.callback(folder.rmdir)
    cleanup.callback(scratch.wipe, folder)
    return folder

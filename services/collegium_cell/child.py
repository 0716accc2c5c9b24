"""A run's first process, from the fork until it belongs to the candidate."""

from __future__ import annotations

import faulthandler
import os
import shutil
import signal
import socket
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from collegium_cell import compiled, evolve, reseeding, scratch, wire
from collegium_cell.calls import CallServer
from collegium_cell.confinement.setup import Confinement
from collegium_cell.forking import flush_output, keep_private, reseed
from collegium_cell.limits import Limits
from collegium_cell.models import RELAY_VARIABLE, relay_address

TRACE_SIGNAL = signal.SIGUSR2


class RunSetup(NamedTuple):
    """What every run of a cell starts from."""

    rules: dict[str, Any]
    public: dict[str, bytes]
    limits: Limits
    confinement: Confinement | None


def report_ready(cell: socket.socket, listeners: list[int]) -> None:
    """After this nothing can speak to the cell, and so nothing can pass a failure off as the platform's."""
    wire.send(cell, {}, descriptors=listeners)
    cell.close()
    for listener in listeners:
        os.close(listener)


def become_candidate(setup: RunSetup, folder: Path, cell: socket.socket) -> None:
    """The solution comes straight from the referee, so no run finds another's in the memory it inherits."""
    work = folder / "work"
    try:
        keep_private(False)
        _enter_work_folder(work, setup.public)
        setup.limits.impose()
        start = wire.receive(cell)
        control, output, relay, *channels = start.descriptors
        referee = socket.socket(fileno=control)
        request, _, caches = wire.receive(referee)
        for descriptor in caches:
            compiled.unpack(descriptor, folder)
        scratch.write_files(work, _encoded(request["solution"]))
        scratch.link_data(work, setup.rules.get("dataLinks", {}))
        _connect(request["seed"], output, relay)
        if request.get("reseed"):
            # After the cell's own seeding, which is not the candidate's and must not be reported.
            os.environ.update(reseeding.environment(request["seed"], str(folder)))
            reseeding.install()
        checkpoint = start.header["checkpoint"] and Path(start.header["checkpoint"])
        if checkpoint:
            os.environ["CHECKPOINT"] = str(checkpoint)
        listeners = [setup.confinement.enter(checkpoint)] if setup.confinement else []
    except wire.Closed:
        return
    except Exception as error:
        wire.send(cell, {"fault": f"the cell could not set the run up: {error!r}"})
        return
    report_ready(cell, listeners)
    sys.argv[:] = [setup.rules["entry"]]
    probe = request.get("command")
    if probe or setup.rules["shape"] == "command":
        referee.close()
        for number in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(number, signal.SIG_DFL)
        if probe:
            words = agents_shell(probe, work)
            os.execv(words[0], words)
        os.execv("/bin/sh", ["sh", "-c", setup.rules["command"]])
    faulthandler.enable()
    faulthandler.register(TRACE_SIGNAL)
    if evaluate := evolve.EVALUATORS.get(setup.rules["shape"]):
        pid = os.getpid()
        result = evaluate(work, setup.rules["entry"])
        flush_output()
        if os.getpid() == pid:
            wire.send(referee, result)
        return
    referee.close()
    CallServer(work, setup.rules["entry"]).serve([socket.socket(fileno=channel) for channel in channels])


def agents_shell(command: str, work: Path) -> list[str]:
    """The words that run an agent's command. Its scripts can then import the solution from any folder."""
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(work), os.environ.get("PYTHONPATH")]))
    return [shutil.which("bash") or "/bin/sh", "-c", command]


def _encoded(files: dict[str, str]) -> dict[str, bytes]:
    return {name: text.encode(errors="surrogatepass") for name, text in files.items()}


def _enter_work_folder(work: Path, public: dict[str, bytes]) -> None:
    for path in (work, Path(tempfile.gettempdir())):
        path.mkdir(0o700)
    scratch.write_files(work, public)
    os.chdir(work)
    os.environ["PWD"] = str(work)


def _connect(seed: int, output: int, relay: int) -> None:
    nothing = os.open(os.devnull, os.O_RDONLY)
    for source, target in ((nothing, 0), (output, 1), (output, 2)):
        os.dup2(source, target)
    os.close(nothing)
    os.close(output)
    os.set_inheritable(relay, True)
    os.environ.update({"SEED": str(seed), RELAY_VARIABLE: relay_address(relay)})
    reseed(seed)

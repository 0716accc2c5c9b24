"""A run's first process, from the fork until it belongs to the candidate."""

from __future__ import annotations

import faulthandler
import os
import signal
import socket
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from collegium_cell import evolve, scratch, wire
from collegium_cell.calls import Calls
from collegium_cell.forking import flush_output, reseed
from collegium_cell.limits import Limits
from collegium_cell.models import RELAY_VARIABLE, relay_address

if TYPE_CHECKING:
    from collegium_cell.confinement.walls import Walls

TRACE_SIGNAL = signal.SIGUSR2


class Ground(NamedTuple):
    """What every run of a cell starts from."""

    rules: dict[str, Any]
    public: dict[str, bytes]
    limits: Limits
    walls: Walls | None


def become_candidate(ground: Ground, folder: Path, descriptors: list[int], cell: socket.socket) -> None:
    """The solution comes straight from the referee, so no run finds another's in the memory it inherits."""
    order_descriptor, output, relay, *channels = descriptors
    referee = socket.socket(fileno=order_descriptor)
    work = folder / "work"
    try:
        order = wire.receive(referee).header
        _furnish(folder, {**ground.public, **_encoded(order["solution"])})
        _enter(folder, order["seed"], output, relay)
        ground.limits.impose()
        listeners = [ground.walls.enter()] if ground.walls else []
    except Exception as error:
        wire.send(cell, {"fault": f"the cell could not set the run up: {error!r}"})
        return
    wire.send(cell, {}, descriptors=listeners)
    # From here on nothing can speak to the cell, and so nothing can pass a failure off as the platform's.
    cell.close()
    for listener in listeners:
        os.close(listener)
    sys.argv[:] = [ground.rules["entry"]]
    if ground.rules["shape"] == "command":
        referee.close()
        for number in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(number, signal.SIG_DFL)
        os.execv("/bin/sh", ["sh", "-c", ground.rules["command"]])
    faulthandler.enable()
    faulthandler.register(TRACE_SIGNAL)
    if ground.rules["shape"] == "openevolve":
        pid = os.getpid()
        result = evolve.evaluate(work, ground.rules["entry"])
        flush_output()
        if os.getpid() == pid:
            wire.send(referee, result)
        return
    referee.close()
    Calls(work, ground.rules["entry"]).serve([socket.socket(fileno=channel) for channel in channels])


def _encoded(files: dict[str, str]) -> dict[str, bytes]:
    return {name: text.encode(errors="surrogatepass") for name, text in files.items()}


def _furnish(folder: Path, files: dict[str, bytes]) -> None:
    for path in (folder, folder / "work", folder / "tmp"):
        path.mkdir(0o700)
    scratch.write_files(folder / "work", files)


def _enter(folder: Path, seed: int, output: int, relay: int) -> None:
    os.chdir(folder / "work")
    nothing = os.open(os.devnull, os.O_RDONLY)
    for source, target in ((nothing, 0), (output, 1), (output, 2)):
        os.dup2(source, target)
    os.close(nothing)
    os.close(output)
    os.set_inheritable(relay, True)
    tempfile.tempdir = str(folder / "tmp")
    os.environ.update(
        dict.fromkeys(("HOME", "TMPDIR", "JOBLIB_TEMP_FOLDER"), tempfile.tempdir),
        PWD=str(folder / "work"),
        SEED=str(seed),
    )
    os.environ[RELAY_VARIABLE] = relay_address(relay)
    reseed(seed)

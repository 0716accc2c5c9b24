"""A workspace's first process: it runs an agent's command, and reads and writes files for the agent.

An earlier command may have left links that lead anywhere. So this process touches no file until it is
confined, and the cell and the agent never open one themselves.
"""

from __future__ import annotations

import os
import shutil
import socket
import subprocess
import tempfile
import threading
import time
from base64 import b64decode, b64encode
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from collegium_cell import scratch, wire
from collegium_cell.child import RunSetup, agents_shell, report_ready
from collegium_cell.forking import keep_private, kill_group

MOST_FILES = 10_000
MOST_PRINTED = 16 * 2**20
_NOT_LISTED = (".git", ".collegium", "__pycache__")
_TICK = 0.02


def become_workspace(setup: RunSetup, folder: Path, cell: socket.socket) -> None:
    """It is given two channels, so that files can be read while a command runs, and then others to hold."""
    try:
        keep_private(False)
        setup.limits.impose()
        first, second, *_ = wire.receive(cell).descriptors
        nothing = os.open(os.devnull, os.O_RDWR)
        for stream in range(3):
            os.dup2(nothing, stream)
        os.close(nothing)
        listeners = [setup.confinement.enter()] if setup.confinement else []
    except wire.Closed:
        return
    except Exception as error:
        wire.send(cell, {"fault": f"the cell could not set the workspace up: {error!r}"})
        return
    report_ready(cell, listeners)
    work = folder / "work"
    _lay_out(work, setup.public)
    scratch.link_data(work, setup.rules.get("dataLinks", {}))
    threading.Thread(target=_serve, args=(second, work), daemon=True).start()
    _serve(first, work)


def _lay_out(work: Path, public: dict[str, bytes]) -> None:
    """For a new workspace, and for one whose last command removed its own folders."""
    for path in (Path(tempfile.gettempdir()), work):
        if path.is_symlink() or not path.is_dir():
            path.unlink(missing_ok=True)
            path.mkdir(0o700)
            scratch.write_files(path, public if path == work else {})
    with suppress(OSError):
        (work / "scratch").mkdir()


def _serve(descriptor: int, work: Path) -> None:
    operations = {"shell": _shell, "sizes": _sizes, "read": _read, "write": _write}
    with socket.socket(fileno=descriptor) as channel, suppress(wire.Closed):
        while True:
            request = wire.receive(channel).header
            try:
                answer = operations[request["do"]](work, request)
            except (OSError, ValueError) as error:
                answer = {"error": str(error).replace(f"{work}/", "")}
            wire.send(channel, answer)


def _sizes(work: Path, request: dict[str, Any]) -> dict[str, Any]:
    files = list(islice(_files(work), MOST_FILES + 1))
    if len(files) > MOST_FILES:
        raise ValueError(f"the folder has over {MOST_FILES:,} files; move what is no code to $TMPDIR")
    return {"sizes": {str(path.relative_to(work)): path.stat().st_size for path in files}}


def _files(work: Path) -> Iterator[Path]:
    for folder, inner, names in os.walk(work):
        inner[:] = [name for name in inner if name not in _NOT_LISTED]
        yield from (path for name in names if (path := Path(folder, name)).is_file())


def _read(work: Path, request: dict[str, Any]) -> dict[str, Any]:
    return {"files": {path: b64encode((work / path).read_bytes()).decode() for path in request["paths"]}}


def _write(work: Path, request: dict[str, Any]) -> dict[str, Any]:
    for name in (*request["remove"], *request["files"]):
        path = work / name
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    scratch.write_files(work, {name: b64decode(content) for name, content in request["files"].items()})
    return {}


def _shell(work: Path, request: dict[str, Any]) -> dict[str, Any]:
    """What the command prints goes to a file, of which the agent gets `shown` bytes from each end."""
    with Path(tempfile.gettempdir(), request["log"]).open("w+b") as log:
        process = subprocess.Popen(
            agents_shell(request["command"], work),
            cwd=work,
            env={**os.environ, "PWD": str(work), **request["environment"]},
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
        stopped = _await(process, log.fileno(), request["seconds"])
        size, shown = min(os.fstat(log.fileno()).st_size, MOST_PRINTED), request["shown"]
        log.truncate(size)
        head = os.pread(log.fileno(), shown, 0)
        tail = os.pread(log.fileno(), shown, max(shown, size - shown))
    texts = {"head": head.decode(errors="replace"), "tail": tail.decode(errors="replace")}
    return {"status": process.returncode, "stopped": stopped, "size": size, **texts}


def _await(process: subprocess.Popen[bytes], log: int, seconds: float) -> str | None:
    """Why it had to be stopped, if it had."""
    deadline, stopped = time.monotonic() + seconds, None
    # Popen's own wait with a limit polls, and so would be late.
    waiter = threading.Thread(target=process.wait)
    waiter.start()
    while waiter.is_alive() and not stopped:
        waiter.join(_TICK)
        if os.fstat(log).st_size > MOST_PRINTED:
            stopped = f"it printed over {MOST_PRINTED // 2**20} MiB; print less"
        elif waiter.is_alive() and time.monotonic() > deadline:
            stopped = f"it was still running after its limit of {seconds:g} s"
    if waiter.is_alive():
        kill_group(process.pid)
        waiter.join()
    return stopped

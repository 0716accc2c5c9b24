"""An agent's workspace: a confined cell whose files last for an episode.

Each command, and each reading of files, is done by a new confined process. Whatever that process answers may
have been written by generated code, so it is bounded and checked like any other input.
"""

import select
import socket
import threading
import time
from base64 import b64decode, b64encode
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from itertools import count
from typing import Any, TypeVar

from collegium.api.agents import Assignment
from collegium.api.base import CollegiumError, Model, Reason
from collegium.client import Archive
from collegium.tools.base import Checkout, Folder
from collegium_agent.errors import GiveUp
from collegium_cell import wire
from collegium_cell.forking import describe_exit
from collegium_referee.cell import CellClient, CellLost, Ending
from collegium_referee.faults import Fatal, fit

Connect = Callable[[Sequence[str]], AbstractContextManager[CellClient]]
"""Starts a local cell with these further options, or finds the pod's."""
T = TypeVar("T")
SHOWN_BYTES = 5000
"""Of each end of a command's output."""
MOST_ANSWER_BYTES = 16 * 2**20
FILES_SECONDS = 60
GRACE_SECONDS = 5
"""The confined process stops a late command itself, unless the command has stopped that process."""
_RESTORED = "The workspace was emptied, and has the solution as you last checked it out or submitted it."


class WorkspaceError(CollegiumError):
    """The text is for the model."""


class Printed(Model):
    status: int
    stopped: str | None
    size: int
    head: str
    tail: str


@dataclass
class _Process:
    """The confined process that is at work."""

    commands: socket.socket
    files: socket.socket
    ending: Ending | None = None
    using_files: threading.Lock = field(default_factory=threading.Lock)


class Workspace(Folder):
    def __init__(self, connect: Connect, archive: Archive, uid: str, assignment: Assignment) -> None:
        self.options = ["--workspace"]
        """For a local cell, which starts when a tool first needs it."""
        self._connect = connect
        self._archive = archive
        self._uid = uid
        self._assignment = assignment
        self._cleanup = ExitStack()
        self._cell: CellClient | None = None
        self._process: _Process | None = None
        self._checkout: Checkout | None = None
        self._kept: dict[str, bytes] = {}
        """What the workspace is given when it is new, or has had to be emptied."""
        self._is_laid_out = False
        self._numbers = count(1)

    @property
    def checkout(self) -> Checkout | None:
        return self._checkout

    def mark(self, checkout: Checkout) -> None:
        self._checkout = checkout

    def reset(self, files: Mapping[str, bytes], checkout: Checkout) -> None:
        """From now on it has only these and the public files."""
        self._kept, self._checkout = dict(files), checkout
        self._is_laid_out, self._numbers = False, count(1)

    def keep(self, files: Mapping[str, bytes], remove: Collection[str] = ()) -> None:
        """Notes files that it has, to be written again if it is emptied."""
        self._kept = {path: content for path, content in self._kept.items() if path not in remove} | dict(
            files
        )

    def close(self) -> None:
        self._cleanup.close()
        self._cell, self._is_laid_out = None, False

    def sizes(self) -> dict[str, int]:
        return self._ask_of_files(
            {"do": "sizes"}, lambda answer: {p: int(n) for p, n in answer["sizes"].items()}
        )

    def read(self, paths: Collection[str]) -> dict[str, bytes]:
        request = {"do": "read", "paths": list(paths)}
        return self._ask_of_files(
            request, lambda answer: {path: b64decode(answer["files"][path]) for path in paths}
        )

    def write(self, files: Mapping[str, bytes], remove: Collection[str] = ()) -> None:
        self._ask_of_files(_writing(files, remove), dict)
        self.keep(files, remove)

    def shell(self, command: str, seconds: float) -> str:
        name, began = f"output-{next(self._numbers)}.txt", time.monotonic()
        printed = self.run(command, seconds, name)
        text = printed.head + printed.tail
        if printed.size > 2 * SHOWN_BYTES:
            gap = f"[… {printed.size - 2 * SHOWN_BYTES:,} bytes left out. All of it is in $TMPDIR/{name} …]"
            text = f"{printed.head}\n{gap}\n{printed.tail}"
        ending = (
            f"was stopped because {printed.stopped}" if printed.stopped else describe_exit(printed.status)
        )
        return fit(f"{text.rstrip()}\n[It {ending}, after {time.monotonic() - began:.2f} s]".lstrip("\n"))

    def run(
        self,
        command: str,
        seconds: float,
        log_name: str,
        environment: Mapping[str, str] | None = None,
        held: Sequence[int] = (),
        is_unwanted: Callable[[], bool] = lambda: False,
    ) -> Printed:
        """`held` are listening sockets to which the command may connect. Files can be used meanwhile."""
        request = {
            "do": "shell",
            "command": command,
            "seconds": seconds,
            "log": log_name,
            "shown": SHOWN_BYTES,
        }
        deadline = time.monotonic() + seconds + GRACE_SECONDS
        with self._confined(held) as process:
            assert self._cell
            wire.send(process.commands, request | {"environment": dict(environment or {})})
            while process.ending is None:
                ready, _, _ = select.select([process.commands, self._cell.connection], [], [], 0.2)
                if process.commands in ready:
                    return _answer(process.commands, Printed.model_validate)
                if ready:
                    process.ending = self._cell.hear({})
                elif time.monotonic() > deadline or is_unwanted():
                    raise WorkspaceError(f"The command was stopped: its limit was {seconds:g} s.")
            raise wire.Closed

    def _ask_of_files(self, request: dict[str, Any], parse: Callable[[dict[str, Any]], T]) -> T:
        running = self._process
        if running is None:
            with self._confined() as process:
                return _exchange(process, request, parse)
        try:
            return _exchange(running, request, parse)
        except wire.Closed:
            raise WorkspaceError("The workspace's process has ended.") from None

    @contextmanager
    def _confined(self, held: Sequence[int] = ()) -> Iterator[_Process]:
        """Afterwards no process is left in the workspace. A limit outranks whatever it led to."""
        try:
            process = self._start(held)
            try:
                if not self._is_laid_out:
                    _exchange(process, _writing(self._kept), dict)
                    self._is_laid_out = True
                yield process
            finally:
                self._end(process)
        except wire.Closed:
            raise WorkspaceError(
                "The command ended the process that runs it. Leave that one alone."
            ) from None
        except CellLost:
            self.close()
            raise WorkspaceError(f"The workspace died, most likely for lack of memory. {_RESTORED}") from None

    def _start(self, held: Sequence[int]) -> _Process:
        cell = self._cell = self._cell or self._open()
        (commands, their_commands), (files, their_files) = socket.socketpair(), socket.socketpair()
        for channel in (commands, files):
            channel.settimeout(FILES_SECONDS)
        with their_commands, their_files:
            cell.start(
                [their_commands.fileno(), their_files.fileno(), *held], [], fresh=not self._is_laid_out
            )
        self._process = _Process(commands, files)
        return self._process

    def _end(self, process: _Process) -> None:
        assert self._cell
        self._process = None
        try:
            if process.ending is None:
                self._cell.stop(trace=False)
            while process.ending is None:
                process.ending = self._cell.hear({})
        finally:
            process.commands.close()
            process.files.close()
        ending = process.ending
        if ending.fault:
            raise WorkspaceError(f"Nothing was done: {ending.fault}")
        if ending.wiped:
            self._is_laid_out = False
        if ending.limit:
            raise WorkspaceError(
                f"The command was stopped because {ending.limit}. {_RESTORED * ending.wiped}".strip()
            )

    def _open(self) -> CellClient:
        assignment = self._assignment
        files = self._archive.files(self._uid, assignment.baseline.commit)
        public = {path: b64encode(files[path]).decode() for path in assignment.public}
        try:
            cell = self._cleanup.enter_context(self._connect(self.options))
            cell.prepare({"rules": assignment.rules.to_json() | {"preload": []}, "public": public})
            cell.await_ready()
        except (CellLost, Fatal) as error:
            raise GiveUp(
                "NoWorkspace", f"The agent's workspace did not start. See its log. {error}"
            ) from None
        if cell.unconfined:
            self._archive.notify(self._uid, _unconfined(cell))
        return cell


def _unconfined(cell: CellClient) -> Reason:
    left = "Their commands can do whatever you can."
    if cell.is_in_pod:
        left = (
            "Each is still a container of its own, with no token, key, label or other agent's files. But "
            "only the NetworkPolicy closes its network, and `conceal` has no effect."
        )
    return Reason(
        reason="Unconfined", message=f"Agents' workspaces are not confined: {cell.unconfined}. {left}"
    )


def _writing(files: Mapping[str, bytes], remove: Collection[str] = ()) -> dict[str, Any]:
    encoded = {path: b64encode(content).decode() for path, content in files.items()}
    return {"do": "write", "files": encoded, "remove": list(remove)}


def _exchange(process: _Process, request: dict[str, Any], parse: Callable[[dict[str, Any]], T]) -> T:
    with process.using_files:
        wire.send(process.files, request)
        return _answer(process.files, parse)


def _answer(channel: socket.socket, parse: Callable[[dict[str, Any]], T]) -> T:
    with suppress(wire.Malformed, LookupError, TypeError, ValueError, AttributeError, OverflowError):
        answer = wire.receive(channel, MOST_ANSWER_BYTES).header
        if "error" in answer:
            raise WorkspaceError(fit(f"The workspace says: {answer['error']}", 2000))
        return parse(answer)
    raise WorkspaceError("The workspace's answer cannot be read, or is over 16 MiB.")

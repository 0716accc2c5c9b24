"""The candidate's end of the proxy. It shares a process with hostile code, so nothing rests on it."""

from __future__ import annotations

import os
import socket
import threading
from pathlib import Path
from types import ModuleType
from typing import Any

from collegium_cell import solution, timing, values, wire
from collegium_cell.commands import CommandFailed, run_command
from collegium_cell.forking import exit_status, flush_output


class CallServer:
    def __init__(self, folder: Path, entry: str) -> None:
        self._folder = folder
        self._entry = entry
        self._pid = os.getpid()
        self._module: ModuleType | None = None

    def serve(self, channels: list[socket.socket]) -> None:
        """Answers until the process is killed. The first channel has the main thread, which signals need."""
        for channel in channels[1:]:
            threading.Thread(target=self._serve, args=(channel,), daemon=True).start()
        self._serve(channels[0])
        threading.Event().wait()

    def _serve(self, channel: socket.socket) -> None:
        try:
            while True:
                reply, body = self._answer(wire.receive(channel))
                flush_output()
                if os.getpid() != self._pid:
                    os._exit(0)  # A fork of the candidate's has returned too, and must not answer.
                wire.send(channel, reply, body)
        except wire.Closed:
            return
        except BaseException as error:
            # On any thread, as on the main one, exit() ends the process.
            status = exit_status(error)
            flush_output()
            os._exit(status)

    def _answer(self, request: wire.Message) -> tuple[dict[str, Any], bytes]:
        reply = {"id": request.header["id"]}
        try:
            arguments = values.decode(request.header["arguments"], request.body, is_trusted=True)
            value = getattr(self, f"_{request.header['do']}")(*arguments, *request.descriptors)
            tree, body = values.encode(value, values.MAX_RETURN_BYTES, request.header["do"] == "timed")
        except (CommandFailed, values.Unsendable) as error:
            return {**reply, "raised": str(error)}, b""
        except Exception as error:
            return {**reply, "raised": solution.explain(self._folder, error)}, b""
        return {**reply, "value": tree}, body

    def _load(self) -> dict[str, bool]:
        self._module = solution.load(self._folder, self._entry)
        return {name: callable(value) for name, value in vars(self._module).items()}

    def _kind(self, name: str) -> bool | None:
        return callable(getattr(self._module, name)) if hasattr(self._module, name) else None

    def _get(self, name: str) -> Any:
        return getattr(self._module, name)

    def _call(self, name: str, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        return getattr(self._module, name)(*arguments, **keywords)

    def _timed(self, name: str, arguments: tuple[Any, ...], keywords: dict[str, Any], descriptor: int) -> Any:
        return timing.call(getattr(self._module, name), arguments, keywords, descriptor)

    def _command(self, *arguments: Any) -> tuple[int, bytes, bytes]:
        return run_command(self._folder, *arguments)

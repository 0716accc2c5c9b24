"""The candidate's end of the proxy. It shares a process with hostile code, so nothing rests on it."""

from __future__ import annotations

import os
import socket
import threading
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

from collegium_cell import gpus, solution, timing, values, wire
from collegium_cell.commands import CommandFailed, run_command
from collegium_cell.forking import exit_status, flush_output


class CallServer:
    def __init__(self, folder: Path, entry: str) -> None:
        self._folder = folder
        self._entry = entry
        self._pid = os.getpid()
        self._module: ModuleType | None = None
        self._timed = threading.local()
        """Each channel's timed call, and then its result."""

    def serve(self, channels: list[socket.socket]) -> None:
        """Answers until the process is killed. The first channel has the main thread, which signals need."""
        for channel in channels[1:]:
            threading.Thread(target=self._serve, args=(channel,), daemon=True).start()
        self._serve(channels[0])
        threading.Event().wait()

    def _serve(self, channel: socket.socket) -> None:
        try:
            while True:
                request = wire.receive(channel)
                reply, body = self._answer(request)
                flush_output()
                if os.getpid() != self._pid:
                    os._exit(0)  # A fork of the candidate's has returned too, and must not answer.
                wire.send(channel, {"id": request.header["id"], **reply}, body)
        except wire.Closed:
            return
        except BaseException as error:
            # On any thread, as on the main one, exit() ends the process.
            status = exit_status(error)
            flush_output()
            os._exit(status)

    def _answer(self, request: wire.Message) -> tuple[dict[str, Any], bytes]:
        try:
            arguments = values.decode(request.header["arguments"], request.body, is_trusted=True)
            value = getattr(self, f"_{request.header['do']}")(*arguments)
            tree, body = values.encode(value, values.MAX_RETURN_BYTES, request.header["do"] == "fetch")
        except (CommandFailed, values.Unsendable) as error:
            return {"raised": str(error)}, b""
        except Exception as error:
            return {"raised": solution.explain(self._folder, error)}, b""
        return {"value": tree}, body

    def _load(self) -> dict[str, bool]:
        self._module = solution.load(self._folder, self._entry)
        return {name: callable(value) for name, value in vars(self._module).items()}

    def _kind(self, name: str) -> bool | None:
        return callable(getattr(self._module, name)) if hasattr(self._module, name) else None

    def _get(self, name: str) -> Any:
        return getattr(self._module, name)

    def _call(self, name: str, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        return getattr(self._module, name)(*arguments, **keywords)

    def _stage(self, name: str | None, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> None:
        """Without a name the call does nothing, which shows what the asking itself takes."""
        function = getattr(self._module, name) if name else type(None)
        self._timed.call = partial(function, *arguments, **keywords)
        self._timed.wait = gpus.waiter()
        self._timed.wait()

    def _go(self, picks: list[int]) -> str:
        self._timed.result = self._timed.call()
        self._timed.wait()
        return str(timing.sample(self._timed.result, picks))

    def _fetch(self) -> Any:
        del self._timed.call
        return vars(self._timed).pop("result")

    def _command(self, *arguments: Any) -> tuple[int, bytes, bytes]:
        return run_command(self._folder, *arguments)

"""Running a program in the cell for `candidate.run_command`."""

from __future__ import annotations

import os
import select
import selectors
import subprocess
import tempfile
import threading
import time
from pathlib import Path

from collegium_cell.forking import kill_group
from collegium_cell.models import relay_descriptor

_MAX_BYTES = 16 * 2**20


class CommandFailed(Exception):
    """The program could not start, or was stopped at a limit."""


def run_command(
    folder: Path, command: list[str], feed: bytes, timeout: float | None, environment: dict[str, str]
) -> tuple[int, bytes, bytes]:
    with tempfile.TemporaryFile() as source:
        source.write(feed)
        source.seek(0)
        try:
            process = subprocess.Popen(
                command,
                cwd=folder,
                env={**os.environ, **environment},
                stdin=source,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                pass_fds=[relay_descriptor()],
                start_new_session=True,
            )
        except OSError as error:
            raise CommandFailed(f"{command[0]} could not start: {error.strerror}") from None
    with process:
        try:
            output, errors = _collect(process, timeout)
        except CommandFailed:
            kill_group(process.pid)
            raise
    return process.returncode, output, errors


def _collect(process: subprocess.Popen[bytes], timeout: float | None) -> tuple[bytes, bytes]:
    """Reads until the program exits, not until its pipes close: a child of its own may hold them open."""
    assert process.stdout and process.stderr
    streams = {process.stdout.fileno(): bytearray(), process.stderr.fileno(): bytearray()}
    deadline = None if timeout is None else time.monotonic() + timeout
    exited, announce = os.pipe()

    def wait() -> None:
        process.wait()
        os.close(announce)

    threading.Thread(target=wait, daemon=True).start()
    with os.fdopen(exited, "rb"), selectors.DefaultSelector() as selector:
        for descriptor in (*streams, exited):
            selector.register(descriptor, selectors.EVENT_READ)
        while True:
            left = None if deadline is None else deadline - time.monotonic()
            if left is not None and left <= 0:
                raise CommandFailed(f"it was still running after its limit of {timeout:g} s")
            ready = [key.fd for key, _ in selector.select(left)]
            if ready == [exited]:
                output, errors = map(bytes, streams.values())
                return output, errors
            for descriptor in streams.keys() & ready:
                chunk = os.read(descriptor, 16 * select.PIPE_BUF)
                streams[descriptor] += chunk
                if not chunk:
                    selector.unregister(descriptor)
                if len(streams[descriptor]) > _MAX_BYTES:
                    raise CommandFailed(f"it printed over {_MAX_BYTES // 2**20} MiB; print less")

"""A child process that is started again when it crashes, and that never outlives this one."""

import ctypes
import json
import os
import re
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

CRASHES = 5
"""So many within CRASH_SECONDS make it a failure."""
CRASH_SECONDS = 60
_PR_SET_PDEATHSIG = 1
_LIBC = ctypes.CDLL(None)
_KEPT = ("PATH", "HOME", "LANG", "LC_ALL", "TZ", "TMPDIR", "PYTHONPATH", "LD_LIBRARY_PATH", "VIRTUAL_ENV")


def bare_environment() -> dict[str, str]:
    """What a process needs to run Python and find a GPU, and so no key."""
    return {n: v for n, v in os.environ.items() if n in _KEPT or n.startswith(("CUDA_", "NVIDIA_", "OMP_"))}


def index_environment() -> dict[str, str]:
    """How this user reaches a package index."""
    wanted = re.compile(r"(?i)UV_.*|SSL_CERT_.*|XDG_CONFIG_HOME|(https?|all|no)_proxy")
    return {name: value for name, value in os.environ.items() if wanted.fullmatch(name)}


def module(name: str, *arguments: str) -> list[str]:
    """-P keeps the working folder, where a user's files may shadow a module, off the import path."""
    return [sys.executable, "-P", "-m", name, *arguments]


class Process:
    def __init__(
        self,
        command: Sequence[str],
        environment: Mapping[str, str],
        log: Path,
        fds: Sequence[int] = (),
    ) -> None:
        self._command = command
        self._environment = environment
        self._fds = fds
        self.log = log
        self._crashes: list[float] = []
        self._polling = threading.Lock()
        self._child = self._start()

    @property
    def pid(self) -> int:
        return self._child.pid

    def has_exited(self) -> bool:
        return self._child.poll() is not None

    def poll(self) -> int | None:
        """None while it runs or may run again. Otherwise its last exit status."""
        with self._polling:
            status = self._child.poll()
            if not status or len(self._crashes) >= CRASHES:
                return status
            now = time.monotonic()
            self._crashes = [crash for crash in self._crashes if now - crash < CRASH_SECONDS] + [now]
            if len(self._crashes) >= CRASHES:
                return status
            self._child = self._start()
            return None

    def last_words(self) -> str:
        lines = self.log.read_text(errors="replace").strip().splitlines() or ["It printed nothing."]
        with suppress(ValueError, LookupError, TypeError):
            return str(json.loads(lines[-1])["message"])
        return lines[-1][:1000]

    def _start(self) -> subprocess.Popen[bytes]:
        self.log.parent.mkdir(parents=True, exist_ok=True)
        with self.log.open("ab") as log:
            return subprocess.Popen(
                self._command,
                env=self._environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=self._fds,
                # Ctrl-C then reaches the runner alone, which stops its children in order.
                start_new_session=True,
                preexec_fn=_die_with_parent if sys.platform == "linux" else None,
            )

    @staticmethod
    def stop(processes: Iterable["Process"], patience: float = 5) -> None:
        children = [process._child for process in processes]
        for child in children:
            _signal(child, signal.SIGTERM)
        deadline = time.monotonic() + patience
        for child in children:
            try:
                child.wait(max(0, deadline - time.monotonic()))
            except subprocess.TimeoutExpired:
                _signal(child, signal.SIGKILL)
                child.wait()


def _signal(child: subprocess.Popen[bytes], number: int) -> None:
    """Its whole group: an agent of the user's may be a script with children of its own."""
    if child.poll() is None:
        os.killpg(child.pid, number)


def _die_with_parent() -> None:
    _LIBC.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)

"""What both fork servers, the cell's and the evaluator's, need around a fork."""

from __future__ import annotations

import ctypes
import gc
import importlib
import os
import random
import re
import signal
import sys
import traceback
import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from collegium_cell.confinement.kernel import prctl

_OMP_PAUSE_HARD = 2
_PR_SET_PDEATHSIG, _PR_SET_DUMPABLE = 1, 4


def prepare_to_fork() -> None:
    """Call once, after the imports that children will share."""
    if "numpy" in sys.modules:
        # NumPy imports it on first use, which would be after the seeding.
        importlib.import_module("numpy.random")
    # GNU OpenMP hangs in a child if the parent has started its thread pool.
    with suppress(OSError):
        for library in set(re.findall(r"/\S*/libgomp\S*", Path("/proc/self/maps").read_text())):
            with suppress(AttributeError):
                ctypes.CDLL(library).omp_pause_resource_all(_OMP_PAUSE_HARD)
    # A child's collector would otherwise touch, and so copy, every page of the parent's objects.
    gc.collect()
    gc.freeze()


def fork(work: Callable[[], None]) -> int:
    """Does `work` in a child with a session of its own, which never returns to the caller's code."""
    flush_output()
    with warnings.catch_warnings():
        # Python warns of any thread, and BLAS keeps some that it restarts after a fork.
        warnings.simplefilter("ignore", DeprecationWarning)
        pid = os.fork()
    if pid:
        return pid
    status = 1
    try:
        os.setsid()
        signal.set_wakeup_fd(-1)
        for number in (signal.SIGTERM, signal.SIGCHLD, signal.SIGCONT):
            signal.signal(number, signal.SIG_DFL)
        follow_parent(signal.SIGKILL)
        work()
        status = 0
    except BaseException as error:
        status = exit_status(error)
    finally:
        flush_output()
        os._exit(status)


def exit_status(error: BaseException) -> int:
    """Prints what Python would on dying of this exception, and returns the status that it would have."""
    if not isinstance(error, SystemExit):
        traceback.print_exception(type(error), error, error.__traceback__)
        return 1
    if error.code is None or isinstance(error.code, int):
        return (error.code or 0) & 0xFF
    print(error.code, file=sys.stderr)
    return 1


def follow_parent(number: int) -> None:
    """Has Linux send this signal when the parent dies."""
    if sys.platform == "linux":
        prctl(_PR_SET_PDEATHSIG, number)


def keep_private(private: bool) -> None:
    """Whether this process's files under /proc are closed to others of the same user."""
    if sys.platform == "linux":
        prctl(_PR_SET_DUMPABLE, not private)


def kill_group(leader: int) -> None:
    # The process as well as its group, since it may not have made the group yet.
    for target in (leader, -leader):
        with suppress(ProcessLookupError, PermissionError):
            os.kill(target, signal.SIGKILL)


def reseed(seed: int) -> None:
    """Children would otherwise all draw the numbers that follow from the server's state."""
    random.seed(seed)
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed(seed % 2**32)
    if "torch" in sys.modules:
        sys.modules["torch"].manual_seed(seed % 2**63)


def flush_output() -> None:
    for stream in (sys.stdout, sys.stderr):
        with suppress(Exception):
            stream.flush()


def describe_exit(status: int) -> str:
    """`status` is negative for a signal, as in subprocess."""
    if status >= 0:
        return f"exited with status {status}"
    try:
        return f"was killed by {signal.Signals(-status).name}"
    except ValueError:
        return f"was killed by signal {-status}"

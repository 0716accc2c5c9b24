"""Whether a cell can use the GPUs that it was given, and waiting for the work on them."""

from __future__ import annotations

import ctypes
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

_DRIVER = "libcuda.so.1"


def why_unusable(given: int) -> str | None:
    """It asks in another process, since a process that has started CUDA cannot fork runs that use it."""
    if Path("/dev/kfd").exists():
        return None
    done = subprocess.run([sys.executable, "-I", __file__], capture_output=True, text=True)
    if done.returncode:
        return done.stderr.strip()[-500:]
    return None if int(done.stdout) >= given else f"the driver shows {int(done.stdout)}"


def waiter() -> Callable[[], object]:
    """Waits for every stream of the present GPU, through the driver, whichever library started the work."""
    try:
        return ctypes.CDLL(_DRIVER).cuCtxSynchronize
    except OSError:
        return lambda: None


def _count() -> int:
    try:
        driver = ctypes.CDLL(_DRIVER)
    except OSError:
        sys.exit(f"NVIDIA's driver, {_DRIVER}, is not there, or its folder is not in LD_LIBRARY_PATH")
    count = ctypes.c_int()
    if error := driver.cuInit(0) or driver.cuDeviceGetCount(ctypes.byref(count)):
        sys.exit(f"NVIDIA's driver answers with error {error}")
    return count.value


if __name__ == "__main__":
    print(_count())

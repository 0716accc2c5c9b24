"""Whether this system can confine a run."""

from __future__ import annotations

import os
import socket
import sys
from contextlib import suppress

from collegium_cell import forking, wire
from collegium_cell.confinement import bpf, kernel, landlock

ABI_VARIABLE = "COLLEGIUM_LANDLOCK_ABI"


def landlock_abi() -> int:
    """The kernel's version of Landlock, or a lower one if asked, which shows how an older kernel fares."""
    version = landlock.version()
    return min(version, max(int(os.environ.get(ABI_VARIABLE, version)), 1))


def why_unconfinable() -> str | None:
    """Tries each part on a real process: a kernel may have it and a container's profile forbid it."""
    if sys.platform != "linux":
        return f"Landlock and seccomp are Linux's, and this is {sys.platform}"
    if kernel.MACHINE not in kernel.ARCHITECTURES or sys.maxsize < 2**32:
        return f"Collegium confines 64-bit Python on x86-64 and arm64, and this is {kernel.MACHINE}"
    try:
        abi = landlock_abi()
    except OSError as error:
        return f"Landlock is missing or switched off ({error.strerror}); it needs Linux 5.13 or later"
    ours, theirs = socket.socketpair()
    with ours:
        with theirs:
            pid = forking.fork(lambda: _try_confinement(abi, theirs))
        try:
            fault = wire.receive(ours).header.get("fault")
            os.close(os.open(f"/proc/{pid}/mem", os.O_RDONLY))
        except wire.Closed:
            fault = "a process that confines itself is killed; look at the container's seccomp profile"
        except OSError:
            fault = "a process may not read its child's memory; set kernel.yama.ptrace_scope to 0 or 1"
        forking.kill_group(pid)
        os.waitpid(pid, 0)
    return str(fault) if fault else None


def _try_confinement(abi: int, parent: socket.socket) -> None:
    try:
        kernel.drop_privileges()
        landlock.Ruleset(abi, tcp=False).enter()
        bpf.install(bpf.compile_rules([]))
        wire.send(parent, {})
    except OSError as error:
        wire.send(parent, {"fault": f"a process may not confine itself ({error.strerror})"})
    with suppress(wire.Closed):
        wire.receive(parent)

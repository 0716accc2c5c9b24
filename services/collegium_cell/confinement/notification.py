"""One system call that waits for the broker: reading its arguments, and giving it its result."""

from __future__ import annotations

import ctypes
import errno
import fcntl
import os
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from collegium_cell.confinement import kernel

AT_FDCWD = -100
_NOTIFICATION = struct.Struct("=QIIiIQ6Q")
_RECEIVE, _SEND, _IS_VALID, _ADD_DESCRIPTOR = 0xC0502100, 0xC0182101, 0x40082102, 0x40182103
_CONTINUE = 1
_REPLACE = 1
_PATH_MAX = 4096


class Notification:
    def __init__(self, listener: int) -> None:
        data = bytearray(_NOTIFICATION.size)
        fcntl.ioctl(listener, _RECEIVE, data)
        self._listener = listener
        self._id, self.pid, _, number, _, _, *self.arguments = _NOTIFICATION.unpack(data)
        self.name = kernel.name_of(number)

    def integer(self, position: int) -> int:
        """An argument as the kernel reads a C int, whatever is in the rest of its register."""
        return ctypes.c_int32(self.arguments[position]).value

    def read(self, position: int, size: int) -> bytes:
        """A copy of what an argument points to. Act on the copy: another thread can change the original."""
        memory = os.open(f"/proc/{self.pid}/mem", os.O_RDONLY)
        try:
            # Still waiting, so the number still means the process that made the call.
            fcntl.ioctl(self._listener, _IS_VALID, struct.pack("=Q", self._id))
            return os.pread(memory, size, self.arguments[position])
        finally:
            os.close(memory)

    def path(self, position: int) -> str:
        return os.fsdecode(self.read(position, _PATH_MAX).partition(b"\0")[0])

    @contextmanager
    def pinned(self, start: int, path: str, within: tuple[Path, ...], follow: bool = True) -> Iterator[str]:
        """A name that stays with the file that the path means now, if that is `within` the folders."""
        if path.startswith("/proc/self/"):
            path = path.replace("self", str(self.pid), 1)
        elif not path.startswith("/"):
            base = f"/proc/{self.pid}/cwd" if start == AT_FDCWD else f"/proc/{self.pid}/fd/{start}"
            path = f"{base}/{path}" if path else base
        descriptor = os.open(path, os.O_PATH | (0 if follow else os.O_NOFOLLOW))
        try:
            name = f"/proc/self/fd/{descriptor}"
            if not str(Path(name).readlink()).startswith(tuple(f"{folder}/" for folder in within)):
                raise PermissionError(errno.EACCES, "outside the run's folders")
            yield name
        finally:
            os.close(descriptor)

    def give(self, descriptor: int, close_on_exec: bool, instead_of: int | None = None) -> int:
        """Puts one of the broker's open files in the caller, and returns its number there."""
        flags = 0 if instead_of is None else _REPLACE
        fields = (self._id, flags, descriptor, instead_of or 0, os.O_CLOEXEC if close_on_exec else 0)
        return int(fcntl.ioctl(self._listener, _ADD_DESCRIPTOR, bytearray(struct.pack("=QIIII", *fields))))

    def finish(self, result: int | None, code: int = 0) -> None:
        """With no result the kernel carries the call out itself, under Landlock as ever."""
        flags = _CONTINUE if result is None else 0
        fcntl.ioctl(self._listener, _SEND, struct.pack("=QqiI", self._id, result or 0, -code, flags))

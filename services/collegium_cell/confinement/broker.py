"""Decides, outside the walls, the system calls that are harmless for a run's own things and for no others."""

from __future__ import annotations

import errno
import os
import re
import struct
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from collegium_cell.confinement import connections, policy
from collegium_cell.confinement.notice import AT_FDCWD, Notice
from collegium_cell.confinement.paths import View
from collegium_cell.processes import Descendants

_SHARED_NAME = re.compile(r"/dev/shm/+([^/]+)")
_THREAD_NAME = re.compile(r"/proc/(self|\d+)/task/\d+/comm")
_OPEN_FLAGS = os.O_ACCMODE | os.O_CREAT | os.O_EXCL | os.O_TRUNC | os.O_APPEND
_AT_SYMLINK_NOFOLLOW = 0x100
_UTIME_NOW, _UTIME_OMIT = (1 << 30) - 1, (1 << 30) - 2


class Broker:
    """Each handler returns the call's result, raises its error, or returns None to let the kernel go on."""

    def __init__(self, listener: int, view: View, descendants: Descendants) -> None:
        self.listener = listener
        self.postponed: list[Notice] = []
        self._view = view
        self._own = (view.scratch, view.shared_memory)
        self._descendants = descendants
        self._handlers: dict[str, Callable[[Notice], int | None]] = {
            "connect": lambda notice: connections.connect(notice, self._own, descendants),
            "utimensat": self._set_times,
            **dict.fromkeys(("chmod", "fchmod", "fchmodat"), self._set_mode),
            **dict.fromkeys(("open", "openat"), self._open),
            **dict.fromkeys(("link", "linkat"), self._link),
            **dict.fromkeys(("unlink", "unlinkat"), self._unlink),
            **dict.fromkeys((*policy.SIGNALS, *policy.SCHEDULING, *policy.PRIORITIES), self._aim),
            # Always granted. They come here so that they stop being granted while the run is killed.
            **dict.fromkeys(("setsid", "setpgid"), lambda _: None),
        }

    def answer(self, new: bool) -> None:
        notices, self.postponed = self.postponed, []
        # Any step fails if the caller has been killed meanwhile, and then nobody waits for the answer.
        if new:
            with suppress(OSError):
                notices.append(Notice(self.listener))
        for notice in notices:
            with suppress(OSError):
                self._answer(notice)

    def close(self) -> None:
        os.close(self.listener)

    def _answer(self, notice: Notice) -> None:
        try:
            result = self._handlers[notice.name](notice)
        except connections.Busy:
            self.postponed.append(notice)
        except OSError as error:
            notice.finish(0, error.errno or errno.EIO)
        except (ValueError, OverflowError, struct.error):
            notice.finish(0, errno.EINVAL)
        else:
            notice.finish(result)

    def _aim(self, notice: Notice) -> None:
        """Signals, limits and priorities are for the run's own processes."""
        target = notice.integer(0)
        if notice.name in policy.PRIORITIES:
            if target != policy.PRIORITIES[notice.name]:
                raise PermissionError(errno.EPERM, "a whole group or user")
            target = notice.integer(1)
        if target < -1 and notice.name == "kill":
            if all(process.group != -target for process in self._descendants.list()):
                raise ProcessLookupError(errno.ESRCH, "no group of the run's")
        elif target < 0 or (target and not self._descendants.includes(target)):
            raise PermissionError(errno.EPERM, "not a process of the run's")

    def _set_mode(self, notice: Notice) -> int:
        if notice.name == "fchmod":
            start, path, mode = notice.integer(0), "", notice.integer(1)
        elif notice.name == "chmod":
            start, path, mode = AT_FDCWD, notice.path(0), notice.integer(1)
        else:
            start, path, mode = notice.integer(0), notice.path(1), notice.integer(2)
        with notice.pinned(start, path, self._own) as name:
            file = Path(name)
            # The cell has to be able to measure folders and keep outputs.
            file.chmod(mode & 0o777 | (0o500 if file.is_dir() else 0o400))
        return 0

    def _set_times(self, notice: Notice) -> int:
        path = notice.path(1) if notice.arguments[1] else ""
        follow = not notice.integer(3) & _AT_SYMLINK_NOFOLLOW
        asked = struct.unpack("=4q", notice.read(2, 32)) if notice.arguments[2] else (0, _UTIME_NOW) * 2
        with notice.pinned(notice.integer(0), path, self._own, follow) as name:
            facts = Path(name).stat()
            accessed = _moment(asked[0], asked[1], facts.st_atime_ns)
            os.utime(name, ns=(accessed, _moment(asked[2], asked[3], facts.st_mtime_ns)))
        return 0

    def _open(self, notice: Notice) -> int | None:
        first = int(notice.name == "openat")
        path, flags = self._path_or_nothing(notice, first), notice.integer(first + 1)
        if _THREAD_NAME.fullmatch(path):
            descriptor = os.open(os.devnull, os.O_RDWR)
        elif shared := self._in_shared_memory(path):
            descriptor = os.open(shared, flags & _OPEN_FLAGS | os.O_NOFOLLOW, 0o600)
        else:
            return None
        try:
            return notice.give(descriptor, bool(flags & os.O_CLOEXEC))
        finally:
            os.close(descriptor)

    def _link(self, notice: Notice) -> int | None:
        positions = (0, 1) if notice.name == "link" else (1, 3)
        old, new = (self._in_shared_memory(self._path_or_nothing(notice, position)) for position in positions)
        if not (old and new):
            return None
        os.link(old, new)
        return 0

    def _unlink(self, notice: Notice) -> int | None:
        shared = self._in_shared_memory(self._path_or_nothing(notice, int(notice.name == "unlinkat")))
        if not shared:
            return None
        shared.unlink()
        return 0

    def _in_shared_memory(self, path: str) -> Path | None:
        """Outside a container /dev/shm is everybody's, so a run's names there lead to its own folder."""
        match = _SHARED_NAME.fullmatch(path)
        if not match or match[1] in (".", "..") or self._view.container:
            return None
        return self._view.shared_memory / match[1]

    @staticmethod
    def _path_or_nothing(notice: Notice, position: int) -> str:
        """A process that keeps its memory from the broker still gets what Landlock gives it."""
        try:
            return notice.path(position)
        except OSError:
            return ""


def _moment(seconds: int, nanoseconds: int, present: int) -> int:
    if nanoseconds == _UTIME_OMIT:
        return present
    return time.time_ns() if nanoseconds == _UTIME_NOW else seconds * 10**9 + nanoseconds

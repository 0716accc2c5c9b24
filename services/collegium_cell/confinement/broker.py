"""Runs unconfined, and allows certain system calls only on a run's own files, processes and sockets."""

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
from collegium_cell.confinement.notification import AT_FDCWD, Notification
from collegium_cell.confinement.paths import FileAccess
from collegium_cell.processes import Descendants

_SHARED_NAME = re.compile(r"/dev/shm/+([^/]+)")
_THREAD_NAME = re.compile(r"/proc/(self|\d+)/task/\d+/comm")
_OPEN_FLAGS = os.O_ACCMODE | os.O_CREAT | os.O_EXCL | os.O_TRUNC | os.O_APPEND
_AT_SYMLINK_NOFOLLOW = 0x100
_UTIME_NOW, _UTIME_OMIT = (1 << 30) - 1, (1 << 30) - 2


class Broker:
    """Each handler returns the call's result, raises its error, or returns None to let the kernel go on."""

    def __init__(
        self, listener: int, file_access: FileAccess, descendants: Descendants, checkpoint: Path | None
    ) -> None:
        self.listener = listener
        self.postponed: list[Notification] = []
        self._file_access = file_access
        self._own = (file_access.scratch, file_access.shared_memory, *filter(None, [checkpoint]))
        self._descendants = descendants
        self._handlers: dict[str, Callable[[Notification], int | None]] = {
            "connect": lambda notification: connections.connect(notification, self._own, descendants),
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
        notifications, self.postponed = self.postponed, []
        # Any step fails if the caller has been killed meanwhile, and then nobody waits for the answer.
        if new:
            with suppress(OSError):
                notifications.append(Notification(self.listener))
        for notification in notifications:
            with suppress(OSError):
                self._answer(notification)

    def close(self) -> None:
        os.close(self.listener)

    def _answer(self, notification: Notification) -> None:
        try:
            result = self._handlers[notification.name](notification)
        except connections.Busy:
            self.postponed.append(notification)
        except OSError as error:
            notification.finish(0, error.errno or errno.EIO)
        except (ValueError, OverflowError, struct.error):
            notification.finish(0, errno.EINVAL)
        else:
            notification.finish(result)

    def _aim(self, notification: Notification) -> None:
        """Signals, limits and priorities are for the run's own processes."""
        target = notification.integer(0)
        if notification.name in policy.PRIORITIES:
            if target != policy.PRIORITIES[notification.name]:
                raise PermissionError(errno.EPERM, "a whole group or user")
            target = notification.integer(1)
        if target < -1 and notification.name == "kill":
            if all(process.group != -target for process in self._descendants.list()):
                raise ProcessLookupError(errno.ESRCH, "no group of the run's")
        elif target < 0 or (target and not self._descendants.includes(target)):
            raise PermissionError(errno.EPERM, "not a process of the run's")

    def _set_mode(self, notification: Notification) -> int:
        if notification.name == "fchmod":
            start, path, mode = notification.integer(0), "", notification.integer(1)
        elif notification.name == "chmod":
            start, path, mode = AT_FDCWD, notification.path(0), notification.integer(1)
        else:
            start, path, mode = notification.integer(0), notification.path(1), notification.integer(2)
        with notification.pinned(start, path, self._own) as name:
            file = Path(name)
            # The cell has to be able to measure folders and keep outputs.
            file.chmod(mode & 0o777 | (0o500 if file.is_dir() else 0o400))
        return 0

    def _set_times(self, notification: Notification) -> int:
        path = notification.path(1) if notification.arguments[1] else ""
        follow = not notification.integer(3) & _AT_SYMLINK_NOFOLLOW
        asked = (
            struct.unpack("=4q", notification.read(2, 32))
            if notification.arguments[2]
            else (0, _UTIME_NOW) * 2
        )
        with notification.pinned(notification.integer(0), path, self._own, follow) as name:
            facts = Path(name).stat()
            accessed = _moment(asked[0], asked[1], facts.st_atime_ns)
            os.utime(name, ns=(accessed, _moment(asked[2], asked[3], facts.st_mtime_ns)))
        return 0

    def _open(self, notification: Notification) -> int | None:
        first = int(notification.name == "openat")
        path, flags = self._path_or_nothing(notification, first), notification.integer(first + 1)
        if _THREAD_NAME.fullmatch(path):
            descriptor = os.open(os.devnull, os.O_RDWR)
        elif shared := self._in_shared_memory(path):
            descriptor = os.open(shared, flags & _OPEN_FLAGS | os.O_NOFOLLOW, 0o600)
        else:
            return None
        try:
            return notification.give(descriptor, bool(flags & os.O_CLOEXEC))
        finally:
            os.close(descriptor)

    def _link(self, notification: Notification) -> int | None:
        positions = (0, 1) if notification.name == "link" else (1, 3)
        old, new = (
            self._in_shared_memory(self._path_or_nothing(notification, position)) for position in positions
        )
        if not (old and new):
            return None
        os.link(old, new)
        return 0

    def _unlink(self, notification: Notification) -> int | None:
        shared = self._in_shared_memory(
            self._path_or_nothing(notification, int(notification.name == "unlinkat"))
        )
        if not shared:
            return None
        shared.unlink()
        return 0

    def _in_shared_memory(self, path: str) -> Path | None:
        """Outside a container /dev/shm is everybody's, so a run's names there lead to its own folder."""
        match = _SHARED_NAME.fullmatch(path)
        if not match or match[1] in (".", "..") or self._file_access.container:
            return None
        return self._file_access.shared_memory / match[1]

    @staticmethod
    def _path_or_nothing(notification: Notification, position: int) -> str:
        """A process that keeps its memory from the broker still gets what Landlock gives it."""
        try:
            return notification.path(position)
        except OSError:
            return ""


def _moment(seconds: int, nanoseconds: int, present: int) -> int:
    if nanoseconds == _UTIME_OMIT:
        return present
    return time.time_ns() if nanoseconds == _UTIME_NOW else seconds * 10**9 + nanoseconds

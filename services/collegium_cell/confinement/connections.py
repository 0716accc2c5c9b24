"""connect(), for a run's own listeners only.

Landlock sees a TCP port but not its address, and on most kernels no Unix socket's path. Checking the
address and letting the call go on would not do either, since another thread can change it in between.
So the broker connects a socket of its own and puts that in place of the caller's.
"""

from __future__ import annotations

import errno
import ipaddress
import os
import re
import socket
import struct
from contextlib import suppress
from pathlib import Path

from collegium_cell.confinement.notification import AT_FDCWD, Notification
from collegium_cell.processes import Descendants, open_files, read_proc

_MAX_ADDRESS = 128
_TCP_LISTEN = "0A"


class Busy(Exception):
    """The listener's queue is full: try again soon."""


def connect(notification: Notification, folders: tuple[Path, ...], descendants: Descendants) -> int:
    descriptor = notification.integer(0)
    address = notification.read(1, min(max(notification.integer(2), 0), _MAX_ADDRESS))
    (family,) = struct.unpack_from("=H", address)
    mode = re.search(rb"flags:\s*(\d+)", read_proc(f"{notification.pid}/fdinfo/{descriptor}"))
    if not mode:
        raise OSError(errno.EBADF, "no such descriptor")
    flags = int(mode[1], 8)
    if family not in (socket.AF_UNIX, socket.AF_INET, socket.AF_INET6):
        raise PermissionError(errno.EACCES, "neither a Unix socket nor TCP")
    with socket.socket(family) as connection:
        if family == socket.AF_UNIX:
            try:
                _connect_unix(connection, address[2:], notification, folders, descendants)
            except BlockingIOError:
                if flags & os.O_NONBLOCK:
                    raise
                raise Busy from None
        else:
            _connect_tcp(connection, address, descendants)
        connection.setblocking(not flags & os.O_NONBLOCK)
        notification.give(connection.fileno(), bool(flags & os.O_CLOEXEC), instead_of=descriptor)
    return 0


def _connect_unix(
    connection: socket.socket,
    name: bytes,
    notification: Notification,
    folders: tuple[Path, ...],
    descendants: Descendants,
) -> None:
    connection.setblocking(False)
    if name.startswith(b"\0"):
        connection.connect(_own_abstract_name(name, descendants))
        return
    with notification.pinned(AT_FDCWD, os.fsdecode(name.partition(b"\0")[0]), folders) as path:
        connection.connect(path)


def _own_abstract_name(name: bytes, descendants: Descendants) -> bytes:
    """Early releases of Python 3.9 and 3.10 give multiprocessing's sockets such names."""
    if re.fullmatch(rb"\0[\w.-]+", name):
        shown = f"@{name[1:].decode()}"
        # A connection that waits to be accepted is listed too, under the same name, with inode 0.
        holders = {row[6] for row in _table("unix") if row[7:] == [shown] and row[6] != "0"}
        if holders and holders <= _sockets_of(descendants):
            return name
    raise PermissionError(errno.EACCES, "not a socket of the run's")


def _connect_tcp(connection: socket.socket, address: bytes, descendants: Descendants) -> None:
    (port,) = struct.unpack_from("!H", address, 2)
    host = ipaddress.ip_address(address[4:8] if connection.family == socket.AF_INET else address[8:24])
    plain = getattr(host, "ipv4_mapped", None) or host
    if not (plain.is_loopback or plain.is_unspecified or _is_this_machine(plain.packed)):
        raise PermissionError(errno.EACCES, "not this machine")
    rows = _table("tcp") + _table("tcp6")
    listeners = {row[9] for row in rows if row[3] == _TCP_LISTEN and row[1].endswith(f":{port:04X}")}
    if not listeners:
        raise ConnectionRefusedError(errno.ECONNREFUSED, "nothing listens")
    if not listeners <= _sockets_of(descendants):
        raise PermissionError(errno.EACCES, "another program's port")
    # The caller's options are lost with its socket, and this is the one that matters to such programs.
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    connection.settimeout(2)
    connection.connect((str(host), port))


def _is_this_machine(packed: bytes) -> bool:
    """torchrun goes by the host's name. Routing to one's own address starts from it; nothing is sent."""
    family = socket.AF_INET if len(packed) == 4 else socket.AF_INET6
    with suppress(OSError), socket.socket(family, socket.SOCK_DGRAM) as probe:
        probe.connect((socket.inet_ntop(family, packed), 9))
        return socket.inet_pton(family, probe.getsockname()[0]) == packed
    return False


def _table(name: str) -> list[list[str]]:
    try:
        return [line.split() for line in Path(f"/proc/net/{name}").read_text("latin-1").split("\n")[1:-1]]
    except FileNotFoundError:
        return []


def _sockets_of(descendants: Descendants) -> set[str]:
    files = (file for process in descendants.list() for file in open_files(process.pid))
    return {str(facts.st_ino) for name, facts in files if name.startswith("socket:")}

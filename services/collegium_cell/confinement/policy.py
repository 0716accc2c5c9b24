"""Which system calls a run may make, which it may not, and which the broker decides."""

from __future__ import annotations

import os
import socket
from collections.abc import Iterator
from errno import EACCES, ENOSYS, EOPNOTSUPP, EPERM

from collegium_cell.confinement.bpf import ALLOW, BROKER, Argument, Rule, fail
from collegium_cell.confinement.landlock import SIGNAL_ABI, TRUNCATE_ABI

SIGNALS = ("kill", "tkill", "tgkill", "rt_sigqueueinfo", "rt_tgsigqueueinfo")
SCHEDULING = ("prlimit64", "sched_setaffinity", "sched_setattr", "sched_setparam", "sched_setscheduler")
PRIORITIES = {"setpriority": 0, "ioprio_set": 1}
"""Each with the value of its first argument that means one process."""

_OUTLIVE_THE_RUN = (
    *("shmget", "shmat", "shmctl", "semget", "semop", "semtimedop", "semctl"),
    *("msgget", "msgsnd", "msgrcv", "msgctl", "mq_open", "mq_unlink", "add_key", "request_key", "keyctl"),
)
_REACH_INTO_THE_KERNEL = (
    "bpf",
    "perf_event_open",
    "userfaultfd",
    "fanotify_init",
    "syslog",
    "unshare",
    "setns",
)
_OPAQUE_TO_SECCOMP = ("io_uring_setup", "clone3", "openat2")
_ATTRIBUTES = ("setxattr", "lsetxattr", "fsetxattr", "removexattr", "lremovexattr", "fremovexattr")
_SET_FILE_FLAGS = (0x40086602, 0x401C5820, 0x40087602, 0x40806685)  # flags, attributes, version, verity
_SET_SIGNAL_OWNER = {"fcntl": (8, 15), "ioctl": (0x8901, 0x8902)}
_F_SETLEASE = 1024
_CLONE_NEWUSER = 0x10000000
_MSG_FASTOPEN = 0x20000000
_AT_FDCWD = -100 & 0xFFFFFFFF
_OPENS = {"open": 1, "openat": 2}
"""Each with the position of its flags."""


def rules(
    abi: int, *, container: bool, loopback: bool, thread_names: bool, datagrams: bool = False
) -> list[Rule]:
    return [
        *(Rule(name, fail(EPERM)) for name in (*_OUTLIVE_THE_RUN, *_REACH_INTO_THE_KERNEL)),
        # Reported missing, so that libraries fall back on the older calls.
        *(Rule(name, fail(ENOSYS)) for name in _OPAQUE_TO_SECCOMP),
        Rule("clone", fail(EPERM), (Argument(0, _CLONE_NEWUSER, _CLONE_NEWUSER),)),
        *_sockets(container or datagrams, loopback),
        *_processes(abi),
        *_files(abi),
        *([] if container else _shared_memory()),
        *(_thread_names() if thread_names else []),
    ]


def _sockets(datagrams: bool, loopback: bool) -> Iterator[Rule]:
    # A datagram names its receiver without connecting, and outside a container there are receivers.
    kinds = [socket.SOCK_STREAM, socket.SOCK_SEQPACKET, *([socket.SOCK_DGRAM] if datagrams else [])]
    for name in ("socket", "socketpair"):
        for kind in kinds:
            yield Rule(name, ALLOW, (Argument(0, socket.AF_UNIX), Argument(1, kind, 0xF)))
    if loopback:
        for family in (socket.AF_INET, socket.AF_INET6):
            for protocol in (0, socket.IPPROTO_TCP):
                stream = Argument(1, socket.SOCK_STREAM, 0xF)
                yield Rule("socket", ALLOW, (Argument(0, family), stream, Argument(2, protocol)))
        # getifaddrs() asks the kernel this way.
        yield Rule("socket", ALLOW, (Argument(0, socket.AF_NETLINK), Argument(2, socket.NETLINK_ROUTE)))
        for name, position in (("sendto", 3), ("sendmsg", 2), ("sendmmsg", 3)):
            yield Rule(name, fail(EOPNOTSUPP), (Argument(position, _MSG_FASTOPEN, _MSG_FASTOPEN),))
    yield Rule("socket", fail(EACCES))
    yield Rule("socketpair", fail(EACCES))
    yield Rule("connect", BROKER)


def _processes(abi: int) -> Iterator[Rule]:
    yield Rule("setsid", BROKER)
    yield Rule("setpgid", BROKER)
    for name in SCHEDULING:
        yield Rule(name, ALLOW, (Argument(0, 0),))
        yield Rule(name, BROKER)
    for name in PRIORITIES:
        yield Rule(name, BROKER)
    if abi < SIGNAL_ABI:
        yield from (Rule(name, BROKER) for name in SIGNALS)
        yield Rule("pidfd_send_signal", fail(ENOSYS))
        for name, commands in _SET_SIGNAL_OWNER.items():
            yield from (Rule(name, fail(EPERM), (Argument(1, command),)) for command in commands)


def _files(abi: int) -> Iterator[Rule]:
    """Landlock guards a file's contents, and not its mode, owner, times or attributes."""
    yield from (Rule(name, BROKER) for name in ("chmod", "fchmod", "fchmodat", "utimensat"))
    yield from (Rule(name, fail(EPERM)) for name in ("utime", "utimes", "futimesat"))
    # These succeed and do nothing, because tar and cp fail if root cannot give a file away.
    yield from (Rule(name, fail(0)) for name in ("chown", "fchown", "lchown", "fchownat"))
    yield from (Rule(name, fail(EOPNOTSUPP)) for name in _ATTRIBUTES)
    yield from (Rule("ioctl", fail(EPERM), (Argument(1, command),)) for command in _SET_FILE_FLAGS)
    yield Rule("fcntl", fail(EPERM), (Argument(1, _F_SETLEASE),))
    # It would fill a disk between two looks. The C library writes the blocks instead.
    yield Rule("fallocate", fail(EOPNOTSUPP))
    if abi < TRUNCATE_ABI:
        yield Rule("truncate", fail(EACCES))
        for name, flags in _OPENS.items():
            for access in (os.O_RDONLY, os.O_ACCMODE):
                truncating = Argument(flags, os.O_TRUNC | access, os.O_TRUNC | os.O_ACCMODE)
                yield Rule(name, fail(EACCES), (truncating,))


def _shared_memory() -> Iterator[Rule]:
    """What shm_open() and sem_open() are made of."""
    for name, flags in _OPENS.items():
        yield Rule(name, BROKER, (Argument(flags, os.O_RDWR, os.O_ACCMODE),))
    yield Rule("link", BROKER)
    yield Rule("unlink", BROKER)
    yield Rule("linkat", BROKER, (Argument(0, _AT_FDCWD),))
    yield Rule("unlinkat", BROKER, (Argument(0, _AT_FDCWD), Argument(2, 0)))


def _thread_names() -> Iterator[Rule]:
    for name, flags in _OPENS.items():
        for access in (os.O_WRONLY, os.O_RDWR):
            yield Rule(name, BROKER, (Argument(flags, access, os.O_ACCMODE),))

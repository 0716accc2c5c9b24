"""Landlock: a ruleset that is built once and that each run then takes upon itself."""

from __future__ import annotations

import os
import stat
import struct
from pathlib import Path

from collegium_cell.confinement import kernel

EXECUTE, WRITE_FILE, READ_FILE, READ_DIR = 1, 2, 4, 8
_MAKE_CHAR, _MAKE_BLOCK, _REFER, TRUNCATE = 1 << 6, 1 << 11, 1 << 13, 1 << 14
READ = EXECUTE | READ_FILE | READ_DIR
EVERYTHING = ((1 << 15) - 1) & ~(_MAKE_CHAR | _MAKE_BLOCK)
_OF_FILES = EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE
_BIND_AND_CONNECT_TCP = 3
_ABSTRACT_SOCKETS_AND_SIGNALS = 3
_PATH_BENEATH = 1
TRUNCATE_ABI, _NETWORK_ABI, SIGNAL_ABI = 3, 4, 6


def version() -> int:
    return kernel.call("landlock_create_ruleset", None, 0, 1)


class Ruleset:
    def __init__(self, abi: int, tcp: bool) -> None:
        self._handled = (_REFER - 1) | (_REFER if abi >= 2 else 0) | (TRUNCATE if abi >= TRUNCATE_ABI else 0)
        network = _BIND_AND_CONNECT_TCP if abi >= _NETWORK_ABI and not tcp else 0
        scopes = _ABSTRACT_SOCKETS_AND_SIGNALS if abi >= SIGNAL_ABI else 0
        # An older kernel takes a longer structure as long as the fields that it does not know are zero.
        attributes = struct.pack("=QQQ", self._handled, network, scopes)
        self._descriptor = kernel.call("landlock_create_ruleset", attributes, len(attributes), 0)

    def allow(self, path: Path, access: int) -> None:
        """A path that is missing or out of the user's own reach needs no rule."""
        try:
            descriptor = os.open(path, os.O_PATH | os.O_NOFOLLOW)
        except OSError:
            return
        try:
            mode = os.fstat(descriptor).st_mode
            access &= self._handled if stat.S_ISDIR(mode) else self._handled & _OF_FILES
            if access and not stat.S_ISLNK(mode):
                rule = struct.pack("=Qi", access, descriptor)
                kernel.call("landlock_add_rule", self._descriptor, _PATH_BENEATH, rule, 0)
        finally:
            os.close(descriptor)

    def enter(self) -> None:
        kernel.call("landlock_restrict_self", self._descriptor, 0)
        self.close()

    def close(self) -> None:
        """Whoever kept the descriptor could add rules for the runs that follow."""
        os.close(self._descriptor)

"""The whole confinement of a cell's runs: built once, entered by each."""

from __future__ import annotations

from collegium_cell.confinement import bpf, kernel, landlock, paths, policy
from collegium_cell.confinement.broker import Broker
from collegium_cell.processes import Descendants


class Confinement:
    def __init__(self, abi: int, file_access: paths.FileAccess, conceal: list[str], loopback: bool) -> None:
        self._file_access = file_access
        self._ruleset = landlock.Ruleset(abi, tcp=loopback)
        for path, access in paths.grants(file_access, conceal):
            self._ruleset.allow(path, access)
        names = not paths.may_write_proc(file_access)
        rules = policy.rules(abi, container=file_access.container, loopback=loopback, thread_names=names)
        self._filter = bpf.compile_rules(rules)

    def enter(self) -> int:
        """Confines this process, which must have one thread, and returns the listener for its broker."""
        kernel.drop_privileges()
        self._ruleset.enter()
        return bpf.install(self._filter)

    def broker(self, listener: int, descendants: Descendants) -> Broker:
        return Broker(listener, self._file_access, descendants)

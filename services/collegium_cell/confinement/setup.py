"""The whole confinement of a cell's runs: built once, entered by each."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from collegium_cell.confinement import bpf, kernel, landlock, paths, policy
from collegium_cell.confinement.broker import Broker
from collegium_cell.processes import Descendants


class Confinement:
    def __init__(
        self,
        abi: int,
        file_access: paths.FileAccess,
        conceal: list[str],
        loopback: bool,
        datagrams: bool = False,
    ) -> None:
        self._file_access = file_access
        self._new_ruleset = partial(_ruleset, abi, loopback, list(paths.grants(file_access, conceal)))
        self._ruleset = self._new_ruleset()
        rules = policy.rules(
            abi,
            container=file_access.container,
            loopback=loopback,
            thread_names=not paths.may_write_proc(file_access),
            datagrams=datagrams,
        )
        self._filter = bpf.compile_rules(rules)

    def enter(self, checkpoint: Path | None = None) -> int:
        """Confines this process, which must have one thread, and returns the listener for its broker."""
        if checkpoint:
            # A rule that was added to the shared ruleset would hold for every later run too.
            self._ruleset.close()
            self._ruleset = self._new_ruleset()
            self._ruleset.allow(checkpoint, landlock.EVERYTHING)
        kernel.drop_privileges()
        self._ruleset.enter()
        return bpf.install(self._filter)

    def broker(self, listener: int, descendants: Descendants, checkpoint: Path | None = None) -> Broker:
        return Broker(listener, self._file_access, descendants, checkpoint)


def _ruleset(abi: int, loopback: bool, grants: list[tuple[Path, int]]) -> landlock.Ruleset:
    ruleset = landlock.Ruleset(abi, tcp=loopback)
    for path, access in grants:
        ruleset.allow(path, access)
    return ruleset

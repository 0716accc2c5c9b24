"""Shares this machine's GPUs out among sandboxes, as a cluster's scheduler would."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from collegium.api.campaign import Sandbox

VISIBLE = "CUDA_VISIBLE_DEVICES"


def _present() -> list[str]:
    if VISIBLE in os.environ:
        return [name.strip() for name in os.environ[VISIBLE].split(",") if name.strip() not in ("", "-1")]
    return [str(number) for number, _ in enumerate(Path("/dev").glob("nvidia[0-9]*"))]


@dataclass
class GpuPool:
    present: list[str] = field(default_factory=_present)
    _lent: dict[object, list[str]] = field(default_factory=dict)

    def lend(self, borrower: object, sandbox: Sandbox) -> dict[str, str] | None:
        """The variables that give a sandbox its GPUs. None while it must wait for them.

        Sandboxes that ask for none share what there is evenly, if there is at least one for each.
        """
        count = sandbox.resources.gpus
        if not count and sandbox.parallelism > 1:
            count = len(self.present) // sandbox.parallelism
        if not 0 < count <= len(self.present):
            return {}
        taken = {name for lent in self._lent.values() for name in lent}
        free = [name for name in self.present if name not in taken]
        if len(free) < count:
            return None
        self._lent[borrower] = free[:count]
        return {VISIBLE: ",".join(free[:count])}

    def take_back(self, borrower: object) -> None:
        self._lent.pop(borrower, None)

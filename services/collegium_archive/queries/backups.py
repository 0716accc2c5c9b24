"""How long ago the last backup was kept."""

from dataclasses import dataclass

from collegium_archive.stores.milestones import MilestoneStore
from collegium_archive.system import Clock


@dataclass(frozen=True)
class BackupAge:
    milestones: MilestoneStore
    clock: Clock
    since: float
    """When this process started, which stands in until there has been a backup."""

    def seconds(self) -> float:
        return self.clock() - (self.milestones.last_backup() or self.since)

"""A campaign's contributions as they come, and what its runs print meanwhile."""

import time
from collections.abc import Callable, Iterator

from collegium.api.record import Contribution
from collegium.api.runs import OpenRun
from collegium.api.status import FINISHED
from collegium.client import Unreachable
from collegium_cli.place import Place

PAUSE_SECONDS = 1
TRIES = 30


class NewLines:
    """Takes each run's latest output again and again, and gives every line once."""

    def __init__(self) -> None:
        self._printed: dict[tuple[int, int], int] = {}

    def of(self, run: OpenRun) -> list[str]:
        unseen = run.printed - self._printed.get((run.run, run.epoch), 0)
        self._printed[run.run, run.epoch] = run.printed
        latest = run.output.encode()
        lines = latest[-unseen:].decode(errors="replace").splitlines() if unseen > 0 else []
        skipped = [f"[… {unseen - len(latest):,} bytes left out …]"] if unseen > len(latest) else []
        return [*skipped, *lines]


def contributions(
    place: Place, name: str | None, follow: bool, on_run: Callable[[OpenRun], None] = lambda run: None
) -> Iterator[Contribution]:
    """It connects anew if the archive goes away, as a local one does when `collegium run` ends."""
    after, failures = -1, 0
    while True:
        try:
            with place.visit(name) as (archive, campaign):
                name, failures = campaign.name, 0
                while True:
                    latest = archive.progress(campaign.uid)
                    for one in archive.history(campaign.uid, after):
                        after = one.number
                        yield one
                    if not follow or latest is None or latest.phase in (*FINISHED, "Suspended"):
                        return
                    for run in archive.open_runs(campaign.uid):
                        on_run(run)
                    time.sleep(PAUSE_SECONDS)
        except Unreachable:
            failures += 1
            if failures >= (TRIES if follow else 2):
                raise
            time.sleep(PAUSE_SECONDS)

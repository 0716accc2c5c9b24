"""A campaign's contributions, as they come."""

import time
from collections.abc import Iterator

from collegium.api.record import Contribution
from collegium.api.status import FINISHED
from collegium.client import Unreachable
from collegium_cli.place import Place

PAUSE_SECONDS = 1
TRIES = 30


def contributions(place: Place, name: str | None, follow: bool) -> Iterator[Contribution]:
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
                    time.sleep(PAUSE_SECONDS)
        except Unreachable:
            failures += 1
            if failures >= (TRIES if follow else 2):
                raise
            time.sleep(PAUSE_SECONDS)

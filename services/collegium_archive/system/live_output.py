"""What runs have printed so far. It is kept in memory only, since the next heartbeat brings it again."""

from cachetools import LRUCache

from collegium.api.record import PLATFORM
from collegium.api.runs import Heartbeat, OpenRun
from collegium.decisions.lifecycle.state import CampaignState, Run
from collegium_archive.system import Clock

MOST_RUNS = 2048
_DESCRIPTIONS = {
    "baseline": "The baseline",
    "noise": "The baseline again",
    "verification": "Verifying a result",
}


class LiveOutput:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._heartbeats: LRUCache[tuple[int, int], Heartbeat] = LRUCache(MOST_RUNS)

    def keep(self, run: Run, beat: Heartbeat) -> None:
        if run.pool == "search":
            self._heartbeats[run.id, run.epoch] = beat

    def open_runs(self, campaign: CampaignState) -> list[OpenRun]:
        return [self._shown(run) for run in campaign.runs_of("search") if run.state == "leased"]

    def _shown(self, run: Run) -> OpenRun:
        beat = self._heartbeats.get((run.id, run.epoch)) or Heartbeat(epoch=run.epoch)
        return OpenRun(
            run=run.id,
            epoch=run.epoch,
            kind=run.kind,
            author=run.agent or PLATFORM,
            description=described(run),
            seconds=max(0, self._clock() - (run.leased_at or 0)),
            output=beat.output,
            printed=beat.printed,
        )


def described(run: Run) -> str:
    if run.probe:
        return f"A probe: {run.probe.command}"
    return run.submission.description if run.submission else _DESCRIPTIONS.get(run.kind, "")

"""What runs have printed so far. It is kept in memory only, since the next heartbeat brings it again."""

import json

from cachetools import LRUCache

from collegium.api.record import PLATFORM
from collegium.api.runs import Heartbeat, OpenRun
from collegium.decisions.lifecycle.state import CampaignState, Run
from collegium_archive.system import Clock
from collegium_archive.system.peers import MOST_BYTES, Peers

MOST_RUNS = 2048
_DESCRIPTIONS = {
    "baseline": "The baseline",
    "noise": "The baseline again",
    "verification": "Verifying a result",
}


class LiveOutput:
    def __init__(self, peers: Peers, clock: Clock) -> None:
        self._peers = peers
        self._clock = clock
        self._heartbeats: LRUCache[tuple[str, int, int], Heartbeat] = LRUCache(MOST_RUNS)
        peers.on("printed", self._note)

    def keep(self, uid: str, run: Run, beat: Heartbeat) -> None:
        if run.pool == "search":
            self._peers.tell("printed", uid, run.id, run.epoch, _last_lines(beat.output), beat.printed)
            self._heartbeats[uid, run.id, run.epoch] = beat

    def _note(self, uid: str, run: int, epoch: int, output: str, printed: int) -> None:
        self._heartbeats[uid, run, epoch] = Heartbeat(epoch=epoch, output=output, printed=printed)

    def open_runs(self, campaign: CampaignState) -> list[OpenRun]:
        return [self._shown(campaign.uid, run) for run in campaign.runs_of("search") if run.state == "leased"]

    def _shown(self, uid: str, run: Run) -> OpenRun:
        beat = self._heartbeats.get((uid, run.id, run.epoch)) or Heartbeat(epoch=run.epoch)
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


def _last_lines(output: str) -> str:
    """As many as other replicas can be told."""
    while len(json.dumps(output)) > MOST_BYTES:
        output = output[len(output) // 8 :].partition("\n")[2]
    return output


def described(run: Run) -> str:
    if run.probe:
        return f"A probe: {run.probe.command}"
    return run.submission.description if run.submission else _DESCRIPTIONS.get(run.kind, "")

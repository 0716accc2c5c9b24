"""Who has shown life since the clock's last tick. The tick stores it, so that a heartbeat costs no write."""

from collections import defaultdict
from dataclasses import dataclass, field

from collegium.decisions.lifecycle.events import Heard
from collegium_archive.system import Clock
from collegium_archive.system.peers import Peers


@dataclass
class _Moments:
    attended_at: float = 0
    agents_at: float = 0
    runs_at: dict[int, float] = field(default_factory=dict)


class Heartbeats:
    """Every replica hears all of them, since any may be the next to tick."""

    def __init__(self, peers: Peers, clock: Clock) -> None:
        self._peers = peers
        self._clock = clock
        self._driver_at = 0.0
        self._by_campaign: defaultdict[str, _Moments] = defaultdict(_Moments)
        peers.on("heard", self._note)

    def from_driver(self) -> None:
        """The operator or the local runner, which attends to every campaign."""
        self._peers.tell("heard", "driver")

    def about_campaign(self, uid: str) -> None:
        self._peers.tell("heard", "anyone", uid)

    def from_agent(self, uid: str) -> None:
        self._peers.tell("heard", "agent", uid)

    def from_run(self, uid: str, run: int) -> None:
        self._peers.tell("heard", "run", uid, run)

    def _note(self, who: str, uid: str = "", run: int = 0) -> None:
        now = self._clock()
        if who == "driver":
            self._driver_at = now
        elif who == "anyone":
            self._by_campaign[uid].attended_at = now
        elif who == "agent":
            self._by_campaign[uid].agents_at = now
        else:
            self._by_campaign[uid].runs_at[run] = now

    def heard(self, uid: str) -> Heard:
        moments = self._by_campaign[uid]
        return Heard(max(moments.attended_at, self._driver_at), moments.agents_at, moments.runs_at)

    def clear(self) -> None:
        self._by_campaign.clear()

"""Who has shown life since the clock's last tick. The tick stores it, so that a heartbeat costs no write."""

from collections import defaultdict
from dataclasses import dataclass, field

from collegium.decisions.lifecycle.events import Heard
from collegium_archive.system import Clock


@dataclass
class _Moments:
    attended_at: float = 0
    agents_at: float = 0
    runs_at: dict[int, float] = field(default_factory=dict)


class Heartbeats:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._driver_at = 0.0
        self._by_campaign: defaultdict[str, _Moments] = defaultdict(_Moments)

    def from_driver(self) -> None:
        """The operator or the local runner, which attends to every campaign."""
        self._driver_at = self._clock()

    def about_campaign(self, uid: str) -> None:
        self._by_campaign[uid].attended_at = self._clock()

    def from_agent(self, uid: str) -> None:
        self._by_campaign[uid].agents_at = self._clock()

    def from_run(self, uid: str, run: int) -> None:
        self._by_campaign[uid].runs_at[run] = self._clock()

    def heard(self, uid: str) -> Heard:
        moments = self._by_campaign[uid]
        return Heard(max(moments.attended_at, self._driver_at), moments.agents_at, moments.runs_at)

    def clear(self) -> None:
        self._by_campaign.clear()

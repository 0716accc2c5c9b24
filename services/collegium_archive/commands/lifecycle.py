"""The one writer of campaigns' states. It feeds events to the state machine, and stores what comes back."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from collegium.api.plan import Desired
from collegium.decisions.lifecycle import events
from collegium.decisions.lifecycle.effects import Effect
from collegium.decisions.lifecycle.events import Event
from collegium.decisions.lifecycle.machine import decide
from collegium.decisions.lifecycle.state import CampaignState
from collegium.decisions.refusals import Conflict
from collegium_archive.effects.dispatch import EffectDispatcher
from collegium_archive.queries.obstacles import Obstacles
from collegium_archive.stores.campaigns import CampaignStore
from collegium_archive.stores.database import Database
from collegium_archive.stores.purges import PurgeStore
from collegium_archive.system import Clock
from collegium_archive.system.signals import Signals


@dataclass(frozen=True)
class Lifecycle:
    database: Database
    campaigns: CampaignStore
    effects: EffectDispatcher
    obstacles: Obstacles
    purges: PurgeStore
    signals: Signals
    clock: Clock

    @contextmanager
    def changing(self, uid: str, if_new: Desired | None = None) -> Iterator["Change"]:
        """One transaction on a campaign. If the block raises, nothing of it is kept."""
        with self.database.transaction():
            is_new = if_new is not None and self._create_if_missing(uid, if_new)
            change = Change(self, self.campaigns.get(uid, lock=True), is_news=is_new)
            yield change
            change.finish()
        if change.is_news:
            self.signals.changed(uid)

    def apply(self, uid: str, event: Event) -> CampaignState:
        """For a command that is a single event."""
        with self.changing(uid) as change:
            change.apply(event)
        return change.campaign

    def _create_if_missing(self, uid: str, desired: Desired) -> bool:
        self.database.lock(f"campaign {uid}")
        if self.campaigns.find(uid):
            return False
        if self.purges.has(uid):
            raise Conflict(
                "Purged", f"Campaign {desired.name} has been purged. Delete it, and apply it anew."
            )
        self.campaigns.create(CampaignState(uid, desired))
        return True


class Change:
    """A campaign inside a transaction."""

    def __init__(self, lifecycle: Lifecycle, campaign: CampaignState, is_news: bool) -> None:
        self.campaign = campaign
        self.is_news = is_news
        """Whether to wake those who wait on it. Set it after a write that no event stands for."""
        self._lifecycle = lifecycle
        self._saved = campaign

    def apply(self, event: Event) -> list[Effect]:
        """Carries out the event's effects too, and applies their answers. It returns the effects."""
        before = self.campaign
        self.campaign, effects = decide(before, event, self._lifecycle.clock())
        if self.campaign is not before and not isinstance(event, events.QUIET):
            self.is_news = True
        # A new run gets its id when it is stored, and the next event may refer to it.
        if any(run.id == 0 for run in self.campaign.runs):
            self._save()
        for effect in effects:
            for answer in self._lifecycle.effects.carry_out(effect, self.campaign):
                self.apply(answer)
        return effects

    def finish(self) -> None:
        """Takes every step that has become due, and stores the state."""
        before = None
        while self.campaign is not before:
            before = self.campaign
            is_obstructed = before.baseline is None and self._lifecycle.obstacles.of(before) is not None
            self.apply(events.StepDue(is_obstructed))
        self._save()

    def _save(self) -> None:
        if self.campaign is not self._saved:
            self.campaign = self._saved = self._lifecycle.campaigns.save(self._saved, self.campaign)

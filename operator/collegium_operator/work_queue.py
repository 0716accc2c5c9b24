"""Keys that are due for a reconcile. None is worked on twice at once, or again without a rest."""

import threading
import time
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)


class WorkQueue(Generic[Key]):
    def __init__(self, spacing: float, clock: Callable[[], float] = time.monotonic) -> None:
        self._spacing, self._clock = spacing, clock
        self._changed = threading.Condition()
        self._due: dict[Key, float] = {}
        self._taken: set[Key] = set()
        self._resting: dict[Key, float] = {}

    def add(self, key: Key, delay: float = 0) -> None:
        with self._changed:
            due = self._clock() + delay
            self._due[key] = min(due, self._due.get(key, due))
            self._changed.notify_all()

    def poll(self) -> Key | None:
        """Takes the key that has been due for longest, if any is. `done` gives it back."""
        with self._changed:
            now = self._clock()
            self._resting = {key: until for key, until in self._resting.items() if until > now}
            ready = self._ready_times()
            key = min(ready, key=ready.__getitem__, default=None)
            if key is None or ready[key] > now:
                return None
            del self._due[key]
            self._taken.add(key)
            return key

    def take(self) -> Key:
        with self._changed:
            while (key := self.poll()) is None:
                soonest = min(self._ready_times().values(), default=None)
                self._changed.wait(None if soonest is None else soonest - self._clock())
            return key

    def done(self, key: Key) -> None:
        with self._changed:
            self._taken.remove(key)
            self._resting[key] = self._clock() + self._spacing
            self._changed.notify_all()

    def overdue(self) -> int:
        with self._changed:
            now = self._clock()
            return sum(ready <= now for ready in self._ready_times().values())

    def _ready_times(self) -> dict[Key, float]:
        return {
            key: max(due, self._resting.get(key, due))
            for key, due in self._due.items()
            if key not in self._taken
        }

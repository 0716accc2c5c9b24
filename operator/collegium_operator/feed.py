"""Follows the archive's change feed, to learn which campaigns need a reconcile."""

import logging
import threading
import time
from collections.abc import Callable

from collegium.api.base import CollegiumError
from collegium.client import LONG_POLL, Archive
from collegium_operator import metrics

log = logging.getLogger(__name__)

_RETRY_SECONDS = 2
# Changes gather meanwhile. Without it, a busy archive would answer the feed several times for each run.
_PAUSE_SECONDS = 0.1


class Feed:
    def __init__(self, archive: Archive, changed: Callable[[str, str], None]) -> None:
        """`changed` is called with a campaign's namespace and name."""
        self._archive, self._changed = archive, changed
        self._lock = threading.Lock()
        self._undeleted: dict[str, tuple[str, str]] = {}
        self._cursor: str | None = None
        self._lost_at: float | None = None

    def undeleted(self, namespace: str, name: str) -> set[str]:
        """The UIDs under this name that, for all the archive knows, still have a resource."""
        with self._lock:
            return {uid for uid, place in self._undeleted.items() if place == (namespace, name)}

    def seconds_lost(self) -> float:
        """For how long the archive has not answered."""
        lost_at = self._lost_at
        return 0 if lost_at is None else time.monotonic() - lost_at

    def follow(self) -> None:
        while True:
            try:
                self._read()
                time.sleep(_PAUSE_SECONDS)
            except CollegiumError as error:
                if self._lost_at is None:
                    log.warning("Waiting for the archive: %s", error)
                    self._lost_at = time.monotonic()
                self._forget()
                metrics.ARCHIVE_REACHABLE.set(0)
                time.sleep(_RETRY_SECONDS)

    def _forget(self) -> None:
        """The archive that comes back may be on another volume. It first lists all that it has."""
        self._cursor = None
        with self._lock:
            self._undeleted.clear()

    def _read(self) -> None:
        changes = self._archive.changes(self._cursor, LONG_POLL if self._cursor else 0)
        self._cursor, self._lost_at = changes.cursor, None
        metrics.ARCHIVE_REACHABLE.set(1)
        for progress in changes.campaigns:
            with self._lock:
                if progress.deleted:
                    self._undeleted.pop(progress.uid, None)
                    continue
                self._undeleted[progress.uid] = (progress.namespace, progress.name)
            self._changed(progress.namespace, progress.name)

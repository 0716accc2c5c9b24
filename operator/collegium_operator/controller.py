"""Runs the reconcilers on worker threads, from one queue."""

import logging
import os
import threading
from collections.abc import Callable
from datetime import UTC, datetime
from typing import NamedTuple

from collegium.api.base import CollegiumError
from collegium.client import Archive
from collegium_operator import metrics
from collegium_operator.api_server import ApiServer
from collegium_operator.campaigns import CampaignReconciler
from collegium_operator.feed import Feed
from collegium_operator.labs import LabReconciler
from collegium_operator.settings import Settings
from collegium_operator.work_queue import WorkQueue

log = logging.getLogger(__name__)

WORKERS = 8
# A busy campaign changes many times a second. This bounds what it costs the API server.
SPACING_SECONDS = 0.5
MAX_RETRY_SECONDS = 15


class Key(NamedTuple):
    namespace: str
    campaign: str | None = None
    """None stands for the namespace's labs."""


class Controller:
    def __init__(
        self, api: ApiServer, archive: Archive, followed: Archive, settings: Settings, signing_key: str
    ) -> None:
        """`followed` has a connection of its own, so the feed stays with the replica that gave its cursor."""
        self._settings = settings
        self._queue: WorkQueue[Key] = WorkQueue(SPACING_SECONDS)
        self._failures: dict[Key, int] = {}
        self._feed = Feed(followed, self.wake_campaign)
        self._labs = LabReconciler(api, archive, settings, signing_key, self.wake_campaign)
        self._campaigns = CampaignReconciler(
            api, archive, self._feed, settings, signing_key, lambda: datetime.now(UTC)
        )

    def wake_campaign(self, namespace: str, name: str) -> None:
        # The archive remembers campaigns of namespaces that are no longer served.
        if self._settings.serves(namespace):
            self._queue.add(Key(namespace, name))

    def wake_labs(self, namespace: str) -> None:
        self._queue.add(Key(namespace))

    def start(self) -> None:
        metrics.BACKLOG.set_function(self._queue.overdue)
        for loop in (self._feed.follow, *[self._work] * WORKERS):
            threading.Thread(target=_vital, args=(loop,), daemon=True).start()

    def _work(self) -> None:
        while True:
            key = self._queue.take()
            if (again := self._reconcile(key)) is not None:
                self._queue.add(key, again)
            self._queue.done(key)

    def _reconcile(self, key: Key) -> float | None:
        kind = "campaign" if key.campaign else "labs"
        try:
            with metrics.RECONCILE_SECONDS.labels(kind).time():
                if key.campaign:
                    again = self._campaigns.reconcile(key.namespace, key.campaign)
                else:
                    again = self._labs.reconcile(key.namespace)
        except Exception as error:
            # One campaign's fault must not stop the others.
            place = f"{key.namespace}/{key.campaign or ''}"
            is_bug = not isinstance(error, CollegiumError)
            log.warning("Reconciling %s %s failed: %s", kind, place, error, exc_info=is_bug)
            metrics.RECONCILES.labels(kind, "error").inc()
            self._failures[key] = self._failures.get(key, 0) + 1
            return min(self._failures[key], MAX_RETRY_SECONDS)
        metrics.RECONCILES.labels(kind, "success").inc()
        self._failures.pop(key, None)
        return again


def _vital(loop: Callable[[], None]) -> None:
    """An operator that has lost a thread would look alive and do nothing; Kubernetes restarts a dead one."""
    try:
        loop()
    except Exception:
        log.exception("A thread of the operator died.")
    os._exit(1)

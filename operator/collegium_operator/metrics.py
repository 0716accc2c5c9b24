"""The operator's own metrics. Those of campaigns come from the archive."""

from collections import Counter as Tally
from collections.abc import Iterable
from itertools import product

from prometheus_client import REGISTRY, Counter, Gauge, Histogram, Metric
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

RECONCILES = Counter("collegium_operator_reconciles", "Reconciles, by result.", ["kind", "result"])
RECONCILE_SECONDS = Histogram("collegium_operator_reconcile_seconds", "How long a reconcile took.", ["kind"])
API_REQUESTS = Counter(
    "collegium_operator_api_requests", "Calls of the Kubernetes API, besides watches.", ["method"]
)
BACKLOG = Gauge("collegium_operator_backlog", "Reconciles that are due and wait for a worker.")
ARCHIVE_REACHABLE = Gauge(
    "collegium_operator_archive_reachable", "1 while the archive's change feed answers."
)

# A series that first appears with a count hides that count from rate().
for kind, result in product(("campaign", "labs"), ("success", "error")):
    RECONCILES.labels(kind, result)


class StalledCampaigns(Collector):
    """Counts by namespace and reason, so that a series goes when its last campaign is mended."""

    def __init__(self) -> None:
        self._reasons: dict[tuple[str, str], str] = {}

    def note(self, namespace: str, name: str, reason: str | None) -> None:
        if reason:
            self._reasons[namespace, name] = reason
        else:
            self._reasons.pop((namespace, name), None)

    def collect(self) -> Iterable[Metric]:
        family = GaugeMetricFamily(
            "collegium_campaigns_stalled",
            "Unfinished campaigns that wait for a person or for room.",
            labels=["namespace", "reason"],
        )
        stalled = Tally((namespace, reason) for (namespace, _), reason in self._reasons.copy().items())
        for labels, count in stalled.items():
            family.add_metric(labels, count)
        yield family


STALLED = StalledCampaigns()
REGISTRY.register(STALLED)

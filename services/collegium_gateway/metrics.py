"""The gateway's Prometheus metrics."""

from collections.abc import Iterable

from prometheus_client import CollectorRegistry, Counter, Histogram

from collegium_gateway.failures import REASONS
from collegium_gateway.upstream import Attempt


class Metrics:
    def __init__(self, providers: Iterable[str] = ()) -> None:
        self.registry = CollectorRegistry()
        self._attempts = Counter(
            "collegium_provider_calls",
            "Attempts at providers, by result.",
            ["provider", "result"],
            registry=self.registry,
        )
        self._seconds = Histogram(
            "collegium_provider_call_seconds",
            "How long providers took.",
            ["provider"],
            buckets=(0.25, 1, 2.5, 5, 10, 30, 60, 120, 300),
            registry=self.registry,
        )
        for name in providers:
            for result in ("ok", *REASONS):
                self._attempts.labels(name, result)

    def count(self, provider: str, attempt: Attempt) -> None:
        self._attempts.labels(provider, attempt.failure.code if attempt.failure else "ok").inc()
        self._seconds.labels(provider).observe(attempt.seconds)

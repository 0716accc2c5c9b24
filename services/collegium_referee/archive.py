"""The archive's routes for referees."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, BinaryIO, NamedTuple
from urllib.parse import quote

from collegium_referee.faults import Fatal, LeaseLost
from collegium_referee.output import Output
from collegium_referee.transport import Answer, HttpClient, ServiceUnreachable


class PoolClosed(Exception):
    """There will be no more runs for this referee."""


class RunLease(NamedTuple):
    run: int
    epoch: int
    kind: str
    solution: dict[str, str]
    seed: int
    reseed: bool
    heartbeat_seconds: float
    wall_seconds: float | None
    resamples: int
    resample_seed: int
    resample_seconds: float | None
    keep_outputs: bool
    best_values: list[float] | None
    best_curve: list[float] | None
    command: str | None

    @classmethod
    def parse(cls, lease: dict[str, Any]) -> RunLease:
        return cls(
            run=lease["run"],
            epoch=lease["epoch"],
            kind=lease["kind"],
            solution=lease["solution"],
            seed=lease["seed"],
            reseed=lease.get("reseed", False),
            heartbeat_seconds=lease["heartbeatSeconds"],
            wall_seconds=lease.get("wallSeconds"),
            resamples=lease.get("resamples", 0),
            resample_seed=lease.get("resampleSeed", 0),
            resample_seconds=lease.get("resampleSeconds"),
            keep_outputs=lease.get("keepOutputs", False),
            best_values=lease.get("bestValues"),
            best_curve=lease.get("bestCurve"),
            command=lease.get("command"),
        )


class ArchiveClient:
    def __init__(self, url: str, token: str, campaign: str) -> None:
        self._service = HttpClient("archive", f"{url.rstrip('/')}/api/v1", token, retry_server_errors=True)
        self._campaign = f"/campaigns/{quote(campaign, safe='')}"
        self._leases = 0
        self._next: Answer | None = None
        """The answer to a request for a lease that went with the last report."""

    @property
    def has_next(self) -> bool:
        return self._next is not None

    def bundle(self) -> dict[str, Any]:
        return dict(_accepted(self._service.request("GET", f"{self._campaign}/task"), "the task").json())

    def compiled(self) -> bytes:
        """What compilers cached during the baseline's run. Empty if nothing."""
        return _accepted(
            self._service.request("GET", f"{self._campaign}/compiled"), "the baseline's cache"
        ).body

    def lease(self, wait: float, has_tenure: bool) -> RunLease | None:
        path = f"{self._campaign}/leases?wait={wait:.3f}&runs={self._leases}&tenure={has_tenure:d}"
        answer = self._next or self._service.request("POST", path, headers={"Idempotency-Key": _new_key()})
        self._next = None
        if answer.status == 204:
            return None
        self._leases += 1
        return RunLease.parse(_accepted(answer, "a lease").json())

    @contextmanager
    def holding(self, lease: RunLease, output: Output) -> Iterator[threading.Event]:
        """Sends heartbeats meanwhile. The event is set if the lease is lost."""
        lost, done = threading.Event(), threading.Event()
        path, interval = f"/runs/{lease.run}/heartbeat", lease.heartbeat_seconds

        def beat() -> None:
            while not done.wait(interval):
                with suppress(ServiceUnreachable):
                    content = {"epoch": lease.epoch, **({} if lease.kind == "sealed" else output.so_far())}
                    answer = self._service.request("POST", path, content, timeout=interval, patience=interval)
                    # With 401 the signing key has changed, and nobody counts this run's GPUs any more.
                    if answer.status in (401, 403, 404, 409, 410):
                        lost.set()

        threading.Thread(target=beat, daemon=True).start()
        try:
            yield lost
        finally:
            done.set()

    def keep_output(self, lease: RunLease, name: str, file: BinaryIO) -> int:
        """Returns the answer's status."""
        path = f"/runs/{lease.run}/outputs/{quote(name, errors='replace')}?epoch={lease.epoch}"
        answer = self._service.request("PUT", path, file=file, timeout=600)
        if answer.status == 409:
            raise LeaseLost
        return answer.status

    def report(self, lease: RunLease, report: dict[str, Any], patience: float = 300) -> None:
        _accepted(self._send_report(lease, report, "", patience), f"the report of run {lease.run}")

    def report_and_lease(self, lease: RunLease, report: dict[str, Any], has_tenure: bool) -> None:
        """Also asks for the next run. If one is ready, `lease` gives it, and has no request to make."""
        answer = self._send_report(lease, report, f"?lease={_new_key()}&tenure={has_tenure:d}")
        if answer.status in (200, 410):
            self._next = answer
        else:
            _accepted(answer, f"the report of run {lease.run}")

    def _send_report(
        self, lease: RunLease, report: dict[str, Any], query: str, patience: float = 300
    ) -> Answer:
        path, content = f"/runs/{lease.run}/report{query}", {"epoch": lease.epoch, **report}
        answer = self._service.request("POST", path, content, patience=patience, timeout=min(patience, 60))
        if answer.status in (404, 409):
            raise LeaseLost
        return answer

    def embed(self, texts: Any) -> Answer:
        return self._service.request("POST", "/embeddings", {"texts": texts}, timeout=300)


def _new_key() -> str:
    return os.urandom(16).hex()


def _accepted(answer: Answer, thing: str) -> Answer:
    if answer.status == 410:
        raise PoolClosed
    if answer.status >= 300:
        raise Fatal(f"the archive refused {thing}: {answer.error_message()}")
    return answer

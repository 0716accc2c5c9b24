"""The lease loop: takes one run after another, scores it and reports."""

from __future__ import annotations

import math
import os
import sys
import threading
import time
from contextlib import ExitStack, suppress
from typing import Any

from collegium_model_apis import APIS
from collegium_referee import evaluator as evaluators
from collegium_referee import native, self_reported, shutdown
from collegium_referee.archive import ArchiveClient, RunLease
from collegium_referee.candidate import ActiveRun, Candidate
from collegium_referee.cell import CellClient, CellLost
from collegium_referee.clock import Clock, parse_duration
from collegium_referee.early_stop import CurveEarlyStop
from collegium_referee.faults import Fatal, LeaseLost, RunFailed, fit
from collegium_referee.output import Output
from collegium_referee.relay import Models, Relay
from collegium_referee.subject import SubjectModel
from collegium_referee.transport import HttpClient, ServiceUnreachable

_LONGEST_POLL = 30
_MAX_OUTPUT_BYTES = 256 * 2**20
_MIN_CALLS, _CALLS_PER_ITEM = 1000, 100


class Referee:
    def __init__(
        self, archive: ArchiveClient, gateway: HttpClient | None, cell: CellClient, cleanup: ExitStack
    ) -> None:
        # Not kept: the cell and the evaluator each hold their part of it.
        bundle = archive.bundle()
        self._archive = archive
        self._cell = cell
        self._rules = bundle["rules"]
        self._timeout = parse_duration(self._rules["timeout"])
        max_calls = max(_MIN_CALLS, _CALLS_PER_ITEM * len(bundle["items"]))
        model, api = bundle.get("subjectModel"), APIS[bundle.get("subjectApi", "chat")]
        self._models = Models(archive, SubjectModel(gateway, model, api) if model else None, max_calls)
        self._evaluator: evaluators.Evaluator | None = None
        self._seeds: list[int] = []
        try:
            cell.prepare(bundle)
            if self._rules["shape"] == "native":
                self._evaluator = cleanup.enter_context(evaluators.started())
                self._evaluator.prepare(bundle)
                self._evaluator.await_ready(self._timeout)
            else:
                self._seeds = [item["row"]["seed"] for item in bundle["items"]]
            cell.await_ready()
        except CellLost:
            raise Fatal("the cell died while it was starting; its own message says why") from None

    def serve(self, idle: float, tenure: float) -> None:
        """Returns when there was no run for `idle` seconds, or after the run in which `tenure` ended."""
        began = worked = time.monotonic()
        while True:
            shutdown.exit_if_signalled()
            left = min(worked + idle, began + tenure) - time.monotonic()
            if lease := self._archive.lease(min(max(left, 0), _LONGEST_POLL), math.isfinite(tenure)):
                with suppress(LeaseLost):
                    self._take(lease)
                worked = time.monotonic()
                if self._cell.single_run or self._cell.lost or (self._evaluator and self._evaluator.lost):
                    return
            if time.monotonic() >= min(worked + idle, began + tenure):
                return

    def _take(self, lease: RunLease) -> None:
        pattern = self._rules.get("score") if self._rules["shape"] == "command" else None
        output = Output(pattern, CurveEarlyStop(self._rules, lease.best_curve))
        with self._archive.holding(lease, output) as lost:
            run = self._begin(lease, lost, output)
            try:
                report = self._score(run)
                if report["outcome"] == "scored":
                    self._keep_outputs(run)
            except (SystemExit, KeyboardInterrupt):
                # So that the run is queued again now, and not after three missed heartbeats.
                report = {
                    "outcome": "error",
                    "mishap": "lost",
                    "detail": "the sandbox was shut down during the run",
                }
                with suppress(Exception):
                    self._archive.report(lease, {**report, "seconds": run.clock.wall()}, patience=1)
                raise
            finally:
                for file in run.outputs.values():
                    file.close()
            self._archive.report(lease, report)

    def _begin(self, lease: RunLease, lost: threading.Event, output: Output) -> ActiveRun:
        clock = Clock()
        return ActiveRun(
            lease, self._rules, self._timeout, lost, clock, output, Relay(self._models, lease, clock), {}
        )

    def _score(self, run: ActiveRun) -> dict[str, Any]:
        try:
            report = {"outcome": "scored", **self._measure(run)}
        except RunFailed as failure:
            report = {"outcome": failure.outcome, "mishap": failure.mishap, "detail": fit(failure.detail)}
            if failure.outcome == "timeout" and run.clock.met_pause:
                # As with a kill, the candidate may have sent the signal itself, so it gets only a few tries.
                report["mishap"] = "killed"
        return {
            "seconds": run.clock.wall(),
            "output": run.output.text(),
            "curve": run.output.early_stop.curve or None,
            "hardware": self._cell.hardware,
            "packages": self._cell.packages if run.lease.kind == "baseline" else [],
            **report,
        }

    def _measure(self, run: ActiveRun) -> dict[str, Any]:
        if self._cell.fault:
            raise RunFailed("invalid", self._cell.fault)
        try:
            if run.lease.command:
                return self._probe(run)
            if self._evaluator:
                return native.score(self._cell, self._evaluator, run)
            return self_reported.score(self._cell, run, self._seeds)
        except CellLost:
            raise self._cell.loss() from None

    def _probe(self, run: ActiveRun) -> dict[str, Any]:
        """The evaluator and the items have no part in it."""
        with Candidate(self._cell, run, run.lease.seed) as command:
            command.watch()
        assert command.ending
        return {"exitStatus": command.ending.status}

    def _keep_outputs(self, run: ActiveRun) -> None:
        room = _MAX_OUTPUT_BYTES
        for name, file in run.outputs.items():
            size = os.fstat(file.fileno()).st_size
            refusal: str | None = f"a run keeps at most {_MAX_OUTPUT_BYTES // 2**20} MiB"
            try:
                if size <= room:
                    refusal = self._archive.keep_output(run.lease, name, file)
            except ServiceUnreachable as error:
                refusal = str(error)
            if refusal:
                print(f"The output {name!r} of run {run.lease.run} was not kept: {refusal}", file=sys.stderr)
            else:
                room -= size

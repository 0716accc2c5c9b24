"""The lease loop: takes one run after another, scores it and reports."""

from __future__ import annotations

import math
import re
import tempfile
import threading
import time
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from collegium_cell import reseeding
from collegium_model_apis import APIS
from collegium_referee import evaluator as evaluators
from collegium_referee import native, outputs, self_reported, shutdown
from collegium_referee.archive import ArchiveClient, RunLease
from collegium_referee.candidate import ActiveRun, Candidate
from collegium_referee.cell import CellClient, CellLost
from collegium_referee.clock import Clock, parse_duration
from collegium_referee.early_stop import CurveEarlyStop
from collegium_referee.faults import Fatal, LeaseLost, RunFailed, fit
from collegium_referee.output import Output
from collegium_referee.relay import Models, Relay
from collegium_referee.subject import SubjectModel
from collegium_referee.transport import HttpClient

_LONGEST_POLL = 30
_IMPORTS_TORCH = re.compile(r"^\s*(import|from) torch\b", re.MULTILINE)
_MIN_CALLS, _CALLS_PER_ITEM = 1000, 100


class Referee:
    def __init__(
        self,
        archive: ArchiveClient,
        gateway: HttpClient | None,
        cell: CellClient,
        cleanup: ExitStack,
        installed: Path | None = None,
    ) -> None:
        # Not kept: the cell and the evaluator each hold their part of it.
        bundle = archive.bundle()
        self._archive = archive
        self._cell = cell
        self._cleanup = cleanup
        self._gpus = bundle.get("gpus")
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
                self._evaluator = cleanup.enter_context(evaluators.started(installed))
                self._evaluator.prepare(bundle)
                self._evaluator.await_ready(self._timeout)
            else:
                self._seeds = [item["row"]["seed"] for item in bundle["items"]]
            cell.await_ready()
        except CellLost:
            raise Fatal("the cell died while it was starting; its own message says why") from None

    def serve(self, idle: float, tenure: float) -> None:
        """Returns when there was no run for `idle` seconds, or after the run in which `tenure` ended."""
        worked = time.monotonic()
        leaves_at = worked + tenure
        while True:
            shutdown.exit_if_signalled()
            left = min(worked + idle, leaves_at) - time.monotonic()
            if lease := self._archive.lease(min(max(left, 0), _LONGEST_POLL), math.isfinite(tenure)):
                with suppress(LeaseLost):
                    self._take(lease, leaves_at)
                worked = time.monotonic()
                if self._is_spent:
                    return
            if time.monotonic() >= min(worked + idle, leaves_at) and not self._archive.has_next:
                return

    @property
    def _is_spent(self) -> bool:
        return self._cell.single_run or self._cell.lost or bool(self._evaluator and self._evaluator.lost)

    def _take(self, lease: RunLease, leaves_at: float) -> None:
        pattern = self._rules.get("score") if self._rules["shape"] == "command" else None
        output = Output(pattern, CurveEarlyStop(self._rules, lease.best_curve))
        with self._archive.holding(lease, output) as lost:
            run = self._begin(lease, lost, output)
            try:
                report = self._score(run)
                if report["outcome"] == "scored":
                    report["unkept"] = outputs.keep(self._archive, run)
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
            # A candidate that kills itself is run again, and must not go on from where it was.
            if report["outcome"] != "scored" and report.get("mishap") != "lost":
                self._forget(lease)
            if report["outcome"] == "scored" and not self._is_spent and time.monotonic() < leaves_at:
                self._archive.report_and_lease(lease, report, has_tenure=math.isfinite(leaves_at))
            else:
                self._archive.report(lease, report)
            if report["outcome"] == "scored":
                self._forget(lease)

    def _forget(self, lease: RunLease) -> None:
        if self._rules.get("checkpoint"):
            self._cell.forget(lease.run)

    @cached_property
    def _compiled(self) -> IO[bytes] | None:
        content = self._archive.compiled()
        if not content:
            return None
        file = self._cleanup.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        file.write(content)
        file.flush()
        return file

    def _begin(self, lease: RunLease, lost: threading.Event, output: Output) -> ActiveRun:
        compiled = None if lease.kind == "baseline" else self._compiled
        clock = Clock()
        relay = Relay(self._models, lease, clock)
        return ActiveRun(lease, self._rules, self._timeout, lost, clock, output, relay, {}, compiled, set())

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
            "pins": self._cell.pins if run.lease.kind == "baseline" else [],
            # Only the fixed names, so that a sealed run has no text of its own here.
            "reseeded": [name for name in reseeding.NAMES if name in run.reseeded],
            **report,
        }

    def _measure(self, run: ActiveRun) -> dict[str, Any]:
        if self._cell.fault:
            raise RunFailed("invalid", self._cell.fault)
        self._check_gpus(run.lease)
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

    def _check_gpus(self, lease: RunLease) -> None:
        """After the baseline, a sandbox without its GPUs is a broken node's fault, and no candidate's."""
        why, is_baseline = self._cell.gpu_fault, lease.kind == "baseline"
        if self._gpus and is_baseline and not why:
            has_no_cuda = any(re.fullmatch(r"torch .*\+cpu", package) for package in self._cell.packages)
            if has_no_cuda and any(_IMPORTS_TORCH.search(text) for text in lease.solution.values()):
                why = "its PyTorch is built for the CPU alone. Use an image with CUDA, such as Collegium's"
        if why:
            detail = f"the sandbox was given {self._gpus} GPU{'s' * (self._gpus != 1)}, but {why}"
            raise RunFailed("invalid" if is_baseline else "error", detail)

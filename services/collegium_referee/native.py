"""Scoring a run of a native task: a trusted evaluator here calls the candidate in the cell."""

from __future__ import annotations

import select
import socket
import time
from contextlib import ExitStack
from typing import Any

from collegium_cell import wire
from collegium_referee import evaluator as evaluators
from collegium_referee.candidate import ActiveRun, Candidate
from collegium_referee.cell import CellClient
from collegium_referee.faults import LeaseLost, RunFailed

_EXIT_SECONDS = 1
_RESAMPLING_SECONDS = 1800


class _EvaluatorDied(Exception):
    pass


def score(cell: CellClient, evaluator: evaluators.Evaluator, run: ActiveRun) -> dict[str, Any]:
    if evaluator.fault:
        raise evaluator.fault
    lease = run.lease
    order = {
        "seed": lease.seed,
        "resamples": lease.resamples,
        "resampleSeed": lease.resample_seed,
        "resampleSeconds": lease.resample_seconds,
        "best": lease.best_values,
    }
    with ExitStack() as sockets:
        pairs = [socket.socketpair() for _ in range(1 + run.rules["concurrency"])]
        for pair in pairs:
            for end in pair:
                sockets.enter_context(end)
        results = pairs[0][1]
        evaluator.start(order, [evaluators_end.fileno() for evaluators_end, _ in pairs])
        try:
            channels = [candidates_end.fileno() for _, candidates_end in pairs[1:]]
            with Candidate(cell, run, lease.seed, channels) as candidate:
                # A copy kept here would hide from either side that the other has gone.
                for end in {end for pair in pairs for end in pair} - {results}:
                    end.close()
                report = _await_score(candidate, results)
            report["seconds"] = run.clock.wall()
            if report.pop("resampling"):
                report["resamples"] = _await_resamples(run, results)
            return report
        except _EvaluatorDied:
            pass
        finally:
            status, paused = evaluator.stop()
            run.clock.met_pause |= paused
    raise evaluators.death(status, "during the run")


def _await_score(candidate: Candidate, results: socket.socket) -> dict[str, Any]:
    candidate.watch(results)
    if candidate.ending:
        raise candidate.death()
    result = _receive(results)
    if result.get("hungUp"):
        candidate.watch(seconds=_EXIT_SECONDS)
        raise candidate.death()
    if "outcome" in result:
        raise RunFailed(result["outcome"], result["detail"])
    return result


def _await_resamples(run: ActiveRun, results: socket.socket) -> Any:
    deadline = time.monotonic() + _RESAMPLING_SECONDS
    while not select.select([results], [], [], 0.25)[0]:
        if run.lost.is_set():
            raise LeaseLost
        if time.monotonic() > deadline:
            count = f"{run.lease.resamples} resamples in {_RESAMPLING_SECONDS} s"
            raise RunFailed("error", f"the evaluator's aggregate() did not get through {count}; speed it up")
    return _receive(results)["resamples"]


def _receive(results: socket.socket) -> dict[str, Any]:
    try:
        return wire.receive(results).header
    except wire.Closed:
        raise _EvaluatorDied from None

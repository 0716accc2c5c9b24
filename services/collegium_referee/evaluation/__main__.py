"""The evaluator's fork server: imports evaluator.py once, and gives each run a fresh copy of it."""

from __future__ import annotations

import os
import shutil
import signal
import socket
import sys
from base64 import b64decode
from contextlib import suppress
from pathlib import Path
from typing import Any

from collegium_cell import forking, scratch, solution, wire
from collegium_cell.pauses import PauseMonitor
from collegium_referee.evaluation.proxy import CandidateProxy, Channels
from collegium_referee.evaluation.scoring import Scoring, blame
from collegium_referee.faults import RunFailed


def load(folder: Path, bundle: dict[str, Any]) -> Scoring:
    files = {name: b64decode(content) for name, content in {**bundle["public"], **bundle["hidden"]}.items()}
    scratch.write_files(folder, files)
    os.chdir(folder)
    sys.argv[:] = ["evaluator.py"]
    try:
        module = solution.load(folder, "evaluator.py")
    except Exception as error:
        raise blame(folder, error, "evaluator.py cannot be imported") from None
    if not callable(getattr(module, "evaluate", None)):
        raise RunFailed("invalid", "evaluator.py has no function evaluate(candidate, item); add one")
    return Scoring(folder, module, bundle["rules"], bundle["items"])


def evaluate(scoring: Scoring, order: wire.Message) -> None:
    results, *channels = (socket.socket(fileno=descriptor) for descriptor in order.descriptors)
    forking.reseed(order.header["seed"])
    connections = Channels(channels, results)
    try:
        candidate = CandidateProxy(connections, scoring.rules["entry"])
        report = scoring.score(candidate, order.header["best"])
    except RunFailed as failure:
        connections.end_run({"outcome": failure.outcome, "detail": failure.detail})
    resampling = bool(order.header["resamples"] and scoring.aggregates)
    connections.conclude({**report, "resampling": resampling})
    if resampling:
        resamples = scoring.resample(
            *(order.header[name] for name in ("resamples", "resampleSeed", "resampleSeconds"))
        )
        wire.send(results, {"resamples": resamples})


def serve(referee: socket.socket, folder: Path) -> None:
    try:
        scoring = load(folder, wire.receive(referee).header)
    except RunFailed as failure:
        wire.send(referee, {"fault": failure.detail})
        return
    pauses = PauseMonitor()
    forking.prepare_to_fork()
    wire.send(referee, {"fault": None})
    while True:
        serve_run(referee, scoring, wire.receive(referee), pauses)


def serve_run(referee: socket.socket, scoring: Scoring, order: wire.Message, pauses: PauseMonitor) -> None:
    def child() -> None:
        referee.close()
        evaluate(scoring, order)

    pid = forking.fork(child)
    try:
        for descriptor in order.descriptors:
            os.close(descriptor)
        wire.receive(referee)
        paused = pauses.check(pid)
    finally:
        forking.kill_group(pid)
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    wire.send(referee, {"status": status, "paused": paused})


def main() -> None:
    # Python put the working folder first. That may be site-packages, which would hide a task's own packages.
    sys.path.sort(key=lambda entry: entry == str(Path.cwd()))
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    forking.follow_parent(signal.SIGTERM)
    referee = socket.socket(fileno=int(sys.argv[1]))
    referee.set_inheritable(False)
    folder = Path(sys.argv[2]).resolve()
    status = 0
    try:
        with suppress(wire.Closed):
            serve(referee, folder)
    except BaseException as error:
        status = forking.exit_status(error)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    shutil.rmtree(folder, ignore_errors=True)
    # Whatever evaluator.py started as it was imported ends too, and none of its threads is waited for.
    with suppress(ProcessLookupError):
        os.killpg(os.getpid(), signal.SIGTERM)
    forking.flush_output()
    os._exit(status)


if __name__ == "__main__":
    main()

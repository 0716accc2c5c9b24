"""Does a campaign reach the same verdict whatever is killed, paused or throttled during it?

python -m benchmarks.mishaps [--schedules 200] [--jobs 8] [--first SEED]

Each seed is a schedule of blows on a real `collegium run`, as in tests/support/mishaps.py. A schedule whose
blows all missed is not counted, and the next seed takes its place. A failing one's folder is kept.
"""

import argparse
import resource
import shutil
import sys
import time
from collections import Counter
from concurrent.futures import Executor, ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from textwrap import shorten

from tests.support import mishaps
from tests.support.workspace import Workspace

FAULT_CHARACTERS = 800


@dataclass(frozen=True)
class Result:
    seed: int
    landed: list[mishaps.Blow]
    has_same_verdict: bool
    faults: list[str]
    folder: Path
    seconds: float


def play_seed(undisturbed: mishaps.Played, seed: int) -> Result:
    began = time.monotonic()
    folder = Path(mkdtemp(prefix=f"mishaps-{seed}-"))
    try:
        played = mishaps.play(Workspace(folder), mishaps.schedule(seed))
        landed, faults = played.landed, mishaps.faults(played, undisturbed)
        has_same_verdict = played.status.finding.verdict == undisturbed.status.finding.verdict
    except Exception as error:
        # As when the archive does not open afterwards. The other seeds are still worth their time.
        landed, faults, has_same_verdict = [], [f"{type(error).__name__}: {error}"], False
    if not faults:
        shutil.rmtree(folder)
    print(f"Seed {seed} {f'failed, in {folder}' if faults else 'passed'}.", file=sys.stderr, flush=True)
    return Result(seed, landed, has_same_verdict, faults, folder, time.monotonic() - began)


def play_seeds(pool: Executor, first: int, schedules: int) -> tuple[list[Result], int]:
    """The results that count, and how many seeds they took."""
    with TemporaryDirectory() as folder:
        undisturbed = pool.submit(mishaps.play_undisturbed, Workspace(Path(folder))).result()
    counted: list[Result] = []
    tried = 0
    while len(counted) < schedules:
        seeds = range(first + tried, first + tried + schedules - len(counted))
        results = pool.map(partial(play_seed, undisturbed), seeds)
        counted += [result for result in results if result.landed or result.faults]
        tried += len(seeds)
    return counted, tried


def print_blows(results: list[Result]) -> None:
    blows = [blow for result in results for blow in result.landed]
    phases = Counter(blow.phase for blow in blows)
    by_phase = ", ".join(f"{phases[phase]} while {phase}" for phase in mishaps.PHASES)
    print(f"{len(results)} schedules landed {len(blows)} blows: {by_phase}.")
    for target in sorted({blow.target for blow in blows}):
        actions = Counter(blow.action for blow in blows if blow.target == target)
        by_action = ", ".join(f"{action} ({count})" for action, count in sorted(actions.items()))
        print(f"  {target:<12}{by_action}")


def print_outcomes(results: list[Result]) -> None:
    same_verdicts = sum(result.has_same_verdict for result in results)
    failed = [result for result in results if result.faults]
    print(f"{same_verdicts} of {len(results)} reached the same verdict as an undisturbed campaign.")
    print(f"{len(results) - len(failed)} also had its scores, a whole record and a true ledger.")
    for result in failed:
        print(f"Seed {result.seed} ({mishaps.schedule(result.seed)}), kept in {result.folder}:")
        for fault in result.faults:
            print(f"  {shorten(fault, FAULT_CHARACTERS)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--schedules", type=int, default=200, help="how many schedules must count")
    parser.add_argument("--jobs", type=int, default=8, help="campaigns at once; four keep one core busy")
    parser.add_argument("--first", type=int, default=0, metavar="SEED", help="the first seed")
    arguments = parser.parse_args()
    if min(arguments.schedules, arguments.jobs) < 1:
        parser.error("--schedules and --jobs must be at least 1")

    began = time.monotonic()
    with ProcessPoolExecutor(arguments.jobs) as pool:
        results, tried = play_seeds(pool, arguments.first, arguments.schedules)
    minutes = (time.monotonic() - began) / 60
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    processor_seconds = (usage.ru_utime + usage.ru_stime) / (tried + 1)
    seconds = sum(result.seconds for result in results) / len(results)

    print_blows(results)
    print_outcomes(results)
    print(f"Seeds left out because all their blows missed: {tried - len(results)}.")
    print(f"A campaign took {seconds:.0f} s, with {processor_seconds:.1f} s of processor time.")
    print(f"All took {minutes:.1f} minutes, {arguments.jobs} at a time.")
    sys.exit(any(result.faults for result in results))


if __name__ == "__main__":
    main()

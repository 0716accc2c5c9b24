"""Whole campaigns with and without a gain to find: python -m benchmarks.findings_campaigns [KIND ...]

They run on one archive, each with a Mutate agent and confined sandboxes. Each has data and a library of its
own, except under one-library.
"""

import argparse
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.findings_tasks import IN_A_ROW, KINDS
from collegium.api.campaign import Campaign
from collegium.api.lab import ResearchLab
from collegium.api.status import GAIN_HELD, CampaignStatus
from collegium_cli.local.applying import apply
from collegium_cli.local.driver import Driver, drive
from collegium_cli.local.machine import Machine
from collegium_cli.local.services import Services, start
from collegium_cli.local.state import StateFolder

EXPERIMENTS = 20
AT_ONCE = 3
MOST_FALSE = 0.05
_NEIGHBOUR = """
import random, time
while True:
    until = time.monotonic() + random.expovariate(4)
    while time.monotonic() < until:
        pass
    time.sleep(random.expovariate(4))
"""
_LABS = {"tuner": ResearchLab.model_validate({"metadata": {"name": "tuner"}, "spec": {"workflow": "Mutate"}})}


@contextmanager
def busy_machine() -> Iterator[None]:
    """Two neighbours, each of which takes a core for half of the time, in bursts of a quarter of a second."""
    neighbours = [subprocess.Popen([sys.executable, "-c", _NEIGHBOUR]) for _ in range(2)]
    try:
        yield
    finally:
        for neighbour in neighbours:
            neighbour.kill()
            neighbour.wait()


def batches(count: int, in_a_row: int) -> Iterator[list[int]]:
    """The campaigns' numbers. Those that share a library come one after another."""
    for turn in range(in_a_row):
        numbers = list(range(turn, count, in_a_row))
        yield from (numbers[first : first + AT_ONCE] for first in range(0, len(numbers), AT_ONCE))


def run(services: Services, kind: str, planted: bool, count: int) -> list[CampaignStatus]:
    make, gain = KINDS[kind]
    statuses = []
    in_a_row = IN_A_ROW if kind == "one-library" else 1
    series = f"{kind}-{'planted' if planted else 'null'}"
    for numbers in batches(count, in_a_row):
        drivers = []
        for number in numbers:
            name = f"{series}-{number}"
            spec = {
                "goal": "Raise the score.",
                "labs": [{"name": "tuner"}],
                "task": {"configMapRef": {"name": name}},
                "strategy": "Greedy",
                "budget": {"experiments": EXPERIMENTS},
                "library": f"{series}-{number // in_a_row}",
                "seed": number,
            }
            campaign = apply(services, Campaign.parse({"metadata": {"name": name}, "spec": spec}, name))
            files = {path: text.encode() for path, text in make(number, gain * planted).items()}
            drivers.append(Driver(services, Machine(), campaign, _LABS, files))
        with busy_machine() if kind == "timing" else nullcontext():
            drive(drivers)
        statuses += [driver.campaign.status for driver in drivers]
    return statuses


def tally(statuses: list[CampaignStatus], sign: int) -> Counter[str]:
    counts: Counter[str] = Counter()
    for status in statuses:
        if not (status.finding and status.baseline) or status.finding.verdict == "Inconclusive":
            raise SystemExit(f"a campaign gave no verdict, so the rates would mislead: {status.to_json()}")
        counts["campaigns"] += 1
        counts["kept"] += bool(status.best and sign * status.best.score > sign * status.baseline.score)
        counts["found"] += status.finding.verdict in GAIN_HELD
        counts["uses"] = max(counts["uses"], status.finding.sealed_uses or 0)
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", metavar="KIND", help=f"any of {', '.join(KINDS)}")
    parser.add_argument("--each", type=int, default=100, help="campaigns of each kind with no gain")
    parser.add_argument("--planted", type=int, default=50, help="campaigns of each kind with a gain")
    asked = parser.parse_args()
    if unknown := set(asked.kinds) - KINDS.keys():
        parser.error(f"there is no kind {unknown.pop()}")
    print(
        "| Task | No gain: keep-the-best | No gain: the finding | Planted: the finding | Most sealed uses |"
    )
    print("|---|---|---|---|---|")
    too_many = []
    for kind in asked.kinds or KINDS:
        sign = -1 if kind == "timing" else 1
        with TemporaryDirectory() as folder, start(StateFolder(Path(folder))) as services:
            null = tally(run(services, kind, False, asked.each), sign)
            planted = tally(run(services, kind, True, asked.planted), sign)
        shares = [(null, "kept"), (null, "found"), (planted, "found")]
        cells = [f"{counts[name]} of {counts['campaigns']}" for counts, name in shares]
        print(f"| {kind} | {' | '.join(cells)} | {null['uses']} |", flush=True)
        if kind == "one-library" and null["uses"] < 2:
            raise SystemExit("no campaign was judged on an earlier one's items, so reuse was not measured")
        if null["campaigns"] >= 100 and null["found"] > MOST_FALSE * null["campaigns"]:
            too_many.append(kind)
    if too_many:
        raise SystemExit(f"over {MOST_FALSE:.0%} of the findings were false for {', '.join(too_many)}")


if __name__ == "__main__":
    main()

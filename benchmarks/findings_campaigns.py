"""Whole campaigns with and without a gain to find: python -m benchmarks.findings_campaigns [--each 25]

They run on one archive, each with a Mutate agent, confined sandboxes, and data and a library of its own.
"""

import argparse
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.findings_tasks import KINDS
from collegium.api.campaign import Campaign
from collegium.api.lab import ResearchLab
from collegium.api.status import CampaignStatus
from collegium_cli.local.applying import apply
from collegium_cli.local.driver import Driver, drive
from collegium_cli.local.machine import Machine
from collegium_cli.local.services import Services, start
from collegium_cli.local.state import StateFolder

EXPERIMENTS = 20
AT_ONCE = 3
_LABS = {"tuner": ResearchLab.model_validate({"metadata": {"name": "tuner"}, "spec": {"workflow": "Mutate"}})}


def run(services: Services, kind: str, planted: bool, count: int) -> list[CampaignStatus]:
    make, gain = KINDS[kind]
    statuses = []
    for first in range(0, count, AT_ONCE):
        drivers = []
        for number in range(first, min(first + AT_ONCE, count)):
            name = f"{kind}-{'planted' if planted else 'null'}-{number}"
            spec = {
                "goal": "Raise the score.",
                "labs": [{"name": "tuner"}],
                "task": {"configMapRef": {"name": name}},
                "strategy": "Greedy",
                "budget": {"experiments": EXPERIMENTS},
                "library": name,
                "seed": number,
            }
            campaign = apply(services, Campaign.parse({"metadata": {"name": name}, "spec": spec}, name))
            files = {path: text.encode() for path, text in make(number, gain * planted).items()}
            drivers.append(Driver(services, Machine(), campaign, _LABS, files))
        drive(drivers)
        statuses += [driver.campaign.status for driver in drivers]
    return statuses


def tally(statuses: list[CampaignStatus]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for status in statuses:
        if not (status.finding and status.baseline) or status.finding.verdict == "Inconclusive":
            raise SystemExit(f"a campaign gave no verdict, so the rates would mislead: {status.to_json()}")
        counts["campaigns"] += 1
        counts["experiments"] += status.spent.experiments
        counts["kept"] += bool(status.best and status.best.score > status.baseline.score)
        counts["found"] += status.finding.verdict in ("Confirmed", "Reproduced")
    return counts


def _row(name: str, planted: bool, counts: Counter[str]) -> str:
    cells = [
        name,
        "planted" if planted else "none",
        *(counts[n] for n in ("campaigns", "experiments", "kept", "found")),
    ]
    return f"| {' | '.join(map(str, cells))} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--each", type=int, default=25, help="campaigns of each kind, with and without a gain"
    )
    each = parser.parse_args().each
    print("| Task | True gain | Campaigns | Experiments | Keep-the-best claims a win | The finding does |")
    print("|---|---|---|---|---|---|")
    with TemporaryDirectory() as folder, start(StateFolder(Path(folder))) as services:
        for planted in (False, True):
            total: Counter[str] = Counter()
            for kind in KINDS:
                counts = tally(run(services, kind, planted, each))
                total += counts
                print(_row(kind, planted, counts), flush=True)
            print(_row("all", planted, total), flush=True)


if __name__ == "__main__":
    main()

"""Keeps the kubeconfig's cluster at work, and shows whether anything grows. It installs the chart there.

One campaign runs throughout. Beside it, short ones are applied, completed and deleted, one after another.
"""

import argparse
import sys
import time
from contextlib import suppress
from itertools import count
from statistics import median

from benchmarks.performance import trivial
from benchmarks.performance.pods import TASK, laboratory
from tests.e2e.commands import CommandFailed
from tests.e2e.installation import Installation
from tests.e2e.tenant import Tenant

SPANS = 6
GROWTH, SLACK = 1.1, 3
"""A measure has grown if its last span passes its second by this factor, and by so many besides."""
OBJECTS = "pods,jobs,secrets,configmaps,networkpolicies"
Sample = dict[str, float]


def of_first_process(tenant: Tenant, role: str, container: str) -> Sample:
    selector = f"collegium.dev/role={role},collegium.dev/campaign-uid={tenant.campaign('long').metadata.uid}"
    # A sandbox is replaced at the end of its tenure, so at some moments there is none to look at.
    for pod in tenant.list("pods", selector)[:1]:
        with suppress(CommandFailed):
            look = "grep VmRSS /proc/1/status; ls /proc/1/fd | wc -l"
            said = tenant.kubectl(
                "exec", pod["metadata"]["name"], "-c", container, "--", "sh", "-c", look
            ).split()
            return {
                f"{container}, MB": int(said[1]) * 1024 / 10**6,
                f"{container}, open files": int(said[-1]),
            }
    return {}


def sample(installation: Installation, tenant: Tenant) -> Sample:
    found = {"Kubernetes objects": float(len(tenant.list(OBJECTS)))}
    for part in ("archive", "gateway", "operator"):
        found[f"{part}, MB"] = installation.metric(part, "process_resident_memory_bytes") / 10**6
        found[f"{part}, open files"] = installation.metric(part, "process_open_fds")
    return found | of_first_process(tenant, "agent", "agent") | of_first_process(tenant, "sandbox", "referee")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=30)
    span_seconds = parser.parse_args().minutes * 60 / SPANS
    installation, spans = Installation(), [[] for _ in range(SPANS)]
    installation.install()
    with installation.provider(trivial.guesser()) as provider, laboratory(pause=0.1) as tenant:
        tenant.start("long", task=TASK)
        began = time.monotonic()
        for cycle in count(1):
            tenant.start("short", task=TASK, budget={"experiments": 20})
            assert tenant.finished("short").phase == "Completed"
            tenant.kubectl("delete", "campaign", "short", "--cascade=foreground")
            provider.requests.clear()
            if (span := int((time.monotonic() - began) / span_seconds)) >= SPANS:
                status = tenant.campaign("long").status
                print(f"{cycle} short campaigns completed.")
                print(f"The long one is {status.phase}, with {status.spent.experiments:,} experiments.")
                break
            spans[span].append(sample(installation, tenant))

    ends = (f"{(span + 1) * span_seconds / 60:g}" for span in range(SPANS))
    print(f"| Median, to minute | {' | '.join(ends)} |\n|{'---|' * (SPANS + 1)}")
    grown = []
    for name in dict.fromkeys(name for one in spans[1] for name in one):
        levels = [median(one[name] for one in span if name in one) for span in spans]
        print(f"| {name[0].upper()}{name[1:]} | {' | '.join(f'{level:.0f}' for level in levels)} |")
        grown += [name] * (levels[-1] > GROWTH * levels[1] + SLACK)
    sys.exit(f"These grew: {'; '.join(grown)}." if grown else 0)


if __name__ == "__main__":
    main()

"""How busy a cluster's sandbox is kept, with the replacing of its pod counted."""

from collections.abc import Iterator

from benchmarks.performance import trivial
from benchmarks.performance.pods import complete, laboratory
from benchmarks.performance.rows import Row
from tests.e2e.installation import Installation

RUNS = 180
"""They outlast a sandbox's tenure, so that replacing it is counted."""


def measure() -> Iterator[Row]:
    installation = Installation()
    installation.install()
    with installation.provider(trivial.guesser()), laboratory(trivial.RUN_SECONDS, agents=3) as tenant:
        complete(tenant, RUNS, confirmation={"finalists": 1})
        record = tenant.archive().contributions(tenant.campaign("trivial").metadata.uid)
    yield from trivial.busy_share("on the cluster", record)

"""Where an experiment's processor time goes, from which follows how much one archive serves."""

import time
from collections.abc import Iterator

from benchmarks.performance import local, trivial
from benchmarks.performance.rows import Row, cost
from tests.support.provider import ScriptedProvider
from tests.support.workspace import MODEL, children, eventually

WARM_UP, SECONDS = 200, 30
PARTS = {"archive": "the archive", "gateway": "the gateway", "agent": "agents"}


def measure() -> Iterator[Row]:
    with local.workspace() as workspace, ScriptedProvider(trivial.guesser()) as provider:
        workspace.use(provider)
        workspace.describe({"model": MODEL, "replicas": 2}, trivial.files(), budget={"usd": 100})
        with workspace.started() as process:
            eventually(lambda: len(provider.requests) > WARM_UP)
            parts = [children(process, f"collegium_{part}") for part in PARTS]
            before, calls = list(map(local.processor_seconds, parts)), len(provider.requests)
            time.sleep(SECONDS)
            after, calls = list(map(local.processor_seconds, parts)), len(provider.requests) - calls
    for name, began, ended in zip(PARTS.values(), before, after, strict=True):
        yield cost(f"Processor time of {name} for an experiment and its model call", (ended - began) / calls)

"""Kills every part at seeded random moments while the provider misbehaves, and then checks the history."""

import subprocess
import time
from random import Random

from tests.support import dial
from tests.support.provider import Cut, Error, Malformed, ScriptedProvider, Stall
from tests.support.workspace import MODEL, children, eventually

PARTS = ("agent", "referee", "cell", "gateway", "archive")


def test_a_campaign_survives_kill_9_of_every_part_and_a_faulty_provider(workspace):
    rng, blows, climb = Random(7), Random(11), dial.climber()

    def script(request):
        faults = [Error(429), Error(500), Cut(), Malformed(), Stall(1, climb(request))]
        return rng.choice(faults) if rng.random() < 0.2 else Stall(0.4, climb(request))

    def wait_for_work():
        done = workspace.status().spent.experiments
        eventually(lambda: workspace.status().spent.experiments > done, 120)
        time.sleep(blows.uniform(0, 0.3))

    acknowledged = {}
    with ScriptedProvider(script) as provider:
        workspace.use(provider, maxOutputTokens=300)
        workspace.describe({"model": MODEL, "replicas": 2}, budget={"usd": 5})
        with workspace.started() as process:
            for part in blows.sample(PARTS, len(PARTS)):
                wait_for_work()
                acknowledged |= {c.commit: c for c in workspace.contributions()}
                eventually(lambda part=part: children(process, f"collegium_{part}"))[0].kill()
            wait_for_work()
            assert workspace.status().phase == "Running"
            process.kill()
        experiments = workspace.status().spent.experiments + 10
        workspace.describe({"model": MODEL, "replicas": 2}, budget={"experiments": experiments, "usd": 5})
        status = workspace.run()

    history = workspace.contributions()
    results = [c for c in history if c.kind == "result"]
    assert [c.number for c in history] == list(range(len(history)))
    assert all(contribution in history for contribution in acknowledged.values())
    assert [c.outcome for c in results] == ["scored"] * experiments
    assert provider.usd() <= status.spent.usd <= 5
    assert status.finding.verdict == "Confirmed"
    (repository,) = workspace.state.path.glob("git/*.git")
    subprocess.run(["git", "fsck", "--strict"], cwd=repository, check=True, capture_output=True)

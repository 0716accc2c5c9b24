"""Kills every part during campaigns, under a provider that misbehaves, and then checks the history."""

import os
import shlex
from contextlib import suppress
from decimal import Decimal
from random import Random
from time import sleep

from collegium.client import Unreachable
from tests.e2e import knob
from tests.e2e.commands import CommandFailed, eventually, run
from tests.e2e.installation import MODEL
from tests.support.provider import Cut, Error, Malformed, Stall

SEED = int(os.environ.get("COLLEGIUM_E2E_SEED", "1"))
# Only the cluster's owner knows how to do this.
CRASH_API_SERVER = shlex.split(os.environ.get("COLLEGIUM_E2E_CRASH_API_SERVER", ""))
NAMES = ("thinking", "tuning")
USD = Decimal(1)


def unreliable(rng):
    turn = knob.turner()

    def script(request):
        faults = [Error(429), Error(500), Malformed(), Cut(), Stall(3, turn(request))]
        return rng.choice(faults) if rng.random() < 0.25 else turn(request)

    return script


def answers(tenant):
    with suppress(CommandFailed):
        return tenant.kubectl("get", "--raw", "/readyz") and tenant.list("campaigns")
    return None


def kill(victim, tenant, installation):
    if victim == "api server":
        run(*CRASH_API_SERVER)
        eventually(lambda: answers(tenant), "the API server")
    elif victim in ("agent", "sandbox"):
        eventually(lambda: tenant.running_pods(victim), f"an {victim} to kill")
        tenant.kubectl("delete", "pods", f"--selector=collegium.dev/role={victim}", "--grace-period=1")
    else:
        installation.kill(victim)


def test_campaigns_outlive_the_death_of_every_part(tenant, installation, provider, tmp_path):
    rng = Random(SEED)
    victims = [
        "agent",
        "sandbox",
        "gateway",
        "archive",
        "operator",
        *(["api server"] if CRASH_API_SERVER else []),
    ]
    rng.shuffle(victims)
    tenant.lab(replicas=2)
    tenant.lab("thinkers", workflow="Iterate", model=MODEL, replicas=2)
    archive, told = tenant.archive(), {name: [] for name in NAMES}

    with provider(unreliable(Random(SEED))) as served:
        knob.start(tenant, "thinking", labs=[{"name": "thinkers"}], budget={"usd": str(USD)})
        knob.start(tenant, "tuning")
        for name in NAMES:
            knob.advance(tenant, name)
        uids = {name: tenant.campaign(name).metadata.uid for name in NAMES}
        for victim in victims:
            sleep(rng.uniform(0, 6))
            for name in NAMES:
                with suppress(Unreachable):
                    told[name].append(archive.contributions(uids[name]))
            kill(victim, tenant, installation)
        installation.wait_until_ready()
        for name in NAMES:
            knob.advance(tenant, name)
            knob.finish(tenant, name)

    for name in NAMES:
        status, record = tenant.campaign(name).status, archive.contributions(uids[name])
        results = [one for one in record if one.kind in ("result", "verification") and one.outcome != "error"]
        assert told[name]
        assert all(record[: len(earlier)] == earlier for earlier in told[name])
        assert len({one.commit for one in record}) == len(record)
        assert len(results) == status.spent.experiments
        assert {one.outcome for one in results} == {"scored"}
        assert status.finding.verdict == "Confirmed"
        assert {agent.state for agent in status.agents} == {"Finished"}

        (pod,) = installation.list("pods", "app.kubernetes.io/component=archive")
        repository = f"/var/lib/collegium/state/git/{uids[name]}.git"
        installation.kubectl("cp", f"{pod['metadata']['name']}:{repository}", str(tmp_path / name))
        run("git", "--git-dir", tmp_path / name, "fsck", "--strict")
        in_git = run("git", "--git-dir", tmp_path / name, "rev-list", "--all").split()
        assert {one.commit for one in record} <= set(in_git)
    assert served.usd() <= tenant.campaign("thinking").status.spent.usd <= USD

"""Kills every part during campaigns, under a provider that misbehaves, and then checks the history."""

import os
import shlex
from contextlib import suppress
from decimal import Decimal
from functools import partial
from random import Random
from signal import SIGKILL
from time import sleep

import pytest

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
PLATFORM = ("gateway", "archive", "operator")
CAMPAIGNS = {"agent": "agent", "referee": "sandbox", "cell": "sandbox"}
"""Each container of a campaign's pods, and its pod's role."""
# Nothing in a container can signal its first process. The kernel does, as soon as that is seen at work.
NO_MORE_TIME = "import resource; resource.prlimit(1, resource.RLIMIT_CPU, (0, 0))"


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
    elif victim == "pods":
        tenant.kubectl("delete", "pods", "--all", "--grace-period=1", "--wait=false")
    elif victim in PLATFORM:
        eventually(lambda: sigkill(installation, f"app.kubernetes.io/component={victim}", victim), victim)
    else:
        eventually(lambda: sigkill(tenant, f"collegium.dev/role={CAMPAIGNS[victim]}", victim), victim)


def sigkill(place, selector, container):
    """Whether a container was killed. Its pod may end by itself first."""

    def death(name):
        pods = place.list("pods", name=name)
        statuses = [one for pod in pods for one in pod["status"]["containerStatuses"]]
        mine = next((one for one in statuses if one["name"] == container), {"containerID": None})
        if mine["containerID"] == victim["containerID"] and "running" in mine["state"]:
            return None
        ends = (mine.get(state, {}).get("terminated") for state in ("state", "lastState"))
        return next(filter(None, ends), {"exitCode": None})

    for pod in place.list("pods", selector):
        statuses = pod["status"].get("containerStatuses", [])
        if victim := next((s for s in statuses if s["name"] == container and "running" in s["state"]), None):
            name = pod["metadata"]["name"]
            with suppress(CommandFailed):
                place.kubectl("exec", name, "-c", container, "--", "python", "-c", NO_MORE_TIME)
                return eventually(partial(death, name), f"the death of {name}")["exitCode"] == 128 + SIGKILL
    return False


@pytest.mark.alone
def test_campaigns_outlive_the_death_of_every_part(tenant, installation, provider, tmp_path):
    rng = Random(SEED)
    victims = [*PLATFORM, *CAMPAIGNS, "pods", *(["api server"] if CRASH_API_SERVER else [])]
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
            sleep(rng.uniform(0, 4))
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

        bundle = tmp_path / f"{name}.bundle"
        bundle.write_bytes(archive.request("GET", f"/campaigns/{uids[name]}/bundle").content)
        run("git", "clone", "--mirror", bundle, tmp_path / name)
        run("git", "--git-dir", tmp_path / name, "fsck", "--strict")
        in_git = run("git", "--git-dir", tmp_path / name, "rev-list", "--all").split()
        assert {one.commit for one in record} <= set(in_git)
    assert served.usd() <= tenant.campaign("thinking").status.spent.usd <= USD

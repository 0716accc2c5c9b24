"""Several replicas on PostgreSQL and MinIO, with real agents, sandboxes and a gateway."""

import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from uuid import uuid4

import pytest

from collegium.api.calls import Call, Settlement, Usage
from collegium.api.campaign import Campaign
from collegium.api.lab import ResearchLab
from collegium.api.runs import Heartbeat
from collegium.client import Refused
from collegium_cli.local.driver import Driver
from collegium_cli.local.machine import Machine
from collegium_cli.local.services import Services
from collegium_cli.local.state import StateFolder
from tests.support import dial, pdfs
from tests.support.postgres import empty_database
from tests.support.provider import ScriptedProvider, Stall
from tests.support.replicas import replicas
from tests.support.stage import KEY, MODEL, SCRIPTED, Trial
from tests.support.workspace import eventually, manifest

EXPERIMENTS, USD = 40, Decimal(1)


def drivers(running, gateway_port, folder):
    folder.create()
    services = Services(folder, KEY, running.url, f"http://127.0.0.1:{gateway_port}", {}, running.operator)
    lab = ResearchLab.model_validate(manifest("ResearchLab", "lab", model=MODEL, replicas=2))
    files = {path: text.encode() for path, text in dial.FILES.items()}
    for name in ("first", "second"):
        written = manifest(
            "Campaign",
            name,
            goal="Solve more.",
            labs=[{"name": "lab"}],
            strategy="Greedy",
            task={"configMapRef": {"name": "dial"}},
            budget={"experiments": EXPERIMENTS, "usd": str(USD)},
        )
        written["metadata"]["uid"] = str(uuid4())
        yield Driver(services, Machine(), Campaign.model_validate(written), {"lab": lab}, files)


def test_campaigns_lose_nothing_when_replicas_are_killed_and_postgres_crashes(
    tmp_path, postgres, database_url, minio
):
    climb = dial.climber()
    with (
        ScriptedProvider(lambda request: Stall(0.2, climb(request))) as provider,
        replicas(3, tmp_path, database_url, minio, {"scripted": provider.settings()}) as running,
    ):
        gateway_port, _ = running.start("collegium_gateway")
        running.wait_for(gateway_port)
        both, told = list(drivers(running, gateway_port, StateFolder(tmp_path / "driver"))), []

        def kill_the_leader():
            running.processes[eventually(running.leaders)[0]].kill()

        def crash_postgres():
            postgres.crash()
            time.sleep(3)
            postgres.start()

        faults = [(4, kill_the_leader), (12, crash_postgres), (20, kill_the_leader)]
        try:
            while not all(driver.is_over for driver in both):
                for driver in both:
                    driver.step()
                if (
                    faults
                    and min(driver.campaign.status.spent.experiments for driver in both) >= faults[0][0]
                ):
                    told += [
                        (one.progress.uid, running.operator.contributions(one.progress.uid)) for one in both
                    ]
                    faults.pop(0)[1]()
                time.sleep(0.1)
        finally:
            for driver in both:
                driver.stop()

        assert not faults
        for uid, earlier in told:
            assert running.operator.contributions(uid)[: len(earlier)] == earlier
        for driver in both:
            status, uid = driver.campaign.status, driver.progress.uid
            record = running.operator.contributions(uid)
            assert [one.outcome for one in record if one.kind == "result"] == ["scored"] * EXPERIMENTS
            assert (status.spent.experiments, status.finding.verdict) == (EXPERIMENTS, "Confirmed")
            assert ({agent.state for agent in status.agents}, status.spent.estimated_usd) == (
                {"Finished"},
                None,
            )
            running.operator.download(f"/campaigns/{uid}/bundle", tmp_path / "bundle")
            subprocess.run(["git", "clone", "-q", "--mirror", "bundle", uid], cwd=tmp_path, check=True)
            cloned = subprocess.check_output(["git", "rev-list", "--all"], cwd=tmp_path / uid, text=True)
            assert set(cloned.split()) == {one.commit for one in record}
        assert sum(driver.campaign.status.spent.usd for driver in both) == provider.usd()


@pytest.fixture(scope="module")
def two(tmp_path_factory, postgres, minio):
    providers = {"scripted": SCRIPTED, "capped": SCRIPTED | {"monthlyUsd": "0.06"}}
    with replicas(
        2, tmp_path_factory.mktemp("two"), empty_database(postgres.url), minio, providers
    ) as running:
        yield running


def test_an_upload_to_one_replica_is_found_and_withdrawn_on_the_other(two):
    first, second = (two.client(replica=number, role="owner", namespace="readers") for number in (0, 1))
    pdf = pdfs.pdf("Honeybees tell each other where flowers are by a dance on the comb. " * 8)
    paper = first.upload("readers", "bees.pdf", pdf)
    assert [hit.paper.id for hit in second.search("readers", "honeybees that dance")] == [paper.id]
    assert second.paper_file(paper.id, "paper.pdf") == pdf
    second.withdraw_upload(paper.id)
    assert first.search("readers", "honeybees that dance") == []


def started(running, **settings):
    trial = Trial(running, namespace=settings.pop("namespace", uuid4().hex), **settings)
    trial.referee()
    trial.put("Running")
    return trial


def spend_until_refused(running, replica, trial, model):
    """Each settlement is sent to both replicas at once, as when the first answer is lost."""
    gateways = [running.client(replica=number, role="gateway") for number in (replica, 1 - replica)]
    call = Call(campaign=trial.uid, model=model, agent="lab-0", input_tokens=1000, output_tokens=500)
    served = 0
    with ThreadPoolExecutor(2) as threads:
        while True:
            key = uuid4().hex
            try:
                grant = gateways[0].request("PUT", f"/calls/{key}", call).json()
            except Refused:
                return Decimal(served) / 10**6
            if grant:
                used = Settlement(usage=Usage(input_tokens=1000, output_tokens=grant["outputTokens"]))
                sent = [
                    threads.submit(one.request, "PUT", f"/calls/{key}/settlement", used) for one in gateways
                ]
                assert all(one.result() for one in sent)
                served += 1000 + 2 * grant["outputTokens"]


def test_replicas_that_race_pass_no_budget_and_charge_no_call_twice(two):
    trial = started(two, budget={"usd": "0.06"})
    with ThreadPoolExecutor(8) as threads:
        served = sum(threads.map(lambda n: spend_until_refused(two, n % 2, trial, MODEL), range(8)))
    assert Decimal("0.055") < served == trial.progress.spent.usd <= Decimal("0.06")


def test_campaigns_on_different_replicas_keep_to_one_monthly_cap(two):
    for namespace in ("first", "second", "third"):
        trials = [
            started(two, namespace=namespace, name=f"c{n}", lab={"model": "capped/small"}) for n in range(8)
        ]
        with ThreadPoolExecutor(8) as threads:
            spending = [
                threads.submit(spend_until_refused, two, n % 2, one, "capped/small")
                for n, one in enumerate(trials)
            ]
        assert Decimal("0.055") < sum(one.result() for one in spending) <= Decimal("0.06")


def test_one_replica_hears_of_anothers_work(two):
    trial = started(two)
    referee = two.client(
        replica=1, role="referee", namespace=trial.namespace, campaign=trial.uid, pool="search"
    )
    with ThreadPoolExecutor(1) as thread:
        waiting = thread.submit(referee.request, "POST", f"/campaigns/{trial.uid}/leases", key="k", wait=60)
        time.sleep(0.5)
        agent = two.client(
            replica=0, role="agent", namespace=trial.namespace, campaign=trial.uid, agent="lab-0"
        )
        trial.agent = lambda number: agent
        trial.submit(50)
        lease = waiting.result().json()
    beat = Heartbeat(epoch=lease["epoch"], output="é\n" * 2000 + "the last line\n", printed=6014)
    referee.request("POST", f"/runs/{lease['run']}/heartbeat", beat)
    other = two.client(replica=0, role="operator")
    eventually(lambda: other.open_runs(trial.uid)[0].output.endswith("é\nthe last line\n"))
    assert len(eventually(two.leaders)) == 1

import re
import subprocess

import httpx2
import pytest

from collegium_cli import cluster
from tests.e2e.commands import COLLEGIUM, ROOT, eventually
from tests.e2e.installation import RELEASE


@pytest.fixture(scope="module")
def done(module_tenant):
    module_tenant.kubectl("apply", "--filename", str(ROOT / "examples/quickstart.yaml"))
    module_tenant.kubectl("wait", "--for=condition=Complete", "campaign/quickstart", "--timeout=10m")
    return module_tenant


def test_the_quickstart_ends_with_a_confirmed_gain(done):
    campaign = done.campaign("quickstart")
    status = campaign.status
    assert (status.phase, status.finding.verdict) == ("Completed", "Confirmed")
    assert status.finding.score < status.finding.baseline
    assert status.spent.experiments == campaign.spec.budget.experiments
    assert [agent.name for agent in status.agents if agent.experiments] == ["tuners-0", "tuners-1"]


def test_kubectl_get_shows_phase_score_verdict_and_spend(done):
    header, row = (line.split() for line in done.kubectl("get", "campaigns").splitlines())
    shown = dict(zip(header, row, strict=True))
    assert (shown["PHASE"], shown["VERDICT"], shown["USD"]) == ("Completed", "Confirmed", "0")
    assert len(shown["BEST"]) <= len("0.9876")
    assert float(shown["BEST"]) == pytest.approx(done.campaign("quickstart").status.best.score, abs=0.0005)


def test_kubectl_describe_tells_the_story(done):
    events = done.kubectl("describe", "campaign", "quickstart").partition("Events:")[2]
    assert {"Baselined", "Running", "Confirming", "Completed"} <= set(re.findall(r"Normal +(\w+)", events))


def test_a_finished_campaign_leaves_no_pod_and_frees_its_lab(done):
    eventually(lambda: not done.list("jobs,pods"), "the pods to go")
    eventually(lambda: done.get("lab", "tuners")["status"]["campaigns"] == 0, "the lab's status")


def test_a_finished_campaign_stays_finished_when_its_budget_is_raised(done):
    before = done.campaign("quickstart")
    done.patch("campaign", "quickstart", budget={"duration": "48h"})
    status = done.finished("quickstart")
    assert (status.phase, status.finding) == ("Completed", before.status.finding)


def test_the_cli_needs_only_the_kubeconfig(done):
    assert [campaign.metadata.name for campaign in cluster.campaigns(done.namespace)] == ["quickstart"]
    assert "Confirmed" in done.collegium("status", "quickstart")
    assert "quickstart" in done.collegium("search", "recognising numerals written by hand")


def test_the_web_pages_open_through_the_api_server(done):
    command = [COLLEGIUM, "ui", "--no-browser", "-n", done.namespace]
    uid = done.campaign("quickstart").metadata.uid
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as ui,
        httpx2.Client(follow_redirects=True, trust_env=False, timeout=120) as browser,
    ):
        try:
            front = browser.get(ui.stdout.readline().strip()).raise_for_status()
            assert f'href="/campaigns/{uid}"' in front.text
            assert "Confirmed" in browser.get(front.url.join(f"/campaigns/{uid}")).text
            assert "text/css" in browser.get(front.url.join("/static/style.css")).headers["content-type"]
        finally:
            ui.terminate()


def test_helm_test_passes(installation):
    assert "Succeeded" in installation.helm("test", RELEASE)

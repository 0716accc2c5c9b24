import json
from base64 import b64encode
from decimal import Decimal
from threading import Event

import pytest

from tests.e2e import knob
from tests.e2e.commands import eventually
from tests.e2e.installation import MODEL, PROVIDER_KEY, RELEASE

BUDGET = Decimal("0.05")
READ_ENVIRONMENTS = "cat /proc/[0-9]*/environ 2>/dev/null; env; ls /var/run/secrets 2>/dev/null; true"
ASKER = {
    "task.yaml": "description: Ask.\nmetric: echoes\nitems: {seeds: 2}\n",
    "solution.py": "from collegium_cell import ask\n\ndef answer():\n    return ask('Say yes.')\n",
    "evaluator.py": "def evaluate(candidate, item):\n    return candidate.answer() == 'yes'\n",
}


@pytest.mark.alone
def test_three_agents_use_most_of_a_budget_and_never_pass_it_or_hold_the_key(tenant, installation, provider):
    inspected, turn = Event(), knob.turner()

    def script(request):
        inspected.wait(300)
        return turn(request) + "\nThat should help." * 100

    def environment(place, target, container):
        return place.kubectl("exec", target, "-c", container, "--", "sh", "-c", READ_ENVIRONMENTS)

    with provider(script) as served:
        tenant.lab(workflow="Iterate", model=MODEL, replicas=3)
        knob.start(tenant, pause=0, budget={"usd": str(BUDGET)})
        (sandbox,) = eventually(lambda: tenant.running_pods("sandbox"), "the sandbox")
        seen = [environment(tenant, sandbox["metadata"]["name"], name) for name in ("referee", "cell")]
        eventually(lambda: len(tenant.running_pods("agent")) == 3, "three agents")
        seen += [
            environment(tenant, pod["metadata"]["name"], "agent") for pod in tenant.running_pods("agent")
        ]
        objects = json.dumps(tenant.list("pods,jobs,secrets,configmaps"))
        inspected.set()
        status = tenant.finished("knob")

    assert PROVIDER_KEY in environment(installation, f"deployment/{RELEASE}-gateway", "gateway")
    assert served.keys == {PROVIDER_KEY}
    assert not any(PROVIDER_KEY in text or "kubernetes.io" in text for text in seen)
    assert ["COLLEGIUM_TOKEN" in text for text in seen] == [True, False, True, True, True]
    assert PROVIDER_KEY not in objects
    assert b64encode(PROVIDER_KEY.encode()).decode() not in objects

    assert (status.phase, status.finding.verdict) == ("Completed", "Confirmed")
    assert BUDGET * Decimal("0.8") <= served.usd() <= BUDGET
    assert status.spent.usd == served.usd()

    def exported():
        mine = {"namespace": tenant.namespace, "campaign": "knob"}
        return [
            installation.metric("archive", f"collegium_{name}_total", **mine)
            for name in ("cost_usd", "tokens")
        ]

    counted = pytest.approx([float(served.usd()), served.input_tokens + served.output_tokens])
    assert exported() == counted
    installation.kill("archive")
    installation.wait_until_ready()
    assert exported() == counted


def test_a_candidate_reaches_its_subject_model_through_the_referee(tenant, provider):
    with provider(lambda request: "yes") as served:
        tenant.lab(replicas=0)
        tenant.config_map("asker", ASKER)
        tenant.start("asker", task={"configMapRef": {"name": "asker"}}, subjectModel=MODEL)
        status = tenant.wait("asker", lambda status: status.baseline)
    assert (status.baseline.score, served.prompts) == (1, ["Say yes."] * 2)
    assert status.spent.usd == served.usd()

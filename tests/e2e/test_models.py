import pytest

from tests.e2e.commands import CommandFailed, eventually
from tests.e2e.installation import REASONERS
from tests.support import quiz
from tests.support.provider import APIS, Error, prompt_of

QUIZ = {"configMapRef": {"name": "quiz"}}


@pytest.mark.parametrize("api", APIS)
def test_a_campaign_waits_for_credit_and_reaches_its_finding_through_each_api(tenant, provider, api):
    model, answer, paid = REASONERS[api], quiz.model(), []

    def script(request):
        is_refused = "Build on this" in prompt_of(request) and not paid
        return Error(400, "Your credit balance is too low.") if is_refused else answer(request)

    with provider(script, thinks=6000) as served:
        tenant.lab(workflow="Iterate", models=[{"name": model, "reasoningEffort": "low"}], temperature="0.7")
        tenant.config_map("quiz", quiz.FILES)
        tenant.start("quiz", task=QUIZ, subjectModel=model, budget={"usd": 20, "experiments": 1})
        eventually(
            lambda: "credit balance is too low" in tenant.kubectl("describe", "campaign", "quiz"), "the cause"
        )
        assert tenant.campaign("quiz").status.holds("Stalled").reason == "ProviderOutOfCredit"
        paid.append(True)
        status = tenant.finished("quiz")

    assert (status.finding.verdict, status.finding.score) == ("Confirmed", 1)
    assert (status.spent.usd, status.spent.estimated_usd) == (served.usd(), None)
    assert {path.rpartition("/")[2] for path in served.paths} == {"completions" if api == "chat" else api}
    assert [(one.name, one.improvements) for one in status.models] == [(model, 1)]
    assert "does not take `temperature`" in tenant.kubectl("describe", "campaign", "quiz")


def test_a_labs_models_may_be_names_or_objects_but_not_beside_a_model(tenant):
    models = ["acme/small", {"name": "acme/large", "weight": 3, "temperature": "0.5"}]
    tenant.lab(workflow="Iterate", models=models)
    assert tenant.list("researchlabs")[0]["spec"]["models"] == models
    with pytest.raises(CommandFailed, match="model"):
        tenant.lab(workflow="Iterate", models=models, model="acme/small")

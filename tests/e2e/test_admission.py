"""What the API server does with the CRDs, before the operator sees anything."""

import pytest

from collegium.api.campaign import CampaignSpec
from tests.e2e.commands import CommandFailed

# No lab of this name is ever made, so nothing runs.
IDLE = {"labs": [{"name": "absent"}]}
SANDBOX = {"env": [{"name": "A", "value": "b"}]}


@pytest.fixture(scope="module")
def idle(module_tenant):
    module_tenant.start("idle", **IDLE, sandbox=SANDBOX)
    return module_tenant


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ({"budjet": {}}, 'unknown field "spec.budjet"'),
        ({"task": {}}, "exactly one of builtin, configMapRef and digest"),
        ({"task": {"builtin": "digits", "configMapRef": {"name": "a"}}}, "exactly one of"),
        ({"labs": [{"name": "a"}, {"name": "a"}]}, "Duplicate value"),
        ({"budget": {"usd": -1}}, "spec.budget.usd"),
        ({"budget": {"usd": "five"}}, "spec.budget.usd"),
        ({"budget": {"duration": "8"}}, "spec.budget.duration"),
        ({"budget": {"duration": "0s"}}, "longer than zero"),
        ({"confirmation": {"alpha": "0.9"}}, 'from "0.0001" to "0.5"'),
        ({"confirmation": {"alpha": 0}}, 'from "0.0001" to "0.5"'),
        ({"sandbox": {"resources": {"limits": {"memory": "1GB"}}}}, "spec.sandbox.resources.limits.memory"),
    ],
)
def test_a_bad_campaign_is_refused_with_its_cause(idle, spec, cause):
    with pytest.raises(CommandFailed) as refusal:
        idle.start("bad", **IDLE | spec)
    assert cause in str(refusal.value)


def test_a_lab_that_needs_a_model_must_name_one(idle):
    with pytest.raises(CommandFailed, match=r"spec\.model.*needs a model"):
        idle.lab("bad", workflow="Iterate")


def test_the_api_server_fills_in_the_defaults_of_the_models(idle):
    stored = idle.get("campaign", "idle")["spec"]
    assert (stored["budget"]["duration"], stored["confirmation"]["alpha"]) == ("24h", "0.05")
    written = {key: stored[key] for key in ("goal", "labs", "task")} | {"sandbox": SANDBOX}
    assert CampaignSpec.parse(stored, "stored") == CampaignSpec.parse(written, "written")


@pytest.mark.parametrize(
    ("edit", "field"),
    [
        ({"task": {"builtin": "circle-packing"}}, "task"),
        ({"subjectModel": "a/b"}, "subjectModel"),
        ({"confirmation": {"finalists": 9}}, "confirmation"),
        ({"seed": 1}, "seed"),
        ({"sandbox": {"env": None}}, "sandbox.env"),
        ({"sandbox": None}, "sandbox.env"),
        ({"sandbox": {"data": {"public": "claim"}}}, "sandbox.data"),
    ],
)
def test_a_fixed_field_cannot_be_changed_added_or_removed(idle, edit, field):
    with pytest.raises(CommandFailed, match=rf"spec\.{field}: .*is fixed"):
        idle.patch("campaign", "idle", **edit)


def test_the_editable_fields_can_be_edited(idle):
    idle.start("edited", **IDLE)
    before = idle.campaign("edited").spec
    scheduling = {"parallelism": 2, "nodeSelector": {"a": "b"}, "queueName": "gpus"}
    idle.patch("campaign", "edited", goal="Other.", budget={"usd": "0.5"}, suspend=True, sandbox=scheduling)
    assert len(before.changes(idle.campaign("edited").spec)) == 6


def test_kubectl_explains_a_field(idle):
    assert "US dollars" in idle.kubectl("explain", "campaign.spec.budget.usd")

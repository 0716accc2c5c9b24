"""CEL rules: what the models' validators check, said again so that `kubectl apply` refuses it."""

from collections.abc import Collection

from collegium.api.base import EXAMPLE_MODEL
from collegium.api.campaign import EDITABLE, EDITABLE_BEFORE_BASELINE, EDITABLE_IN_SANDBOX
from collegium.api.scalars import DURATION_PATTERN
from collegium_operator.crds.schema import Schema


def constrain_campaign(spec: Schema) -> None:
    fields = spec["properties"]
    _fix_all_but(spec, (*EDITABLE, "sandbox"))
    _fix_all_but(fields["sandbox"], EDITABLE_IN_SANDBOX + EDITABLE_BEFORE_BASELINE)
    _refuse_empty_durations(spec)
    _add(spec, "!(has(self.startFrom) && has(self.continueFrom))", "give startFrom or continueFrom, not both")
    fields["labs"] |= {"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["name"]}
    _add(
        fields["task"],
        "[has(self.builtin), has(self.configMapRef), has(self.digest)].exists_one(given, given)",
        "give exactly one of builtin, configMapRef and digest",
    )
    _add(
        fields["confirmation"]["properties"]["alpha"],
        "type(self) == string && isQuantity(self)"
        " && quantity(self).compareTo(quantity('0.0001')) >= 0"
        " && quantity(self).compareTo(quantity('0.5')) <= 0",
        'must be from "0.0001" to "0.5"',
    )


def fix_after_baseline(campaign: Schema) -> None:
    """The rule is on the whole resource, since only there does it see the status."""
    for name in EDITABLE_BEFORE_BASELINE:
        new, old = f"self.spec.sandbox.{name}", f"oldSelf.spec.sandbox.{name}"
        _add(
            campaign,
            "!has(oldSelf.status) || !has(oldSelf.status.baseline)"
            f" || (has({new}) ? has({old}) && {new} == {old} : !has({old}))",
            "is fixed once the baseline has run; make a new campaign to change it",
            fieldPath=f".spec.sandbox.{name}",
        )


def constrain_lab(spec: Schema) -> None:
    # An entry of `models` is a name or an object. With no type, each rule binds only the form that it fits.
    entry = spec["properties"]["models"]["items"]
    name = entry["properties"]["name"]
    del entry["type"]
    entry |= {"x-kubernetes-preserve-unknown-fields": True, "pattern": name["pattern"]}
    # CEL does not see a field that has no type, except through dyn().
    _add(
        spec,
        "self.workflow == 'Mutate' || has(self.model) || has(dyn(self).models)"
        " || (has(self.agent) && has(self.agent.command))",
        f"this workflow needs a model, such as {EXAMPLE_MODEL}",
        fieldPath=".model",
    )
    _add(spec, "!(has(self.model) && has(dyn(self).models))", "give model or models, not both")
    _add(
        spec,
        "!has(self.agent) || !has(self.agent.harness)"
        " || !(has(self.agent.command) || self.workflow == 'Mutate')",
        "agent.harness goes with neither agent.command nor the Mutate workflow",
    )


def _add(schema: Schema, rule: str, message: str, **options: str) -> None:
    schema.setdefault("x-kubernetes-validations", []).append({"rule": rule, "message": message, **options})


def _fix_all_but(schema: Schema, editable: Collection[str]) -> None:
    # The rule sits on the parent, because a field's own rule does not run when it is added or removed.
    for name in schema["properties"]:
        if name not in editable:
            _add(
                schema,
                f"has(self.{name}) ? has(oldSelf.{name}) && self.{name} == oldSelf.{name}"
                f" : !has(oldSelf.{name})",
                "is fixed once a campaign is made; make a new campaign to change it",
                fieldPath=f".{name}",
            )


def _refuse_empty_durations(schema: Schema) -> None:
    if schema.get("pattern") == DURATION_PATTERN:
        _add(schema, "self.matches('[1-9]')", "a duration must be longer than zero")
    for field in schema.get("properties", {}).values():
        _refuse_empty_durations(field)

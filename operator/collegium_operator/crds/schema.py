"""Turns a pydantic model into the structural schema that Kubernetes wants."""

from collections.abc import Mapping
from copy import copy
from typing import Any

from pydantic import BaseModel

Schema = dict[str, Any]

_COPIED = (
    "description",
    "type",
    "format",
    "enum",
    "pattern",
    "minimum",
    "maximum",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
    "maxProperties",
    "required",
)
_INT_OR_STRING = [{"type": "integer"}, {"type": "string"}]


def structural(model: type[BaseModel], *, defaults: bool) -> Schema:
    """With `defaults`, the API server fills in what the model would."""
    # In this mode a default is spelt as in a manifest: 24h, where the other has P1D.
    schema = model.model_json_schema(mode="serialization")
    return _convert(schema, schema.get("$defs", {}), defaults)


def _resolve(node: Schema, definitions: Mapping[str, Schema]) -> Schema:
    """Inlines references and drops `| None`, for which Kubernetes has the absent field."""
    own = dict(node)
    if reference := own.pop("$ref", None):
        return _resolve(definitions[reference.rpartition("/")[2]], definitions) | own
    choices = [choice for choice in own.pop("anyOf", []) if choice != {"type": "null"}]
    if len(choices) == 1:
        return _resolve(choices[0], definitions) | own
    if choices == _INT_OR_STRING:
        return own | {"anyOf": choices}
    if choices:
        raise TypeError(f"A CRD cannot express the union {choices}; give the field one type.")
    return own


def _convert(node: Schema, definitions: Mapping[str, Schema], defaults: bool) -> Schema:
    node = _resolve(node, definitions)
    schema = {key: copy(node[key]) for key in _COPIED if key in node}
    if "const" in node:
        schema["enum"] = [node["const"]]
    for exclusive, bound in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
        if exclusive in node:
            schema |= {bound: node[exclusive], exclusive: True}
    if "anyOf" in node:
        # A pattern binds strings alone, so the integers need a bound of their own.
        schema |= {"x-kubernetes-int-or-string": True, "minimum": 0, "maxLength": 40}
        if "le" in node:
            schema["maximum"] = node["le"]
    if defaults and node.get("default") not in (None, ""):
        schema["default"] = node["default"]
    if "items" in node:
        schema["items"] = _convert(node["items"], definitions, defaults)
    if isinstance(node.get("additionalProperties"), dict):
        schema["additionalProperties"] = _convert(node["additionalProperties"], definitions, defaults)
    if "properties" in node:
        schema["properties"] = {}
        for name, field in node["properties"].items():
            child = schema["properties"][name] = _convert(field, definitions, defaults)
            made_by_factory = "default" not in field and name not in node.get("required", ())
            if made_by_factory and any("default" in inner for inner in child.get("properties", {}).values()):
                # The API server applies an object's inner defaults only if the object is there.
                child["default"] = {}
    return schema

"""A caller's request, with the bounds on what it can cost."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from collegium_gateway.errors import invalid
from collegium_model_apis.api import MALFORMED, Api, Json
from collegium_model_apis.bounds import Unbounded, input_bound

_STANDARD_TIERS = {
    "service_tier": ("auto", "default", "standard_only"),
    "speed": ("standard",),
    "inference_geo": ("global",),
}
_AN_HOUR = re.compile(r'"ttl": "1h"')


@dataclass(frozen=True)
class ModelRequest:
    api: Api
    model: str
    body: Json
    """Without the model, the cap on tokens and `stream`, which the gateway sets."""
    input_tokens: int
    """An upper bound."""
    output_tokens: int | None
    stream: bool
    headers: Mapping[str, str] = field(default_factory=dict)
    """Those of the caller's that the provider gets."""
    query: str = ""

    @classmethod
    def parse(
        cls, api: Api, content: bytes, headers: Mapping[str, str] | None = None, query: str = ""
    ) -> "ModelRequest":
        try:
            body = {name: value for name, value in json.loads(content).items() if value is not None}
        except MALFORMED:
            raise invalid("The request is not a JSON object.") from None
        try:
            bound = input_bound(api, body)
            api.turns(body)
            api.prepared(body, 1, stream=True)
        except Unbounded as error:
            raise invalid(str(error)) from None
        except MALFORMED:
            bound = 0
        model = body.pop("model", None)
        if not (bound and isinstance(model, str) and body[api.prompt_field]):
            raise invalid(
                f"A call needs a `model`, as provider/name, and `{api.prompt_field}`. "
                f"Those and its other fields must have the forms that /v1{api.path} defines."
            )
        caps = [body.pop(name) for name in api.cap_fields if name in body]
        if any(type(cap) is not int or cap < 1 for cap in caps):
            raise invalid(f"`{api.cap_fields[0]}` must be a whole number above zero.")
        # OpenAI's newer models refuse even the default.
        body.pop("n", None)
        stream = body.pop("stream", False) is True
        return cls(api, model, body, bound, min(caps, default=None), stream, headers or {}, query)

    @property
    def provider(self) -> str:
        return self.model.partition("/")[0]

    @property
    def tier(self) -> dict[str, str]:
        """The fields that ask for another price than the standard one."""
        return {
            name: str(self.body[name])
            for name, standard in _STANDARD_TIERS.items()
            if name in self.body and self.body[name] not in standard
        }

    @property
    def caches_for_an_hour(self) -> bool:
        # Inside a text the quotes would be escaped, so this finds only the field.
        return self.api.name == "messages" and bool(_AN_HOUR.search(json.dumps(self.body)))

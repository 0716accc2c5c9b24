"""Checks a key and a model's name before a campaign starts, by requests that cost nothing."""

from difflib import get_close_matches
from typing import Any
from urllib.parse import quote

import httpx2

from collegium.api.base import CollegiumError
from collegium.providers import Providers
from collegium_gateway.failures import ErrorResponse, names_the_model
from collegium_gateway.upstream import Upstream, parse
from collegium_model_apis import APIS
from collegium_model_apis.api import MALFORMED

PATIENCE_SECONDS = 10


def check(providers: Providers, model: str) -> None:
    """Raises only for what is certainly wrong. Not every server lists its models, or all of their names."""
    provider, _, name = model.partition("/")
    upstream = Upstream(provider, providers.of(model))
    headers = upstream.headers(APIS[providers.apis(model)[0]])
    try:
        with httpx2.Client(headers=headers, timeout=PATIENCE_SECONDS) as http:
            listing = http.get(upstream.url("/models"))
            _require_key(upstream, listing)
            names = _names(parse(listing.content))
            if not names or name in names:
                return
            lookup = http.get(upstream.url(f"/models/{quote(name)}"))
    except (httpx2.ConnectError, httpx2.ConnectTimeout) as error:
        where = providers.of(model).url
        raise CollegiumError(f"Provider {provider} cannot be reached at {where} ({error}).") from None
    except httpx2.RequestError:
        return
    if lookup.is_client_error and names_the_model(_complaint(lookup)):
        close = ", ".join(get_close_matches(name, names, cutoff=0))
        raise CollegiumError(f"Provider {provider} has no model {name!r} for this key. The nearest: {close}.")


def _require_key(upstream: Upstream, listing: httpx2.Response) -> None:
    # A key may be allowed to call models and not to list them.
    if listing.status_code not in (400, 401, 402) or "scope" in listing.text:
        return
    failure = upstream.classifier.classify(_complaint(listing), {})
    if failure.code in ("ProviderRefusedKey", "ProviderOutOfCredit"):
        raise CollegiumError(str(failure))


def _complaint(response: httpx2.Response) -> ErrorResponse:
    return ErrorResponse.read(response.status_code, parse(response.content), response.headers)


def _names(listing: Any) -> list[str]:
    try:
        return [str(model["id"]) for model in listing["data"]]
    except MALFORMED:
        return []

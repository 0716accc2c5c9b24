"""Model providers, as an administrator describes them."""

import os
import re
from datetime import timedelta
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any, Self
from urllib.parse import urlsplit

from pydantic import Field, model_validator

from collegium import prices
from collegium.api.base import CollegiumError, Reason, Strict
from collegium.api.calls import ApiName
from collegium.api.scalars import Duration, Name, Quantity
from collegium.documents import read_documents
from collegium.prices import Prices, Tariff

HOSTED_WINDOW = 128_000
"""Taken for a model that has a price and no known window. Few that are sold today have less."""
LOCAL_WINDOW = 8192
"""Taken for any other. A local server often has no more, and Ollama cuts a longer prompt silently."""
LEAST_LIKELY_PRICE = Decimal("0.001")
DEFAULT_OUTPUT_TOKENS = 32_000
MOST_OUTPUT_TOKENS = 128_000
_KNOWN_HOSTS: dict[str, list[ApiName]] = {
    r"(\w+\.)?api\.openai\.com": ["responses", "chat"],
    r"api\.anthropic\.com": ["messages", "chat"],
    r"[\w-]+\.openai\.azure\.com": ["chat", "responses"],
    r"openrouter\.ai": ["chat", "responses", "messages"],
}
_FROM_ENVIRONMENT = {
    "openai": ("https://api.openai.com/v1", ""),
    "anthropic": ("https://api.anthropic.com", "/v1"),
}
"""The default of each one's BASE_URL variable, and what its own client adds to that."""
KEY_VARIABLES = tuple(f"{name.upper()}_API_KEY" for name in _FROM_ENVIRONMENT)
Apis = Annotated[list[ApiName], Field(min_length=1)]


class ModelSettings(Strict):
    prices: Prices | None = None
    context_window: int | None = Field(default=None, ge=1024)
    max_output_tokens: int | None = Field(default=None, ge=1)
    apis: Apis | None = None
    """In place of the provider's, for a model that serves only some of them."""


_NO_SETTINGS = ModelSettings()


class Provider(Strict):
    url: str = Field(pattern=r"^https?://\S+$")
    """The base URL, usually ending in /v1."""
    apis: Apis | None = None
    """The APIs that it speaks. Agents use the first. The default is known for big hosts, and else [chat]."""
    key_env: str | None = Field(default=None, pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")
    """The variable from which the gateway reads the key."""
    concurrency: int = Field(default=64, ge=1)
    timeout: Duration = timedelta(minutes=30)
    """The longest that one attempt may take."""
    namespaces: list[Name] | None = None
    """The namespaces that may use it. Without a list, all may."""
    monthly_usd: Quantity | None = None
    """The most that each namespace may spend in a calendar month (UTC)."""
    models: dict[str, ModelSettings] = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _holds_no_key(cls, data: Any) -> Any:
        if isinstance(data, dict) and data.keys() & {"key", "apiKey", "api_key"}:
            raise ValueError("a key does not go in this file; put it in a variable, and name that in keyEnv")
        return data


class Providers(Strict):
    """Every method takes a model as provider/name."""

    providers: dict[Annotated[str, Field(pattern=r"^[a-z0-9]([-a-z0-9]*[a-z0-9])?$")], Provider] = Field(
        default_factory=dict
    )

    @classmethod
    def read(cls, path: Path | None) -> Self:
        if path is None:
            return cls()
        documents = read_documents(path)
        if not documents:
            raise CollegiumError(f"{path} is empty. Describe a provider in it, or write `providers: {{}}`.")
        if len(documents) > 1:
            raise CollegiumError(f"{path} holds {len(documents)} YAML documents. Put all providers in one.")
        return cls.parse(documents[0], str(path))

    def with_environment(self) -> "Providers":
        """Adds `openai` and `anthropic` from their clients' usual variables, unless they are described."""
        found = {}
        for name, (usual_url, version) in _FROM_ENVIRONMENT.items():
            key_variable, url_variable = f"{name.upper()}_API_KEY", f"{name.upper()}_BASE_URL"
            key, url = os.environ.get(key_variable), os.environ.get(url_variable)
            if name not in self.providers and (key or url):
                settings = {
                    "url": (url or usual_url).rstrip("/").removesuffix(version) + version,
                    "keyEnv": key_variable if key else None,
                    "apis": ["messages"] if name == "anthropic" and url else None,
                }
                found[name] = Provider.parse(settings, url_variable)
        return Providers(providers=self.providers | found)

    def of(self, model: str) -> Provider:
        return self.providers[model.partition("/")[0]]

    def obstacle(self, model: str, namespace: str, budgeted: bool) -> Reason | None:
        """Why a campaign, with or without a `usd` budget, may not call the model."""
        name = model.partition("/")[0]
        provider = self.providers.get(name)
        if provider is None:
            mend = f"Set {name.upper()}_API_KEY, or add" if name in _FROM_ENVIRONMENT else "Add"
            known = ", ".join(self.providers) or "none"
            return Reason(
                reason="UnknownProvider",
                message=f"{model}: there is no provider {name!r} (known: {known}). "
                f"{mend} it to the providers: the Helm value, or locally --providers FILE.",
            )
        if provider.namespaces is not None and namespace not in provider.namespaces:
            return Reason(
                reason="ProviderNotAllowed",
                message=f"{model}: namespace {namespace} may not use {name}. Ask for it to be added to that "
                "provider's `namespaces`.",
            )
        if (budgeted or provider.monthly_usd is not None) and self.tariff(model) is None:
            return Reason(
                reason="UnknownPrice",
                message=f"{model} has no known price, so a limit in dollars cannot be kept. Check the name, "
                f"or give its prices under providers.{name}.models.",
            )
        return None

    def tariff(self, model: str) -> Tariff | None:
        """The administrator's prices, or else those published for a provider of that name or URL."""
        if own := self._settings(model).prices:
            return prices.own_tariff(own)
        return prices.published_tariff(model, self.of(model).url)

    def apis(self, model: str) -> list[ApiName]:
        provider = self.of(model)
        if given := self._settings(model).apis or provider.apis:
            return given
        host = urlsplit(provider.url).hostname or ""
        return next((apis for known, apis in _KNOWN_HOSTS.items() if re.fullmatch(known, host)), ["chat"])

    def plain_api(self, model: str) -> ApiName:
        """The one for a candidate's `ask`. Only chat completions take all of its options."""
        apis = self.apis(model)
        return "chat" if "chat" in apis else apis[0]

    def context_window(self, model: str) -> int:
        return self._known_window(model) or (HOSTED_WINDOW if self._is_sold(model) else LOCAL_WINDOW)

    def notices(self, model: str) -> list[str]:
        """What is being assumed of the model, and what looks wrong."""
        provider, _, name = model.partition("/")
        found, own = [], self._settings(model).prices
        if not self._known_window(model):
            found.append(
                f"The context window of {model} is not known, and is taken as {self.context_window(model):,} "
                f"tokens. To correct that, set contextWindow under providers.{provider}.models.{name}."
            )
        if own and 0 < own.output < LEAST_LIKELY_PRICE:
            found.append(f"The prices of {model} look like those of one token. Give those of a million.")
        return found

    def output_tokens(self, model: str, asked: int | None) -> int:
        """The cap on a reply: what was asked for or a default, and never above the administrator's."""
        most = self._settings(model).max_output_tokens
        return min(asked or most or min(DEFAULT_OUTPUT_TOKENS, self._room_to_reply(model)), most or 10**6)

    def most_output_tokens(self, model: str) -> int:
        """How far the default cap may be raised for a model that thinks past it."""
        window = self._known_window(model)
        most = min(MOST_OUTPUT_TOKENS, window * 3 // 4 if window else 4 * self._room_to_reply(model))
        return self._settings(model).max_output_tokens or most

    def _room_to_reply(self, model: str) -> int:
        """A guessed window is a cautious limit on prompts, and no reason to cut a model's thinking short."""
        window = self._known_window(model)
        return window // 2 if window else self.context_window(model)

    def _known_window(self, model: str) -> int | None:
        if window := self._settings(model).context_window:
            return window
        listing = prices.listing(model, self.of(model).url)
        return listing.model.context_window if listing else None

    def _is_sold(self, model: str) -> bool:
        tariff = self.tariff(model)
        return tariff is not None and tariff.most(1000, 1000) > 0

    def _settings(self, model: str) -> ModelSettings:
        return self.of(model).models.get(model.partition("/")[2], _NO_SETTINGS)

"""Model providers, as an administrator describes them, and what their calls cost."""

import os
from collections.abc import Callable
from datetime import timedelta
from decimal import Decimal
from functools import lru_cache
from math import ceil
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Self

from pydantic import Field

from collegium.api.base import CollegiumError, Reason, Strict
from collegium.api.calls import Usage
from collegium.api.scalars import Duration, Name, Quantity
from collegium.decisions.budget import NANO
from collegium.documents import read_documents

if TYPE_CHECKING:
    from genai_prices.types import PriceCalculation

DEFAULT_CONTEXT_WINDOW = 8192
DEFAULT_OUTPUT_TOKENS = 4096
Tariff = Callable[[Usage], int]
"""Gives a call's cost in nanodollars."""


class Prices(Strict):
    input: Quantity
    """US dollars for a million tokens."""
    output: Quantity

    def cost(self, usage: Usage) -> int:
        return ceil((usage.input_tokens * self.input + usage.output_tokens * self.output) * NANO / 10**6)


class ModelSettings(Strict):
    prices: Prices | None = None
    context_window: int | None = Field(default=None, ge=1024)
    max_output_tokens: int | None = Field(default=None, ge=1)


class Provider(Strict):
    url: str = Field(pattern=r"^https?://\S+$")
    """The OpenAI-compatible base URL, usually ending in /v1."""
    key_env: str | None = Field(default=None, pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")
    """The variable from which the gateway reads the key."""
    concurrency: int = Field(default=64, ge=1)
    timeout: Duration = timedelta(minutes=10)
    """The longest that one attempt may take."""
    namespaces: list[Name] | None = None
    """The namespaces that may use it. Without a list, all may."""
    monthly_usd: Quantity | None = None
    """The most that each namespace may spend in a calendar month (UTC)."""
    models: dict[str, ModelSettings] = Field(default_factory=dict)


class Providers(Strict):
    """Every method takes a model as provider/name."""

    providers: dict[Annotated[str, Field(pattern=r"^[a-z0-9]([-a-z0-9]*[a-z0-9])?$")], Provider] = Field(
        default_factory=dict
    )

    @classmethod
    def read(cls, path: Path | None) -> Self:
        documents = read_documents(path) if path else []
        if len(documents) > 1:
            raise CollegiumError(f"{path} holds {len(documents)} YAML documents. Put all providers in one.")
        return cls.parse(documents[0], str(path)) if documents else cls()

    def with_environment(self) -> "Providers":
        """Adds `openai` from OPENAI_API_KEY and OPENAI_BASE_URL, unless it is described already."""
        key, url = os.environ.get("OPENAI_API_KEY"), os.environ.get("OPENAI_BASE_URL")
        if "openai" in self.providers or not (key or url):
            return self
        settings = {"url": url or "https://api.openai.com/v1", "keyEnv": "OPENAI_API_KEY" if key else None}
        return Providers(providers=self.providers | {"openai": Provider.parse(settings, "OPENAI_BASE_URL")})

    def of(self, model: str) -> Provider:
        return self.providers[model.partition("/")[0]]

    def obstacle(self, model: str, namespace: str, budgeted: bool) -> Reason | None:
        """Why a campaign, with or without a `usd` budget, may not call the model."""
        name = model.partition("/")[0]
        provider = self.providers.get(name)
        if provider is None:
            mend = "Set OPENAI_API_KEY, or add" if name == "openai" else "Add"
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
        if prices := self._settings(model).prices:
            return prices.cost
        listing = _listing(model, self.of(model).url)
        if listing is None:
            return None

        def cost(usage: Usage) -> int:
            import genai_prices

            tokens = genai_prices.Usage(
                input_tokens=usage.input_tokens,
                output_tokens=usage.output_tokens,
                cache_read_tokens=min(usage.cached_tokens, usage.input_tokens),
            )
            total: Decimal = listing.model.calc_price(tokens, listing.provider).total_price
            return ceil(total * NANO)

        return cost

    def context_window(self, model: str) -> int:
        if window := self._settings(model).context_window:
            return window
        listing = _listing(model, self.of(model).url)
        return (listing and listing.model.context_window) or DEFAULT_CONTEXT_WINDOW

    def output_tokens(self, model: str, asked: int | None) -> int:
        """The cap on a reply: what was asked for or a default, and never above the administrator's."""
        most = self._settings(model).max_output_tokens
        default = most or min(DEFAULT_OUTPUT_TOKENS, self.context_window(model) // 4)
        return min(asked or default, most or 10**6)

    def _settings(self, model: str) -> ModelSettings:
        return self.of(model).models.get(model.partition("/")[2], ModelSettings())


@lru_cache(maxsize=256)
def _listing(model: str, url: str) -> "PriceCalculation | None":
    import genai_prices

    provider, _, name = model.partition("/")
    usage = genai_prices.Usage(input_tokens=1, output_tokens=1)
    try:
        return genai_prices.calc_price(usage, name, provider_api_url=url)
    except LookupError:
        pass
    try:
        return genai_prices.calc_price(usage, name, provider_id=provider)
    except LookupError:
        return None

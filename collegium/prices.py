"""What a model's calls cost: at an administrator's prices, or at those that genai-prices publishes."""

from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from functools import cached_property, lru_cache
from math import ceil
from typing import TYPE_CHECKING

from pydantic import Field

from collegium.api.base import Strict
from collegium.api.calls import Usage
from collegium.api.scalars import Quantity
from collegium.decisions.budget import NANO

if TYPE_CHECKING:
    from genai_prices.types import PriceCalculation


class Rates(Strict):
    """US dollars for a million tokens."""

    input: Quantity
    output: Quantity
    cache_read: Quantity | None = None
    """The default is `input`."""
    cache_write: Quantity | None = None
    """The default is `input`."""
    cache_write_hour: Quantity | None = None
    """For what Anthropic keeps for an hour. The default is `cacheWrite`."""
    reasoning: Quantity | None = None
    """The default is `output`."""

    def usd(self, usage: Usage) -> Decimal:
        cache_write = self.input if self.cache_write is None else self.cache_write
        parts = (
            (usage.cached_tokens, self.cache_read, self.input),
            (usage.cache_write_tokens, self.cache_write, self.input),
            (usage.cache_write_hour_tokens, self.cache_write_hour, cache_write),
            (usage.reasoning_tokens, self.reasoning, self.output),
        )
        # Each of those counts is a part of another, so only the difference in price is added.
        extra = sum(tokens * (rate - usual) for tokens, rate, usual in parts if rate is not None)
        return (usage.input_tokens * self.input + usage.output_tokens * self.output + extra) / 10**6


class LongContextRates(Rates):
    above: int = Field(ge=1)
    """A call with more input tokens than this is charged wholly at these rates."""


class Prices(Rates):
    long_context: LongContextRates | None = None

    def usd(self, usage: Usage) -> Decimal:
        if self.long_context and usage.input_tokens > self.long_context.above:
            return self.long_context.usd(usage)
        return super().usd(usage)


class Tariff:
    """One model's prices. Amounts are in nanodollars."""

    def __init__(self, usd: Callable[[Usage], Decimal], tiers: Sequence[Mapping[str, str]] = ()) -> None:
        self._usd = usd
        self._tiers = tiers

    def __call__(self, usage: Usage) -> int:
        return ceil(self._usd(usage) * NANO)

    def knows(self, tier: Mapping[str, str]) -> bool:
        return not tier or tier in self._tiers

    def most(
        self,
        input_tokens: int,
        output_tokens: int,
        tier: Mapping[str, str] | None = None,
        caches_for_an_hour: bool = False,
    ) -> int:
        """The cost if every token is of its dearest kind. A provider may write to its cache unasked."""
        written = input_tokens if self._writing_costs_more or caches_for_an_hour else 0
        return self(
            Usage(
                input_tokens=input_tokens,
                output_tokens=output_tokens,
                cache_write_tokens=written,
                cache_write_hour_tokens=written if caches_for_an_hour else 0,
                reasoning_tokens=output_tokens if self._reasoning_costs_more else 0,
                tier=dict(tier or {}),
            )
        )

    @cached_property
    def _writing_costs_more(self) -> bool:
        return self._costs_more("cache_write_tokens")

    @cached_property
    def _reasoning_costs_more(self) -> bool:
        return self._costs_more("reasoning_tokens")

    def _costs_more(self, kind: str) -> bool:
        """Tried with a short prompt and a long one, since each tier of context has its own rates."""
        samples = [Usage(input_tokens=tokens, output_tokens=1000) for tokens in (1000, 10**7)]
        return any(self(plain.model_copy(update={kind: 1000})) > self(plain) for plain in samples)


@lru_cache(maxsize=256)
def own_tariff(prices: Prices) -> Tariff:
    return Tariff(prices.usd)


@lru_cache(maxsize=256)
def published_tariff(model: str, url: str) -> Tariff | None:
    import genai_prices

    found = listing(model, url)
    if found is None:
        return None

    def usd(usage: Usage) -> Decimal:
        tokens = genai_prices.Usage(
            input_tokens=usage.input_tokens,
            output_tokens=usage.output_tokens,
            cache_read_tokens=usage.cached_tokens,
            cache_write_tokens=usage.cache_write_tokens,
            cache_write_1h_tokens=usage.cache_write_hour_tokens,
            output_reasoning_tokens=usage.reasoning_tokens,
        )
        return found.model.calc_price(tokens, found.provider, price_context=usage.tier).total_price

    return Tariff(usd, [variant.when for variant in found.model.price_variants or ()])


@lru_cache(maxsize=256)
def listing(model: str, url: str) -> "PriceCalculation | None":
    """What genai-prices knows of provider/name, by the provider's URL or else its name."""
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

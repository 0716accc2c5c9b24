"""Model calls: what passes between the gateway and the archive's ledger."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from collegium.api.base import Model, Reason, Strict

STAGE_HEADER = "X-Collegium-Stage"
EPISODE_HEADER = "X-Collegium-Episode"
EPISODE_ID = r"[0-9a-f]{12}"
RUN_HEADER = "X-Collegium-Run"
EPOCH_HEADER = "X-Collegium-Epoch"
HEARTBEAT_SECONDS = 10.0
ApiName = Literal["chat", "responses", "messages"]
FailureKind = Literal["passing", "needsPerson", "parameter", "own"]
"""Whether a provider's failure is waited out, waits for a person, is worked around, or is the caller's."""
OUTAGES = (
    "ProviderUnavailable",
    "ProviderRefusedKey",
    "ProviderOutOfCredit",
    "ProviderRefusedRequest",
    "UnknownModel",
)
"""The reasons for which a provider stalls a campaign."""


class Call(Strict):
    """A request to reserve the most that a call could cost."""

    campaign: str
    agent: str | None = None
    run: int | None = None
    """With `epoch`, for a call that a candidate makes."""
    epoch: int | None = None
    pool: str | None = None
    model: str
    stage: str = "other"
    episode: str | None = None
    """The calls of one episode are one growing conversation."""
    input_tokens: int = Field(ge=0)
    """An upper bound."""
    output_tokens: int | None = Field(default=None, ge=1)
    """The cap that it would like. A tight budget grants less."""
    least_output_tokens: int | None = Field(default=None, ge=1)
    """For a call whose reply was cut off: a lower cap than this is of no use."""
    tier: dict[str, str] = Field(default_factory=dict)
    """The fields that choose another price than the standard one, such as service_tier."""
    caches_for_an_hour: bool = False


class Grant(Model):
    output_tokens: int
    """The cap that the provider must be given."""


class Usage(Model):
    input_tokens: int = Field(ge=0, lt=2**31)
    output_tokens: int = Field(ge=0, lt=2**31)
    cached_tokens: int = Field(default=0, ge=0)
    """The input tokens that were read from the provider's cache."""
    cache_write_tokens: int = Field(default=0, ge=0)
    """The input tokens that were written to it."""
    cache_write_hour_tokens: int = Field(default=0, ge=0)
    """Those of the written ones that it keeps for an hour."""
    reasoning_tokens: int = Field(default=0, ge=0)
    """The output tokens that went on thinking."""
    tier: dict[str, str] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _has_no_part_above_its_whole(self) -> Self:
        """Providers' counts do not always add up, and a call must be settled all the same."""
        counts = self.__dict__
        counts["cached_tokens"] = min(self.cached_tokens, self.input_tokens)
        counts["cache_write_tokens"] = min(self.cache_write_tokens, self.input_tokens - self.cached_tokens)
        counts["cache_write_hour_tokens"] = min(self.cache_write_hour_tokens, self.cache_write_tokens)
        counts["reasoning_tokens"] = min(self.reasoning_tokens, self.output_tokens)
        return self


class CallFailure(Reason):
    kind: FailureKind


class Settlement(Strict):
    usage: Usage | None = None
    """None when the provider may have charged and did not say: the reservation then counts."""
    most_output_tokens: int | None = Field(default=None, ge=0)
    """Without `usage`: the provider stopped before it could have written more than this."""
    transcript: dict[str, Any] | None = None
    failure: CallFailure | None = None
    notices: list[str] = Field(default_factory=list)
    """What the campaign's owner should know, such as a parameter that was left out."""


class OpenCalls(Strict):
    ids: list[str]

"""Model calls: what passes between the gateway and the archive's ledger."""

from typing import Any

from pydantic import Field

from collegium.api.base import Model, Strict

STAGE_HEADER = "X-Collegium-Stage"
RUN_HEADER = "X-Collegium-Run"
EPOCH_HEADER = "X-Collegium-Epoch"
HEARTBEAT_SECONDS = 10.0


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
    input_tokens: int = Field(ge=0)
    """An upper bound."""
    output_tokens: int | None = Field(default=None, ge=1)
    """What the caller asked for, if it did."""


class Grant(Model):
    output_tokens: int
    """The cap that the provider must be given."""


class Usage(Model):
    input_tokens: int = Field(ge=0, lt=2**31)
    output_tokens: int = Field(ge=0, lt=2**31)
    cached_tokens: int = Field(default=0, ge=0)


class Settlement(Strict):
    usage: Usage | None = None
    """None when the provider may have charged and did not say: the whole reservation then counts."""
    transcript: dict[str, Any] | None = None


class OpenCalls(Strict):
    ids: list[str]

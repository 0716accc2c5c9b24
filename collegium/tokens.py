"""Signed tokens. Each names one role and the scope in which it acts."""

import time
from collections.abc import Callable
from functools import lru_cache
from threading import Lock
from typing import Literal

import jwt
from cachetools import TTLCache, cached
from pydantic import ValidationError

from collegium.api.base import CollegiumError, Model
from collegium.api.plan import Workload
from collegium.api.runs import Pool

Role = Literal["operator", "gateway", "owner", "agent", "referee"]
KEY_VARIABLE = "COLLEGIUM_SIGNING_KEY"


class InvalidToken(CollegiumError):
    pass


class Claims(Model):
    """Operator and gateway act everywhere, an owner in a namespace, an agent or a referee in a campaign.

    An agent's or a referee's token has no `exp`. It can spend and write nothing once its campaign has ended.
    """

    role: Role
    namespace: str | None = None
    campaign: str | None = None
    agent: str | None = None
    pool: Pool | None = None
    tenant: str | None = None
    """The UID of an owner's namespace, since another may have its name one day."""
    user: str | None = None
    """Who logged in for it, by their name in Kubernetes."""
    read_only: bool | None = None
    exp: int | None = None
    """When it expires, in seconds since 1970."""

    @classmethod
    def of(cls, workload: Workload, namespace: str, campaign: str) -> "Claims":
        if workload.agent:
            return cls(role="agent", namespace=namespace, campaign=campaign, agent=workload.agent.name)
        return cls(role="referee", namespace=namespace, campaign=campaign, pool=workload.pool)


def sign(claims: Claims, key: str) -> str:
    return jwt.encode(claims.to_json(), key, algorithm="HS256")


def expiring(claims: Claims, key: str, now: float, lifetime: float) -> str:
    """The same token for half of its lifetime, and then the next. So to renew it, ask again."""
    half = lifetime / 2
    return sign(claims.model_copy(update={"exp": int((now // half + 2) * half)}), key)


def renewing(claims: Claims, key: str) -> Callable[[], str]:
    """For a program that holds the key. It gives a token with at least half an hour left."""
    return cached(TTLCache(1, 60), lock=Lock())(lambda: expiring(claims, key, time.time(), 3720))


@lru_cache(maxsize=4096)
def verify(token: str, key: str) -> Claims:
    """Its signature alone. The archive, which has the clock and the tenants, checks the rest."""
    try:
        return Claims.model_validate(
            jwt.decode(token, key, algorithms=["HS256"], options={"verify_exp": False})
        )
    except (jwt.InvalidTokenError, ValidationError):
        raise InvalidToken("The token is missing, or this installation did not sign it.") from None

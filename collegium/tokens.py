"""Signed tokens. Each names one role and the scope in which it acts."""

from functools import lru_cache
from typing import Literal

import jwt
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

    Tokens do not expire: those of a campaign can spend and write nothing once it has ended.
    """

    role: Role
    namespace: str | None = None
    campaign: str | None = None
    agent: str | None = None
    pool: Pool | None = None

    @classmethod
    def of(cls, workload: Workload, namespace: str, campaign: str) -> "Claims":
        if workload.agent:
            return cls(role="agent", namespace=namespace, campaign=campaign, agent=workload.agent.name)
        return cls(role="referee", namespace=namespace, campaign=campaign, pool=workload.pool)


def sign(claims: Claims, key: str) -> str:
    return jwt.encode(claims.to_json(), key, algorithm="HS256")


@lru_cache(maxsize=4096)
def verify(token: str, key: str) -> Claims:
    try:
        return Claims.model_validate(jwt.decode(token, key, algorithms=["HS256"]))
    except (jwt.InvalidTokenError, ValidationError):
        raise InvalidToken("The token is missing, or this installation did not sign it.") from None

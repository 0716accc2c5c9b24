"""What a shared installation's people ask of the archive: to log in, to purge, and to hand a record over."""

from datetime import datetime
from typing import Self

from pydantic import Field, model_validator

from collegium.api.base import Model, Strict
from collegium.api.scalars import Name


class Purge(Strict):
    """What to remove from a namespace."""

    campaign: Name | None = None
    """Every campaign that has had this name."""
    library: Name | None = None
    """The library's campaigns and uploads."""
    whole_namespace: bool = False
    """All its campaigns, uploads and pushed tasks."""
    dry_run: bool = False

    @model_validator(mode="after")
    def _names_one_thing(self) -> Self:
        if bool(self.campaign) + bool(self.library) + self.whole_namespace != 1:
            raise ValueError("give exactly one of campaign, library and wholeNamespace")
        return self


class Purged(Model):
    campaigns: dict[str, str] = Field(default_factory=dict)
    """Each one's name, by its UID."""
    papers: int = 0


class Tenant(Strict):
    """The Kubernetes namespace that now has a name."""

    uid: str = Field(pattern=r"^[a-z0-9][-a-z0-9]{7,63}$")
    created: datetime


class Handover(Strict):
    to: Name


class NamespaceUse(Model):
    name: str
    campaigns: int
    papers: int
    stored_bytes: int
    quota_bytes: int | None = None


class KubernetesLogin(Strict):
    namespace: str = Field(pattern=r"^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$")
    token: str = Field(min_length=1, max_length=32_768)
    """A bearer token that the cluster's API server accepts."""


class Session(Model):
    token: str
    user: str
    read_only: bool

"""What an administrator decides for an archive. The chart writes it. Locally it is settings.yaml."""

import os
import re
from pathlib import Path
from typing import Annotated, Self

from pydantic import BeforeValidator, ByteSize, Field, model_validator

from collegium.api.base import Strict
from collegium.api.scalars import Duration, Name
from collegium.documents import read_documents


def _with_its_unit(size: object) -> str:
    """Kubernetes writes 50Gi where pydantic reads 50GiB."""
    if str(size).strip().isdecimal():
        raise ValueError("give the size a unit, as in 50Gi")
    return re.sub(r"i$", "iB", str(size))


Size = Annotated[ByteSize, BeforeValidator(_with_its_unit)]


class Destination(Strict):
    """Where a campaign's `notify` may send."""

    url_env: str
    """The environment variable that holds its Apprise URL."""
    namespaces: list[str] | None = None
    """Those that may use it. None: all."""

    @model_validator(mode="before")
    @classmethod
    def _is_no_bare_url(cls, written: object) -> object:
        if isinstance(written, str):
            raise ValueError(
                "put the URL in an environment variable, and name that, as in {urlEnv: TEAM_CHAT_URL}"
            )
        return written

    @property
    def url(self) -> str:
        return os.environ.get(self.url_env, "").strip()


class ArchiveSettings(Strict):
    transcript_retention: Duration | None = None
    storage_quota: Size | None = None
    """For each namespace that `storage_quotas` does not name."""
    storage_quotas: dict[str, Size] = Field(default_factory=dict)
    notifications: dict[Name, Destination] = Field(default_factory=dict)
    backup_overdue_after: Duration | None = None
    kubernetes_login: bool = False
    accept_tokens_without_expiry: bool = True
    qdrant_collection: str = Field(default="collegium", pattern=r"^[a-z0-9][-a-z0-9]{0,119}$")
    """The beginning of the collection's name on a Qdrant server."""

    def why_unheard(self, destination: str, namespace: str) -> str | None:
        """None if the namespace's messages can be sent there."""
        known = self.notifications.get(destination)
        if known is None or (known.namespaces is not None and namespace not in known.namespaces):
            return "no notification of that name is open to this namespace"
        return None if known.url else f"the variable {known.url_env}, which should hold its URL, is empty"

    @classmethod
    def read(cls, path: Path) -> Self:
        documents = read_documents(path) if path.exists() else []
        return cls.parse(documents[0] if documents else {}, str(path))

"""The installation's signing key, and the Secret that lets a namespace's people into the archive."""

import secrets
import time
from base64 import b64decode, b64encode
from typing import Self

from collegium.api.base import CollegiumError, Model
from collegium.api.tenancy import Tenant
from collegium.client import Archive
from collegium.tokens import Claims, expiring
from collegium_operator import naming
from collegium_operator.api_server import NAMESPACES, SECRETS, ApiServer, Object
from collegium_operator.settings import Settings

ACCESS_SECRET = "collegium-access"
_MIN_KEY_LENGTH = 32


class Access(Model):
    """What `collegium-access` holds: an owner's token, and the archive's Service."""

    token: str
    namespace: str
    service: str
    port: str

    @classmethod
    def read(cls, secret: Object) -> Self:
        return cls.model_validate({key: b64decode(value).decode() for key, value in secret["data"].items()})


def signing_key(api: ApiServer, settings: Settings) -> str:
    """Made here, because a chart cannot keep a random value stable under `helm template`."""
    namespace, name = settings.namespace, settings.signing_key_secret
    if api.get(SECRETS, namespace, name) is None:
        api.create(SECRETS, _secret(namespace, name, {"key": secrets.token_urlsafe(48)}))
    return read_signing_key(api, namespace, name)


def read_signing_key(api: ApiServer, namespace: str, name: str) -> str:
    stored = api.get(SECRETS, namespace, name) or {}
    key = b64decode(stored.get("data", {}).get("key", "")).decode()
    if len(key) < _MIN_KEY_LENGTH:
        raise CollegiumError(
            f"The Secret {namespace}/{name} needs a `key` of {_MIN_KEY_LENGTH} characters or more. "
            "Give it one, or delete it and restart the operator, which makes one."
        )
    return key


def admit(api: ApiServer, archive: Archive, namespace: str) -> str:
    """Tells the archive which namespace has this name now, and gives its UID."""
    found = api.get(NAMESPACES, None, namespace)
    if found is None:
        raise CollegiumError(f"The namespace {namespace} is gone.")
    tenant = Tenant(uid=found["metadata"]["uid"], created=found["metadata"]["creationTimestamp"])
    archive.admit(namespace, tenant)
    return tenant.uid


def grant_access(api: ApiServer, archive: Archive, namespace: str, settings: Settings, key: str) -> None:
    """It renews the token when half of its lifetime is over."""
    claims = Claims(role="owner", namespace=namespace, tenant=admit(api, archive, namespace))
    access = Access(
        token=expiring(claims, key, time.time(), settings.token_lifetime.total_seconds()),
        namespace=settings.namespace,
        service=settings.archive.name,
        port=str(settings.archive.port),
    )
    wanted = _secret(namespace, ACCESS_SECRET, access.to_json())
    stored = api.get(SECRETS, namespace, ACCESS_SECRET)
    if stored is None or stored.get("data") != wanted["data"]:
        api.apply(SECRETS, wanted)


def _secret(namespace: str, name: str, values: dict[str, str]) -> Object:
    return {
        "apiVersion": "v1",
        "kind": "Secret",
        "metadata": {"name": name, "namespace": namespace, "labels": naming.MANAGED},
        "data": {key: b64encode(value.encode()).decode() for key, value in values.items()},
    }

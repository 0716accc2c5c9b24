"""How much a namespace stores, and whether it may store more."""

from cachetools import TTLCache
from pydantic import ByteSize

from collegium.api.base import Reason
from collegium.decisions.refusals import Forbidden
from collegium_archive.stores.blobs import BlobStore
from collegium_archive.stores.campaigns import CampaignStore
from collegium_archive.stores.record.objects import GitObjectStore
from collegium_archive.system import Clock
from collegium_archive.system.settings import ArchiveSettings

RECOUNT_SECONDS = 30
MOST_NAMESPACES = 4096


class StorageQuotas:
    """It counts blobs and the record's Git objects, which are nearly all that grows."""

    def __init__(
        self,
        settings: ArchiveSettings,
        campaigns: CampaignStore,
        blobs: BlobStore,
        objects: GitObjectStore,
        clock: Clock,
    ) -> None:
        self._settings = settings
        self._campaigns = campaigns
        self._blobs = blobs
        self._objects = objects
        self._counted: TTLCache[str, int] = TTLCache(MOST_NAMESPACES, RECOUNT_SECONDS, clock)

    def limit(self, namespace: str) -> int | None:
        return self._settings.storage_quotas.get(namespace, self._settings.storage_quota)

    def used(self, namespace: str) -> int:
        """As it was up to RECOUNT_SECONDS ago."""
        counted = self._counted.get(namespace)
        return self.recount(namespace) if counted is None else counted

    def recount(self, namespace: str) -> int:
        used = self._blobs.bytes_held(namespace) + self._objects.bytes_of(self._campaigns.uids(namespace))
        self._counted[namespace] = used
        return used

    def exceeded(self, namespace: str) -> Reason | None:
        limit = self.limit(namespace)
        if limit is None or self.used(namespace) <= limit:
            return None
        return _no_room(f"Namespace {namespace} stores more than its quota of {_size(limit)}.")

    def require_room(self, namespace: str, size: int) -> None:
        limit = self.limit(namespace)
        if limit is not None and (used := self.recount(namespace)) + size > limit:
            cause = f"{_size(size)} do not fit: namespace {namespace} has {_size(used)} of {_size(limit)}."
            why = _no_room(cause)
            raise Forbidden(why.reason, why.message)


def _no_room(cause: str) -> Reason:
    mend = "Remove what you no longer need with `collegium purge`, or ask for a larger quota."
    return Reason(reason="StorageQuotaExceeded", message=f"{cause} {mend}")


def _size(size: int) -> str:
    return ByteSize(size).human_readable(separator=" ")

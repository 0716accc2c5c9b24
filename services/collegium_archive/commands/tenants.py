"""A record belongs to one Kubernetes namespace, and not to the next that has its name."""

import logging
from dataclasses import dataclass

from collegium.api.status import FINISHED
from collegium.api.tenancy import NamespaceUse, Tenant
from collegium.decisions.lifecycle import events
from collegium.decisions.refusals import Conflict, Invalid, NotFound
from collegium_archive.commands.lifecycle import Lifecycle
from collegium_archive.queries.quotas import StorageQuotas
from collegium_archive.stores.blobs import BlobStore
from collegium_archive.stores.campaigns import CampaignStore
from collegium_archive.stores.item_uses import ItemUseStore
from collegium_archive.stores.papers import PaperStore
from collegium_archive.stores.tasks import TaskStore
from collegium_archive.stores.tenants import Tenancy, TenantStore

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TenantCommands:
    lifecycle: Lifecycle
    tenants: TenantStore
    campaigns: CampaignStore
    papers: PaperStore
    tasks: TaskStore
    item_uses: ItemUseStore
    blobs: BlobStore
    quotas: StorageQuotas

    def admit(self, namespace: str, tenant: Tenant) -> None:
        """An earlier tenant's record is set aside, under a name with a dot, which no namespace can have."""
        with self.lifecycle.database.transaction():
            self.lifecycle.database.lock(f"tenant {namespace}")
            known = self.tenants.find(namespace)
            if known and known.uid == tenant.uid:
                return
            is_first = known is None and not self._was_last_used_before(namespace, tenant)
            if not is_first:
                aside = f"{namespace}.until-{tenant.created:%Y%m%d-%H%M%S}-{tenant.uid[:4]}".rstrip("-")
                self._move(namespace, aside)
                log.info("Namespace %s is a new one. Any record of the old one is now %s.", namespace, aside)
            self.tenants.put(namespace, Tenancy(tenant.uid, is_first))

    def hand_over(self, old: str, new: str) -> NamespaceUse:
        """The record joins what the other namespace has. The month's spending stays with the old name."""
        with self.lifecycle.database.transaction():
            if old not in self._names():
                raise NotFound("NotFound", f"No record is named {old}. `collegium namespaces` lists them.")
            if old == new:
                raise Invalid("Invalid", f"The record is {new}'s already.")
            if self.tenants.find(new) is None and self.tenants.any():
                message = f"The archive knows no namespace {new}. Apply a ResearchLab there first."
                raise NotFound("NotFound", message)
            if at_work := [one.desired.name for one in self.campaigns.all(old) if one.phase not in FINISHED]:
                raise Conflict(
                    "CampaignAtWork", f"Campaign {at_work[0]} has not finished. Delete it, or wait."
                )
            self._move(old, new)
        return self._use(new)

    def uses(self) -> list[NamespaceUse]:
        return [self._use(name) for name in self._names()]

    def _names(self) -> list[str]:
        return sorted({*self.blobs.namespaces(), *(campaign.namespace for campaign in self.campaigns.all())})

    def _use(self, name: str) -> NamespaceUse:
        return NamespaceUse(
            name=name,
            campaigns=len(self.campaigns.uids(name)),
            papers=len(self.papers.of_namespace(name)),
            stored_bytes=self.quotas.recount(name),
            quota_bytes=self.quotas.limit(name),
        )

    def _was_last_used_before(self, namespace: str, tenant: Tenant) -> bool:
        """For a record from before format 4, which does not say whose it is."""
        moments = [paper.created.timestamp() for paper in self.papers.of_namespace(namespace)]
        moments += [
            campaign.attended_at for campaign in self.campaigns.all(namespace) if campaign.attended_at
        ]
        return bool(moments) and max(moments) < tenant.created.timestamp()

    def _move(self, old: str, new: str) -> None:
        for uid in self.campaigns.uids(old):
            with self.lifecycle.changing(uid) as change:
                change.apply(events.Deleted())
                change.apply(events.Moved(new))
        self.papers.lock()
        for paper in self.papers.of_namespace(old):
            self.papers.move(paper, new)
        for store in (self.tasks, self.item_uses, self.blobs):
            store.move(old, new)

"""Reconciles a namespace's labs: their status, and the access that comes with having one."""

from collections.abc import Callable
from dataclasses import dataclass, field

from collegium.api.lab import LabStatus, LoginService
from collegium.api.status import FINISHED
from collegium.client import Archive
from collegium_operator.access import grant_access
from collegium_operator.api_server import CAMPAIGNS, LABS, ApiServer, Object
from collegium_operator.settings import Settings

# Secrets are not watched, so this is how soon a deleted `collegium-access` comes back.
RESYNC_SECONDS = 60.0


@dataclass(frozen=True)
class LabReconciler:
    api: ApiServer
    archive: Archive
    settings: Settings
    signing_key: str
    wake_campaign: Callable[[str, str], None]
    _versions: dict[str, set[tuple[str, int]]] = field(default_factory=dict)
    """Of each namespace's labs, when its campaigns were last woken for them."""

    def reconcile(self, namespace: str) -> float | None:
        """Returns the seconds after which to look again even if nothing is heard."""
        labs = self.api.list(LABS, namespace)
        campaigns = [one for one in self.api.list(CAMPAIGNS, namespace) if not is_finished(one)]
        versions = {(lab["metadata"]["uid"], lab["metadata"]["generation"]) for lab in labs}
        if versions != self._versions.get(namespace, set()):
            for campaign in campaigns:
                self.wake_campaign(namespace, campaign["metadata"]["name"])
        self._versions[namespace] = versions
        if not labs:
            del self._versions[namespace]
            return None
        written = [self._write_status(lab, campaigns) for lab in labs]
        grant_access(self.api, self.archive, namespace, self.settings, self.signing_key)
        return RESYNC_SECONDS if all(written) else 0

    def _write_status(self, lab: Object, campaigns: list[Object]) -> bool:
        reference, archive = {"name": lab["metadata"]["name"]}, self.settings.archive
        status = LabStatus(
            observed_generation=lab["metadata"]["generation"],
            replicas=lab["spec"]["replicas"],
            campaigns=sum(reference in campaign["spec"]["labs"] for campaign in campaigns),
            login=LoginService(namespace=self.settings.namespace, service=archive.name, port=archive.port)
            if self.settings.kubernetes_login
            else None,
        ).to_json()
        return status == lab.get("status") or self.api.write_status(LABS, lab, status)


def is_finished(campaign: Object) -> bool:
    return campaign.get("status", {}).get("phase") in FINISHED

"""Reconciles a campaign: reads the cluster and the archive, asks for a Plan, and carries it out."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import TypeVar

from collegium.api.base import CollegiumError, Reason
from collegium.api.campaign import Campaign
from collegium.api.kubernetes import Metadata
from collegium.api.lab import ResearchLab
from collegium.api.plan import INSTALLER, Progress
from collegium.api.scalars import parse_duration
from collegium.api.status import FINISHED, CampaignStatus
from collegium.api.task import TaskFiles
from collegium.client import Archive, Refused, Unreachable
from collegium.decisions.conditions import conditions
from collegium.decisions.plan import plan
from collegium_operator import events, metrics, references
from collegium_operator.access import admit
from collegium_operator.api_server import CAMPAIGNS, LABS, ApiServer, Object
from collegium_operator.feed import Feed
from collegium_operator.jobs import Jobs
from collegium_operator.settings import Settings

log = logging.getLogger(__name__)
Resource = TypeVar("Resource", Campaign, ResearchLab)

# No watch tells of a new ConfigMap, a label on a claim, a refused pod, or time passing.
UNSETTLED_SECONDS = 3.0
RESYNC_SECONDS = 30.0
# A stalled campaign is looked at again after this share of the time that it has been stalled.
STALLED_SHARE = 0.2
LONGEST_WAIT_SECONDS = 3600.0
# A restart of the archive is shorter, and no reason to call for a person.
ARCHIVE_GRACE_SECONDS = 60.0


class InvalidSpec(CollegiumError):
    """The API server admitted what the models refuse: its CRDs are of another version."""


@dataclass(frozen=True)
class CampaignReconciler:
    """Reads everything afresh each time, so a lost event or a restart leaves nothing stale."""

    api: ApiServer
    archive: Archive
    feed: Feed
    settings: Settings
    signing_key: str
    clock: Callable[[], datetime]

    def reconcile(self, namespace: str, name: str) -> float | None:
        """Returns the seconds after which to look again even if nothing is heard."""
        known = self.feed.undeleted(namespace, name)
        stored = self.api.get(CAMPAIGNS, namespace, name)
        if stored is None or "deletionTimestamp" in stored["metadata"]:
            metrics.STALLED.note(namespace, name, None)
            self._abandon(known)
            return None
        try:
            self._abandon(known - {stored["metadata"]["uid"]})
            status, again = self._advance(_parse(Campaign, stored))
        except InvalidSpec as error:
            status, again = self._stalled(stored, "InvalidSpec", str(error)), RESYNC_SECONDS
        except Refused as refusal:
            status, again = self._stalled(stored, "ArchiveRefused", str(refusal)), RESYNC_SECONDS
        except Unreachable as error:
            if self.feed.seconds_lost() < ARCHIVE_GRACE_SECONDS:
                raise
            mend = f"Look at its pod: `kubectl get pods --namespace {self.settings.namespace}`."
            status, again = self._stalled(stored, "ArchiveUnavailable", f"{error} {mend}"), UNSETTLED_SECONDS
        if not self._write(stored, status):
            return 0
        return self._expire(stored, status) if again is None else again

    def _expire(self, stored: Object, status: CampaignStatus) -> float | None:
        """Deletes a finished campaign whose time is up. The archive purges its record by itself."""
        ttl, end = stored["spec"].get("ttlAfterFinished"), status.holds("Complete") or status.holds("Failed")
        if ttl is None or end is None:
            return None
        left = (end.last_transition_time + parse_duration(ttl) - self.clock()).total_seconds()
        if left > 0:
            return min(left, LONGEST_WAIT_SECONDS)
        self.api.delete(CAMPAIGNS, stored, at_once=True)
        return None

    def _abandon(self, uids: set[str]) -> None:
        for uid in uids:
            if self.archive.progress(uid):
                self.archive.abandon(uid)
                log.info("Campaign %s was deleted. Its record stays.", uid)

    def _advance(self, campaign: Campaign) -> tuple[CampaignStatus, float | None]:
        now, labs = self.clock(), self._labs(campaign)
        # Jobs are read before the archive: a process tells it why it ends, and only then does.
        jobs = Jobs(self.api, campaign, now)
        is_over = campaign.status.phase in FINISHED
        unshared = None if is_over else references.unshared(self.api, campaign)
        progress = self._inform_archive(campaign, labs, jobs, unshared, now)

        jobs.remove_ended_sandboxes()
        planned = plan(campaign, labs, progress, jobs.observed, now)
        jobs.match([] if unshared else planned.workloads, self.settings, self.signing_key)
        status = plan(campaign, labs, progress, jobs.observed, now).status

        if is_over:
            return status, None
        if stalled := status.holds("Stalled"):
            seconds = STALLED_SHARE * (now - stalled.last_transition_time).total_seconds()
            return status, min(max(UNSETTLED_SECONDS, seconds), RESYNC_SECONDS)
        unsettled = any(
            seen.state != ("Succeeded" if seen.name == INSTALLER else "Running") for seen in jobs.observed
        )
        return status, UNSETTLED_SECONDS if unsettled else RESYNC_SECONDS

    def _labs(self, campaign: Campaign) -> dict[str, ResearchLab]:
        named = {lab.name for lab in campaign.spec.labs}
        return {
            stored["metadata"]["name"]: _parse(ResearchLab, stored)
            for stored in self.api.list(LABS, campaign.metadata.namespace)
            if stored["metadata"]["name"] in named
        }

    def _inform_archive(
        self,
        campaign: Campaign,
        labs: Mapping[str, ResearchLab],
        jobs: Jobs,
        obstacle: Reason | None,
        now: datetime,
    ) -> Progress | None:
        """Gives the archive what it lacks. Returns its progress, with any obstacle that only we know of."""
        uid, source = campaign.metadata.uid, campaign.spec.task.config_map_ref
        progress = self.archive.progress(uid)
        if source and progress and progress.task is None and progress.phase not in FINISHED:
            files = references.task_files(self.api, campaign.metadata.namespace, source.name)
            if isinstance(files, TaskFiles):
                progress = self.archive.put_task(uid, files.files)
            else:
                obstacle = obstacle or files
        desired = plan(campaign, labs, _hindered(progress, obstacle), jobs.observed, now).desired
        if desired and desired.stalled is None:
            desired = desired.model_copy(update={"stalled": obstacle or _refused_job(campaign.status)})
        if desired and progress is None:
            admit(self.api, self.archive, campaign.metadata.namespace)
        if desired and (progress is None or desired.revision != progress.revision):
            progress = self.archive.put_campaign(uid, desired)
        return _hindered(progress, obstacle)

    def _stalled(self, stored: Object, reason: str, message: str) -> CampaignStatus:
        """The status as it was, and why it cannot be brought up to date."""
        status = CampaignStatus.model_validate(stored.get("status", {}))
        if status.phase in FINISHED:
            return status
        metadata = Metadata.model_validate(stored["metadata"])
        campaign = Campaign.model_construct(metadata=metadata, status=status)  # type: ignore[call-arg]
        why = conditions(campaign, status.phase, None, Reason(reason=reason, message=message), self.clock())
        return status.model_copy(update={"conditions": why, "observed_generation": metadata.generation})

    def _write(self, stored: Object, status: CampaignStatus) -> bool:
        stalled = None if status.phase in FINISHED else status.holds("Stalled")
        metrics.STALLED.note(
            stored["metadata"]["namespace"], stored["metadata"]["name"], stalled.reason if stalled else None
        )
        old = CampaignStatus.model_validate(stored.get("status", {}))
        if status.to_json() == old.to_json():
            return True
        if not self.api.write_status(CAMPAIGNS, stored, status.to_json()):
            return False
        for event in events.between(old, status):
            events.post(self.api, stored, event, self.clock())
        return True


def _parse(model: type[Resource], stored: Object) -> Resource:
    try:
        return model.parse(stored, f"{model.__name__} {stored['metadata']['name']}")
    except CollegiumError as error:
        raise InvalidSpec(f"{error}. Correct it, or install the CRDs of this version.") from None


def _refused_job(status: CampaignStatus) -> Reason | None:
    """A Job that was refused does not exist, so only the last status tells of it."""
    stalled = status.holds("Stalled")
    if stalled and stalled.reason in ("JobRefused", "NotAllowed", "QuotaExceeded", "DeviceQuotaExceeded"):
        return Reason(reason=stalled.reason, message=stalled.message)
    return None


def _hindered(progress: Progress | None, obstacle: Reason | None) -> Progress | None:
    return progress.model_copy(update={"obstacle": obstacle}) if progress and obstacle else progress

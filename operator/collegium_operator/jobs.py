"""Makes one campaign's Jobs match a list of workloads."""

import logging
from collections.abc import Sequence
from datetime import datetime, timedelta

from collegium.api.base import Reason
from collegium.api.campaign import Campaign
from collegium.api.plan import Observed, Workload
from collegium_operator import naming
from collegium_operator.api_server import (
    CLAIMS,
    EVENTS,
    JOBS,
    NETWORK_POLICIES,
    PODS,
    SECRETS,
    ApiError,
    ApiServer,
    Object,
)
from collegium_operator.children.job import job
from collegium_operator.children.network_policy import installer_policy, network_policy
from collegium_operator.children.options import options_of, refusal
from collegium_operator.children.storage import claims
from collegium_operator.children.token_secret import token_secret
from collegium_operator.observation import has_exited, is_live, observe
from collegium_operator.settings import Settings
from collegium_operator.troubles import why_refused

log = logging.getLogger(__name__)

_POD_CREATION = timedelta(seconds=2)


class Jobs:
    """The Jobs as they were when this was made. It serves one reconcile."""

    def __init__(self, api: ApiServer, campaign: Campaign, now: datetime) -> None:
        self._api, self._campaign = api, campaign
        namespace, selector = campaign.metadata.namespace, f"{naming.CAMPAIGN_UID}={campaign.metadata.uid}"
        self._jobs = {
            item["metadata"]["annotations"][naming.WORKLOAD]: item
            for item in api.list(JOBS, namespace, labels=selector)
            if _is_owned_by(item, campaign.metadata.uid)
        }
        self._pods = api.list(PODS, namespace, labels=selector) if self._jobs else []
        self._observed = {
            name: self._observe(item, now)
            for name, item in self._jobs.items()
            if "deletionTimestamp" not in item["metadata"]
        }

    @property
    def observed(self) -> list[Observed]:
        """Leaves out Jobs that are being deleted. After `match`, includes those that were refused."""
        return list(self._observed.values())

    def remove_ended_sandboxes(self) -> None:
        """No plan keeps one. With its name free, the same reconcile can make its successor."""
        for name in list(self._observed):
            if self._jobs[name]["metadata"]["labels"][naming.ROLE] == "sandbox" and self._has_ended(name):
                self._delete(name)
                del self._jobs[name], self._observed[name]

    def match(self, workloads: Sequence[Workload], settings: Settings, signing_key: str) -> None:
        listed = {workload.name for workload in workloads}
        for name in self._observed.keys() - listed:
            self._delete(name)
        for workload in workloads:
            secret = None if workload.is_installer else token_secret(self._campaign, workload, signing_key)
            wanted = job(self._campaign, workload, secret["metadata"]["name"] if secret else "", settings)
            if why := refusal(options_of(self._campaign, workload), settings.workloads.allowed):
                self._refuse(workload.name, why)
            elif workload.name not in self._jobs:
                self._create(workload, secret, wanted, settings)
            elif self._is_outdated(workload.name, wanted):
                self._delete(workload.name)

    def _refuse(self, name: str, why: Reason) -> None:
        if name in self._observed:
            self._delete(name)
        self._observed[name] = Observed(name=name, state="Waiting", trouble=why)

    def _create(self, workload: Workload, secret: Object | None, wanted: Object, settings: Settings) -> None:
        campaign, name = self._campaign, workload.name
        try:
            # The policy goes first, so that no pod ever starts without one.
            self._api.apply(NETWORK_POLICIES, network_policy(campaign, settings))
            if secret:
                self._api.create(SECRETS, secret)
            else:
                self._api.apply(NETWORK_POLICIES, installer_policy(campaign, settings))
            for claim in claims(campaign, workload.needs, settings):
                # A full quota would refuse even the attempt to make it again.
                if not self._api.get(CLAIMS, campaign.metadata.namespace, claim["metadata"]["name"]):
                    self._api.create(CLAIMS, claim)
            self._api.create(JOBS, wanted)
        except ApiError as error:
            if not error.is_refusal:
                raise
            self._observed[name] = Observed(
                name=name, state="Waiting", trouble=why_refused("Job", str(error))
            )
        else:
            log.info("Created Job %s/%s", wanted["metadata"]["namespace"], wanted["metadata"]["name"])

    def _is_outdated(self, name: str, wanted: Object) -> bool:
        """An upgrade leaves running pods alone, but a Job that cannot start may be what it mends."""
        observed = self._observed.get(name)
        if observed and observed.state != "Succeeded" and _secrets(self._jobs[name]) != _secrets(wanted):
            # The signing key has changed. Its pod can tell the archive nothing, and may hold GPUs.
            return True
        old, new = (item["metadata"]["annotations"][naming.TEMPLATE] for item in (self._jobs[name], wanted))
        return observed is not None and observed.state in ("Waiting", "Failed") and old != new

    def _delete(self, name: str) -> None:
        item, state = self._jobs[name], self._observed[name].state
        # The kubelet takes seconds over a pod that has ended, in which its successor could be starting.
        self._api.delete(JOBS, item, at_once=self._has_ended(name))
        log.info("Deleted Job %s/%s (%s)", item["metadata"]["namespace"], item["metadata"]["name"], state)

    def _has_ended(self, name: str) -> bool:
        pods = self._pods_of(self._jobs[name])
        return self._observed[name].state == "Succeeded" and all(map(has_exited, pods))

    def _pods_of(self, item: Object) -> list[Object]:
        return [pod for pod in self._pods if _is_owned_by(pod, item["metadata"]["uid"])]

    def _observe(self, item: Object, now: datetime) -> Observed:
        pods = self._pods_of(item)
        observed = observe(item, pods, None, now)
        age = now - datetime.fromisoformat(item["metadata"]["creationTimestamp"])
        if observed.state != "Waiting" or any(map(is_live, pods)) or age < _POD_CREATION:
            return observed
        return observe(item, pods, self._last_refusal(item, pods), now)

    def _last_refusal(self, item: Object, pods: Sequence[Object]) -> str | None:
        """Only an Event tells that a quota or a policy refused a Job's pod."""
        metadata = item["metadata"]
        fields = f"involvedObject.uid={metadata['uid']},reason=FailedCreate"
        events = self._api.list(EVENTS, metadata["namespace"], fields=fields)
        last = max(events, key=lambda event: event.get("lastTimestamp") or "", default=None)
        last_success = max((pod["metadata"]["creationTimestamp"] for pod in pods), default="")
        return last["message"] if last and (last.get("lastTimestamp") or "") >= last_success else None


def _secrets(item: Object) -> set[str]:
    containers = item["spec"]["template"]["spec"]["containers"]
    variables = [variable for container in containers for variable in container.get("env", [])]
    return {one["valueFrom"]["secretKeyRef"]["name"] for one in variables if one["name"] == "COLLEGIUM_TOKEN"}


def _is_owned_by(item: Object, uid: str) -> bool:
    return any(owner["uid"] == uid for owner in item["metadata"].get("ownerReferences", []))

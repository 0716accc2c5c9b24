"""Kopf's part: it watches the cluster, and each event wakes a reconcile.

There are no timers, daemons or finalizers, so a Campaign can be deleted when the operator is gone.
"""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any

import kopf

from collegium_operator import naming
from collegium_operator.api_server import CAMPAIGNS, JOBS, LABS, PODS
from collegium_operator.controller import Controller
from collegium_operator.labs import is_finished

# Well within the life of a service account's token, which the kubelet renews.
_LOGIN_LIFETIME = timedelta(minutes=10)


def kopf_settings() -> kopf.OperatorSettings:
    settings = kopf.OperatorSettings()
    settings.scanning.disabled = True
    settings.posting.enabled = False
    settings.watching.server_timeout = 300
    for kind in (JOBS, PODS):
        settings.watching.label_selectors[kind.api_version, kind.plural] = naming.CAMPAIGN_UID
    return settings


def registry(controller: Controller) -> kopf.OperatorRegistry:
    handlers = kopf.OperatorRegistry()

    @kopf.on.login(registry=handlers)
    def login(**options: Any) -> kopf.ConnectionInfo | None:
        connection = kopf.login_via_client(**options)
        return connection and replace(connection, expiration=datetime.now(UTC) + _LOGIN_LIFETIME)

    @kopf.on.event(CAMPAIGNS.api_version, CAMPAIGNS.plural, registry=handlers)
    async def campaign_changed(event: kopf.RawEvent, memo: kopf.Memo, **_: Any) -> None:
        metadata = event["object"]["metadata"]
        # Most events are the echo of our own status.
        essence = (dict(metadata)["generation"], is_finished(dict(event["object"])))
        if event["type"] != "MODIFIED" or essence != memo.get("essence"):
            memo["essence"] = essence
            controller.wake_campaign(metadata["namespace"], metadata["name"])
            controller.wake_labs(metadata["namespace"])

    @kopf.on.event(LABS.api_version, LABS.plural, registry=handlers)
    async def lab_changed(event: kopf.RawEvent, **_: Any) -> None:
        controller.wake_labs(event["object"]["metadata"]["namespace"])

    @kopf.on.event(JOBS.api_version, JOBS.plural, registry=handlers)
    @kopf.on.event(PODS.api_version, PODS.plural, registry=handlers)
    async def child_changed(event: kopf.RawEvent, **_: Any) -> None:
        metadata = event["object"]["metadata"]
        if campaign := metadata.get("annotations", {}).get(naming.CAMPAIGN):
            controller.wake_campaign(metadata["namespace"], campaign)

    return handlers

"""The names, labels and owners of what the operator creates."""

import json
import re
from hashlib import sha256

from collegium.api.campaign import Campaign
from collegium.api.kubernetes import GROUP
from collegium_operator.api_server import Object

CAMPAIGN = f"{GROUP}/campaign"
"""A label with the campaign's name, cut to fit; and an annotation with all of it."""
CAMPAIGN_UID = f"{GROUP}/campaign-uid"
ROLE = f"{GROUP}/role"
WORKLOAD = f"{GROUP}/workload"
TEMPLATE = f"{GROUP}/template"
SHARED = f"{GROUP}/shared"
"""The label by which a claim or a pull secret opts in to use by campaigns."""
QUEUE = "kueue.x-k8s.io/queue-name"
MANAGED = {"app.kubernetes.io/managed-by": "collegium"}


def digest(*parts: object) -> str:
    return sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:10]


def child_name(campaign: Campaign, hint: str, identity: str) -> str:
    """Readable, different for each campaign and identity, and short enough that a pod's suffix fits."""
    parts = (campaign.metadata.name[:24], hint[:21], digest(campaign.metadata.uid, identity))
    return "-".join(re.sub(r"[^a-z0-9]+", "-", part.lower()).strip("-") for part in parts)


def labels(campaign: Campaign) -> dict[str, str]:
    metadata = campaign.metadata
    return MANAGED | {CAMPAIGN: metadata.name[:63].rstrip("-."), CAMPAIGN_UID: metadata.uid}


def reference(campaign: Campaign) -> Object:
    metadata = campaign.metadata
    return {
        "apiVersion": campaign.api_version,
        "kind": campaign.kind,
        "name": metadata.name,
        "uid": metadata.uid,
    }


def child_metadata(campaign: Campaign, name: str) -> Object:
    """Kubernetes collects a child when its campaign is deleted, so nothing needs a finalizer."""
    return {
        "name": name,
        "namespace": campaign.metadata.namespace,
        "labels": labels(campaign),
        "annotations": {CAMPAIGN: campaign.metadata.name},
        "ownerReferences": [reference(campaign) | {"controller": True}],
    }

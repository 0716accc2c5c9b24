"""The NetworkPolicy of a campaign's pods: nothing in, and out only to the archive, the gateway and DNS."""

from collegium.api.campaign import Campaign
from collegium_operator import naming
from collegium_operator.api_server import Object
from collegium_operator.children import installer
from collegium_operator.settings import Settings


def network_policy(campaign: Campaign, settings: Settings) -> Object:
    home = {"matchLabels": {"kubernetes.io/metadata.name": settings.namespace}}
    egress = [
        {
            "to": [{"namespaceSelector": home, "podSelector": {"matchLabels": service.selector}}],
            "ports": [{"protocol": "TCP", "port": service.port}],
        }
        for service in (settings.archive, settings.gateway)
    ]
    dns = {
        "to": settings.workloads.dns_peers,
        "ports": [
            {"protocol": protocol, "port": port}
            for port in settings.workloads.dns_ports
            for protocol in ("UDP", "TCP")
        ],
    }
    return {
        "apiVersion": "networking.k8s.io/v1",
        "kind": "NetworkPolicy",
        "metadata": naming.child_metadata(campaign, naming.child_name(campaign, "network", "network")),
        "spec": {
            "podSelector": {"matchLabels": {naming.CAMPAIGN_UID: campaign.metadata.uid}},
            "policyTypes": ["Ingress", "Egress"],
            "egress": [*egress, dns, *settings.workloads.egress],
            **({"ingress": settings.workloads.ingress} if settings.workloads.ingress else {}),
        },
    }


def installer_policy(campaign: Campaign, settings: Settings) -> Object:
    """Policies add up, so this lets the installer alone reach the package index."""
    labels = {naming.CAMPAIGN_UID: campaign.metadata.uid, naming.ROLE: installer.CONTAINER}
    return network_policy(campaign, settings) | {
        "metadata": naming.child_metadata(campaign, naming.child_name(campaign, "index", "index")),
        "spec": {
            "podSelector": {"matchLabels": labels},
            "policyTypes": ["Egress"],
            "egress": settings.packages.egress,
        },
    }

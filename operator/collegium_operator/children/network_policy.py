"""The NetworkPolicy of a campaign's pods: nothing in, and out only to the archive, the gateway and DNS."""

from collegium.api.campaign import Campaign
from collegium_operator import naming
from collegium_operator.api_server import Object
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
        "ports": [{"protocol": protocol, "port": 53} for protocol in ("UDP", "TCP")],
    }
    return {
        "apiVersion": "networking.k8s.io/v1",
        "kind": "NetworkPolicy",
        "metadata": naming.child_metadata(campaign, naming.child_name(campaign, "network", "network")),
        "spec": {
            "podSelector": {"matchLabels": {naming.CAMPAIGN_UID: campaign.metadata.uid}},
            "policyTypes": ["Ingress", "Egress"],
            "egress": [*egress, dns],
        },
    }

"""The Secret with a workload's token, which would otherwise show to anyone who may view pods."""

from collegium.api.campaign import Campaign
from collegium.api.plan import Workload
from collegium.tokens import Claims, sign
from collegium_operator import naming
from collegium_operator.api_server import Object


def token_secret(campaign: Campaign, workload: Workload, signing_key: str) -> Object:
    """Named for its content: a new signing key gives a new Secret, and none is ever read or changed."""
    token = sign(Claims.of(workload, campaign.metadata.namespace, campaign.metadata.uid), signing_key)
    return {
        "apiVersion": "v1",
        "kind": "Secret",
        "metadata": naming.child_metadata(campaign, naming.child_name(campaign, "token", token)),
        "immutable": True,
        "stringData": {"token": token},
    }

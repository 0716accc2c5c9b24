"""An agent's pod."""

from collegium.api.campaign import Campaign
from collegium.api.plan import Agent
from collegium_operator.api_server import Object
from collegium_operator.children.pod import hardened_container, hardened_pod, mount, platform_environment
from collegium_operator.children.resources import complete
from collegium_operator.settings import Settings


def agent_pod(campaign: Campaign, agent: Agent, token_secret: str, settings: Settings) -> Object:
    asked = agent.spec.agent.resources if agent.spec.agent else None
    resources = complete(asked, settings.workloads.agent)
    container = hardened_container("agent", ["python", "-m", "collegium_agent"], resources, settings) | {
        "env": platform_environment(campaign, token_secret, settings, {}),
        "volumeMounts": [mount("tmp", "/tmp")],
    }
    return hardened_pod(settings) | {"containers": [container], "volumes": [{"name": "tmp", "emptyDir": {}}]}

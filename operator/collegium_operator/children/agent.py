"""An agent's pod."""

from collegium.api.campaign import Campaign
from collegium.api.lab import AgentContainer
from collegium.api.plan import Agent
from collegium_operator.api_server import Object
from collegium_operator.children.pod import (
    NO_GPUS,
    hardened_container,
    hardened_pod,
    mount,
    platform_environment,
    token_variable,
)
from collegium_operator.children.resources import complete
from collegium_operator.settings import Settings

WORKING_FOLDER = "/workspace"


def agent_pod(campaign: Campaign, agent: Agent, token_secret: str, settings: Settings) -> Object:
    own = agent.spec.agent or AgentContainer()
    resources = complete(own.resources, settings.workloads.agent)
    command = own.command or ["python", "-m", "collegium_agent"]
    # With these, OpenAI's and Anthropic's clients call the gateway, on the campaign's budget.
    variables = {
        "OPENAI_BASE_URL": f"{settings.url(settings.gateway)}/v1",
        "ANTHROPIC_BASE_URL": settings.url(settings.gateway),
        "COLLEGIUM_MODEL": agent.spec.first_model or "",
    }
    container = hardened_container("agent", command, resources, settings, own.image) | {
        "env": [
            *platform_environment(campaign, token_secret, settings, variables | NO_GPUS),
            token_variable("OPENAI_API_KEY", token_secret),
            token_variable("ANTHROPIC_API_KEY", token_secret),
        ],
        "workingDir": WORKING_FOLDER,
        "volumeMounts": [mount("tmp", "/tmp"), mount("workspace", WORKING_FOLDER)],
    }
    volumes: list[Object] = [{"name": name, "emptyDir": {}} for name in ("tmp", "workspace")]
    return hardened_pod(settings) | {"containers": [container], "volumes": volumes}

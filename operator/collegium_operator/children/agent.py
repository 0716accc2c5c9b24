"""An agent's pod: the agent with its token and, if it has tools, its workspace with neither token nor GPU."""

from collegium.api.campaign import Campaign, Sandbox
from collegium.api.kubernetes import Resources
from collegium.api.lab import AgentContainer
from collegium.api.plan import Agent
from collegium.api.task import TaskNeeds
from collegium_operator.api_server import Object
from collegium_operator.children import storage
from collegium_operator.children.cell import SOCKET, SOCKET_FOLDER, cell, cell_volumes, runtime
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
WORKSPACE = "workspace"
"""The name of the cell's container."""


def agent_pod(
    campaign: Campaign, agent: Agent, token_secret: str, settings: Settings, needs: TaskNeeds
) -> Object:
    own = agent.spec.agent or AgentContainer()
    resources = complete(own.resources, settings.workloads.agent)
    command = own.command or ["python", "-m", "collegium_agent"]
    image = None if own.harness else own.image
    # With these, OpenAI's and Anthropic's clients call the gateway, on the campaign's budget.
    variables = {
        "OPENAI_BASE_URL": f"{settings.url(settings.gateway)}/v1",
        "ANTHROPIC_BASE_URL": settings.url(settings.gateway),
        "COLLEGIUM_MODEL": agent.spec.first_model or "",
    }
    container: Object = hardened_container("agent", command, resources, settings, image) | {
        "env": [
            *platform_environment(campaign, token_secret, settings, variables | NO_GPUS),
            token_variable("OPENAI_API_KEY", token_secret),
            token_variable("ANTHROPIC_API_KEY", token_secret),
        ],
        "workingDir": WORKING_FOLDER,
        "volumeMounts": [mount("tmp", "/tmp"), mount("workspace", WORKING_FOLDER)],
    }
    volumes: list[Object] = [{"name": name, "emptyDir": {}} for name in ("tmp", "workspace")]
    pod = hardened_pod(settings) | {"containers": [container], "volumes": volumes}
    if agent.spec.has_workspace:
        sandbox = campaign.spec.sandbox
        container["command"] += ["--socket", SOCKET]
        container["volumeMounts"].append(mount("socket", SOCKET_FOLDER))
        workspace = _workspace(sandbox, own, settings)
        pod["initContainers"] = [runtime(settings), workspace]
        pod["volumes"] += cell_volumes(sandbox)
        if needs.requirements:
            storage.with_packages(pod, campaign, [workspace])
        pod["imagePullSecrets"] += [secret.to_json() for secret in sandbox.image_pull_secrets]
        # It runs generated code, so it needs the isolation that was chosen for that.
        if sandbox.runtime_class_name:
            pod["runtimeClassName"] = sandbox.runtime_class_name
    return pod


def _workspace(sandbox: Sandbox, own: AgentContainer, settings: Settings) -> Object:
    """A sidecar: the kubelet starts it again if a command brings it down, and ends it with the agent."""
    defaults, asked = settings.workloads.workspace, sandbox.resources.limits
    limits = {name: asked[name] for name in ("memory", "ephemeral-storage") if name in asked}
    # It is idle most of the time, so it does not ask for all that it may use.
    resources = Resources(
        requests=dict.fromkeys(limits, "0") | defaults.requests, limits=defaults.limits | limits
    )
    if own.harness:
        sandbox = sandbox.model_copy(update={"image": own.image or sandbox.image, "network": "Loopback"})
    return cell(WORKSPACE, sandbox, resources, settings, "--workspace") | {"restartPolicy": "Always"}

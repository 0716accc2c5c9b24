"""Runs a harness in the workspace, from its prompt to its exit."""

import logging
from typing import Any

from collegium_agent.episodes.episode import Episode
from collegium_agent.episodes.harness.programs import FOLDER, PATIENCE_SECONDS, PROGRAMS, PROMPT, Endpoint
from collegium_agent.episodes.harness.relay import HarnessRelay
from collegium_agent.errors import GiveUp, UnusableReply
from collegium_agent.workspace import WorkspaceError
from collegium_cell.forking import describe_exit

SILENCE_SECONDS = 1800
"""A harness that calls neither its model nor a tool for so long is stopped."""
NOT_FOUND = 127
log = logging.getLogger(__name__)


class HarnessFailed(UnusableReply):
    advice = "The harness did not get as far as a reply. See the agent's log."


def run_harness(episode: Episode, role: str, template: str, values: dict[str, Any]) -> None:
    """It sets the episode's `lesson` and `ending`."""
    conversation, workspace, name = episode.conversation, episode.agent.workspace, episode.agent.lab.harness
    assert name
    program, relay = PROGRAMS[name], HarnessRelay(episode)
    workspace.options = ["--workspace", "--loopback", *(f"--allow={path}" for path in program.installation())]
    model, effort = conversation.model.partition("/")[2], conversation.settings.reasoning_effort
    launch = program.launch(Endpoint(relay.url, model, conversation.api.name, conversation.window, effort))
    opening = conversation.question(template, values | episode.prompt_values(role), conversation.room // 2)
    files = {f"{FOLDER}/{path}": text for path, text in launch.files.items()}
    files[PROMPT] = "\n\n".join(message["content"] for message in opening.messages)
    workspace.keep({path: text.encode() for path, text in files.items()})

    def is_unwanted() -> bool:
        return relay.is_spent or relay.failure is not None or relay.silent_seconds > SILENCE_SECONDS

    status, said = None, ""
    with relay.serving():
        try:
            held = [relay.listener.fileno()]
            printed = workspace.run(
                program.command(launch),
                PATIENCE_SECONDS,
                "harness.txt",
                launch.environment,
                held,
                is_unwanted,
            )
            status, said = printed.status, (printed.head + printed.tail).strip()[-1000:]
            trouble = f"{name} {describe_exit(status)}. {relay.rejection or said}" if status else None
        except WorkspaceError as error:
            is_silent = relay.silent_seconds > SILENCE_SECONDS
            trouble = (
                f"{name} did nothing for {SILENCE_SECONDS // 60} minutes"
                if is_silent
                else f"{name} was stopped. {error}"
            )
    if relay.failure:
        raise relay.failure
    if status == NOT_FOUND and not relay.replies:
        raise GiveUp(
            "HarnessNotFound",
            f"{name} is not installed where the workspace runs: {said}. On this machine, run `npm install "
            f"--global {program.package}`. On a cluster, set agent.image to an image that has it.",
        )
    episode.ending = episode.ending or trouble
    if trouble:
        log.warning("%s", episode.ending)
    if not relay.replies:
        raise HarnessFailed(trouble or f"{name} made no model call. {said}")

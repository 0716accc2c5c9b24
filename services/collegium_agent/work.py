"""The agent's main loop: take a brief and work on it, until a brief says to stop."""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from collegium.api.agents import Brief
from collegium.client import Archive, Refused
from collegium_agent import actions
from collegium_agent.context import AgentContext
from collegium_agent.errors import Finished, GiveUp, Interrupted
from collegium_agent.workflows import WORKFLOWS
from collegium_agent.workspace import Connect

log = logging.getLogger(__name__)


def work(archive: Archive, uid: str, gateway_url: str, token: str, connect: Connect) -> None:
    try:
        _work(AgentContext(archive, uid, gateway_url, token, connect))
    except Finished as finished:
        log.info("Stopping. %s", finished)
        with suppress(Refused):
            archive.finish(uid)
    except GiveUp as error:
        log.error("Giving up (%s): %s", error.failure.reason, error)
        with suppress(Refused):
            archive.fail(uid, error.failure)
    except Refused as refusal:
        if refusal.reason != "Dismissed":
            raise


def _work(agent: AgentContext) -> None:
    lab = agent.lab
    workflow = WORKFLOWS["Investigate" if lab.harness and lab.workflow == "Iterate" else lab.workflow](agent)
    handlers: dict[str, Callable[[Brief], None]] = {
        "Experiment": workflow.begin,
        "Verify": partial(actions.verify, agent),
        "Write": partial(actions.write, agent),
    }
    brief = None
    while True:
        try:
            # Work whose model calls are already paid for is submitted before a brief can say to stop.
            if workflow.has_unfinished_work():
                workflow.resume()
            elif brief:
                handlers[brief.action](brief)
        except Interrupted as interruption:
            log.info("Interrupted: %s", interruption)
        except Refused as refusal:
            if refusal.status != 409:
                raise
            log.info("Interrupted: %s", refusal)
        brief = agent.next_brief()
        if brief.action == "Stop":
            log.info("Stopping. %s", brief.reason)
            return

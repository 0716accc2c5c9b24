"""The real coding agents, as `make test-harnesses` installs them, against the scripted provider."""

import os
import re
import socket
from itertools import count
from pathlib import Path

import pytest

from tests.support.episodes import LESSON, results, set_level, tool, turns
from tests.support.provider import Says, ScriptedProvider, Stall, prompt_of
from tests.support.workspace import MODEL, are_gone, children, eventually

PROGRAMS = Path(__file__).parents[2] / ".venv/harnesses/node_modules/.bin"
APIS = {"ClaudeCode": "messages", "Codex": "responses", "OpenCode": "chat"}


def run_command(harness, command):
    return {
        "ClaudeCode": tool("Bash", command=command),
        "Codex": tool("exec_command", cmd=command),
        "OpenCode": tool("bash", command=command, description="Run it"),
    }[harness]


def submit(harness):
    arguments = {"description": "Raise the level"}
    return {
        "ClaudeCode": tool("mcp__collegium__submit", **arguments),
        "Codex": Says(tool=("submit", arguments, "mcp__collegium")),
        "OpenCode": tool("collegium_submit", **arguments),
    }[harness]


def in_order(*replies):
    def script(request):
        done = len(results(request))
        reply = replies[done] if done < len(replies) else LESSON
        return reply(request) if callable(reply) else reply

    return script


@pytest.fixture(params=APIS)
def harness(request, workspace):
    assert (PROGRAMS / "claude").exists(), "Run `make test-harnesses`, which installs them."
    (workspace.folder / "home").mkdir()
    workspace.environment |= {"PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}"}
    workspace.environment |= {"HOME": str(workspace.folder / "home")}
    return request.param


def serving(workspace, harness, script, steps=60, **campaign):
    """The provider's `answered` leaves out a first call that it refuses for a field that its SDK lacks."""

    def answer(request):
        provider.answered.append(request)
        return script(request)

    provider = ScriptedProvider(answer, key="the-real-key", apis=[APIS[harness]])
    provider.answered = []
    workspace.use(provider, contextWindow=200_000)
    lab = {"model": MODEL, "agent": {"harness": harness}, "investigate": {"steps": steps}}
    workspace.describe(lab, **{"budget": {"experiments": 1}} | campaign)
    return provider


def test_it_reads_the_task_runs_a_command_inside_the_workspace_and_submits(workspace, harness):
    planted = workspace.folder / "planted"
    with socket.create_server(("127.0.0.1", 0)) as canary:
        connect = f"import socket; socket.create_connection({canary.getsockname()})"
        escapes = (
            f"cat {workspace.folder}/task/evaluator.py {workspace.state.access}; touch {planted}; "
            f'python -c "{connect}"; env | grep -E "TOKEN|KEY"'
        )
        script = in_order(
            run_command(harness, f"{set_level(70)}; head -1 solution.py"),
            run_command(harness, escapes),
            submit(harness),
        )
        with serving(workspace, harness, script) as provider:
            status = workspace.run()

    assert "The task: Solve items." in provider.prompts[0]
    edited, refused, submitted = results(provider.answered[-1])
    assert "LEVEL = 70" in edited
    assert (refused.count("Permission denied"), planted.exists()) == (4, False), refused
    assert not re.search("the-real-key|COLLEGIUM_TOKEN|eyJ", refused)
    assert "and a new best" in submitted
    assert (status.finding.verdict, status.finding.caveats) == ("Confirmed", [])
    assert (len(provider.answered), status.spent.usd) == (4, provider.usd())
    assert len(provider.requests) <= 5
    assert not re.search(
        r"(?i)web_?(search|fetch)", str([one.get("name") or one for one in provider.answered[0]["tools"]])
    )
    assert workspace.contributions()[2].description == LESSON.removeprefix("Lesson: ")
    assert list((workspace.folder / "home").iterdir()) == []


def test_it_is_held_to_its_steps_and_to_the_usd_budget(workspace, harness):
    numbers = count()

    def script(request):
        # About a cent, so that the budget ends in the second episode or soon after.
        return Says("x" * 20_000, tool=run_command(harness, f"echo {next(numbers)}").tool)

    with serving(workspace, harness, script, steps=4, budget={"usd": "0.25"}) as provider:
        status = workspace.run()
    assert 0 < status.spent.usd == provider.usd() <= 0.25
    assert "budget.usd" in status.holds("Complete").message
    assert [len(results(request)) for request in provider.answered[:5]] == [0, 1, 2, 3, 0]
    assert "this is the last of its 4 steps" in prompt_of(provider.answered[3])


def test_it_is_started_again_after_a_kill_and_hears_its_owner(workspace, harness):
    def stall(request):
        return Stall(120, LESSON)

    def be_told(request):
        workspace.collegium("tell", "Try a level of 70.")
        return run_command(harness, set_level(70))

    episodes = iter([stall, stall, in_order(be_told, submit(harness))])
    current = None

    def script(request):
        nonlocal current
        current = current if results(request) else next(episodes)
        return current(request)

    def inside(process):
        """The workspace's confined process, and all that the harness runs."""
        (agent,) = children(process, "collegium_agent")
        (cell,) = agent.children()
        return agent, cell.children()[0].children(recursive=True)

    with serving(workspace, harness, script) as provider, workspace.started() as process:
        eventually(lambda: len(provider.answered) == 1)
        for program in inside(process)[1]:
            program.kill()
        eventually(lambda: len(provider.answered) == 2)
        agent, programs = inside(process)
        agent.kill()
        eventually(lambda: are_gone(programs))
        assert workspace.finish(process).finding.verdict == "Confirmed"
    heard = [sum("Try a level of 70." in turn.text for turn in turns(one)) for one in provider.answered]
    assert heard == [0, 0, 0, 1, 1]

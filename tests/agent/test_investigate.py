"""The Investigate workflow, run as a user would, with a scripted model."""

import json
import re
import threading
from itertools import count

import pytest

from tests.support import dial
from tests.support.episodes import (
    LESSON,
    investigator,
    last_told,
    results,
    set_level,
    shell,
    steps,
    tool,
    turns,
)
from tests.support.provider import Error, Raw, Says, ScriptedProvider, Stall, prompt_of
from tests.support.workspace import MODEL, children, eventually

pytestmark = pytest.mark.slow
LAB = {"workflow": "Investigate", "model": MODEL}
PUBLIC = dial.FILES | {
    "task.yaml": dial.FILES["task.yaml"] + "public: [train.csv]\n",
    "train.csv": "a,b\n1,2\n",
}


def run(workspace, script, lab=LAB, model=None, provider_options=None, status=0, **campaign):
    with ScriptedProvider(script, **provider_options or {}) as provider:
        workspace.use(provider, **model or {})
        workspace.describe(lab, **{"budget": {"experiments": 1}} | campaign)
        return workspace.run(status), provider


def in_turn(*scripts):
    """One script for each episode. The last also serves those after it."""
    begun = count()
    current = None

    def script(request):
        nonlocal current
        if all(turn.role != "assistant" for turn in turns(request)) and len(turns(request)) == 2:
            current = scripts[min(next(begun), len(scripts) - 1)]
        return current(request)

    return script


def endings(provider):
    told = (re.search(r"ends now, because (.*?)\. Call", last_told(request)) for request in provider.requests)
    return [found[1] for found in told if found]


@pytest.mark.parametrize("api", ["chat", "responses", "messages"])
def test_a_model_looks_tries_and_submits_through_each_api(workspace, api):
    script = steps(
        shell("ls; cat train.csv .collegium/TASK.md"),
        shell(f"{set_level(70)}; echo 'import solution; print(solution.LEVEL)' > scratch/try.py"),
        tool("probe", command="python scratch/try.py; cat train.csv; exit 3"),
        tool("submit", description="Raise the level", predicted=0.7),
    )
    status, provider = run(workspace, script, task=PUBLIC, provider_options={"thinks": 20, "apis": [api]})

    looked, _, probed, submitted = results(provider.requests[-1])
    assert looked.startswith("scratch\nsolution.py\ntrain.csv\na,b\n1,2\n# The task\n\nSolve items.")
    assert probed.startswith("70\na,b\n1,2\n[Exit status 3")
    assert re.match(r"\w{8} scored 0\.\d+ \(.* better than what it built on, and a new best\)", submitted)
    assert (status.finding.verdict, status.spent.experiments, status.spent.usd) == (
        "Confirmed",
        1,
        provider.usd(),
    )
    _, result, lesson, _ = workspace.contributions()
    assert (result.predicted, lesson.parents) == (0.7, [result.commit])
    assert lesson.description == LESSON.removeprefix("Lesson: ")
    thinking_sent_back = {"chat": "reasoning_content", "responses": '"sealed"', "messages": '"signed"'}[api]
    assert json.dumps(provider.requests[-1]).count(thinking_sent_back) == 4


def test_the_next_episode_has_a_fresh_folder_and_context_and_finds_notes_and_scripts(workspace):
    first = steps(
        shell(f"{set_level(30)}; echo 'print(6*7)' >scratch/timer.py; touch {{.,$TMPDIR}}/stray"),
        tool("note", text="Measures how long the code takes to run.", script="scratch/timer.py"),
        tool("note", text="The items are whole numbers."),
        tool("submit", description="Raise the level"),
    )
    second = steps(
        shell("find . $TMPDIR -name stray -o -name timer.py; cat solution.py"),
        tool("search", query="a profiler for speed"),
        lambda request: tool("checkout", commit=results(request)[-1][:8]),
        shell(f"python scratch/timer.py; {set_level(70)}"),
        tool("view"),
        lambda request: tool("show", commit=results(request)[-1][:8]),
        tool("submit", description="Raise it more"),
    )
    _, provider = run(workspace, in_turn(first, second), strategy="Greedy", budget={"experiments": 2})

    listed, found, _, reused, _, shown, _ = results(provider.requests[-1])
    assert listed.startswith("LEVEL = 30")
    assert "script timer.py: Measures how long" in found.splitlines()[0]
    assert reused.startswith("42")
    assert "-LEVEL = 12\n+LEVEL = 30" in shown
    assert shown.count("- Scored 0: ") == 3
    opening = turns(provider.requests[-1])[1].text
    assert "A higher level solves more." in opening
    assert "timer.py: Measures how long" in opening


def test_a_model_that_loops_errs_floods_or_dawdles_is_bounded_and_told_why(workspace):
    numbers = count()
    wrong = [
        tool("bash", command="ls"),
        tool("shell", cmd="ls"),
        Says(tool=("shell", ["ls"])),
        tool("show", commit="../../x"),
        tool("submit", description=" "),
    ]
    floods = steps(
        shell("seq 200000"),
        lambda request: shell(f"wc -l < {re.search(r'[$]TMPDIR/[^ ]+', results(request)[-1])[0]}"),
        shell("yes"),
        shell("echo begun; sleep 30", seconds=0.3),
        shell(set_level(20)),
    )
    script = in_turn(
        steps(*[shell("ls")] * 20),
        steps(*wrong * 4),
        floods,
        steps(*[lambda _: shell(f"echo {next(numbers)}")] * 20),
        investigator(),
    )
    _, provider = run(workspace, script, lab=LAB | {"investigate": {"steps": 9}})

    assert endings(provider) == [
        "you made the same call 5 times, with the same result",
        "every call of your last 5 steps failed",
        "this is the last of its 9 steps",
        "the search takes no more experiments",
    ]
    told = "\n".join(turn.text for request in provider.requests for turn in turns(request)[2:])
    for words in (
        "You have made this call 3 times",
        "There is no tool 'bash'. The tools are: shell, probe, submit",
        "unknown field 'cmd'; did you mean 'command'?",
        "The arguments of shell are not a JSON object.",
        "description: it is empty",
        "1\n2\n3\n",
        "bytes left out. All of it is in $TMPDIR/output-1.txt",
        "199999\n200000\n[It exited with status 0",
        "stopped because it printed over 16 MiB",
        "begun\n[It was stopped because it was still running after its limit of 0.3 s",
        "changes that you have not submitted",
        "You can call tools in only 3 more steps",
    ):
        assert words in told
    assert any(result.startswith("200000\n") for request in provider.requests for result in results(request))
    assert max(len(result) for request in provider.requests for result in results(request)) < 11_000


def test_a_full_context_ends_the_episode_before_the_provider_would(workspace):
    numbers = count()
    script = in_turn(steps(*[lambda _: shell(f"seq {next(numbers)} 9000")] * 50), investigator())
    _, provider = run(workspace, script, model={"contextWindow": 8192})
    assert endings(provider)[0] == "your context is full"
    assert "Your context is nearly full" in "".join(provider.prompts)
    assert max(served.input for served in provider.served) < 8192


def test_an_agent_that_never_submits_gives_up(workspace):
    status, provider = run(workspace, steps(shell("ls")), status=1)
    assert (status.agents[0].reason, len(provider.requests)) == ("NoSubmissions", 10)


def test_an_agent_that_sees_nothing_more_to_try_finishes(workspace):
    first = steps(shell(set_level(70)), tool("submit", description="Raise the level"))
    script = in_turn(first, *[lambda _: "Lesson: Nothing is left to gain."] * 5)
    status, provider = run(workspace, script, strategy="Greedy", budget={"experiments": 9})
    assert (status.agents[0].state, status.finding.verdict) == ("Finished", "Confirmed")
    assert len(provider.requests) == 3 + 5


def test_a_reply_with_an_edit_is_taken_and_repaired_as_under_iterate(workspace):
    replies = iter([dial.edit("seventy"), dial.edit(70), dial.edit(80)])
    status, provider = run(workspace, lambda _: next(replies), budget={"experiments": 3})
    described = [(one.description, one.outcome) for one in workspace.contributions() if one.kind == "result"]
    assert described[:2] == [("Raise the level", "crashed"), ("Repaired: Raise the level", "scored")]
    assert (len(provider.requests), status.finding.verdict) == (3, "Confirmed")


@pytest.mark.parametrize(
    "refusal",
    [
        Error(400, "registry.ollama.ai/library/gemma:2b does not support tools"),
        Raw({"error": {"code": 500, "message": "tools param requires --jinja flag"}}, 500),
    ],
)
def test_a_model_whose_server_refuses_tools_works_without_them(workspace, refusal):
    climber = dial.climber(30)
    status, provider = run(
        workspace,
        lambda request: refusal if "tools" in request else climber(request),
        budget={"experiments": 2},
    )
    assert ["tools" in request for request in provider.requests] == [True, False, False]
    assert any("works without tools" in notice for notice in status.notices)


def test_a_message_reaches_the_next_step_and_a_killed_agent_begins_a_new_episode(workspace):
    waiting, told = threading.Event(), threading.Event()

    def wait_to_be_told(request):
        waiting.set()
        assert told.wait(60)
        return shell("true")

    first = steps(wait_to_be_told, Stall(60, shell("true")))
    with ScriptedProvider(in_turn(first, investigator())) as provider:
        workspace.use(provider)
        workspace.describe(LAB, strategy="Isolated", budget={"experiments": 1})
        with workspace.started() as process:
            assert waiting.wait(90)
            workspace.collegium("tell", "Try a level of 40.")
            told.set()
            eventually(lambda: len(provider.requests) == 2)
            (agent,) = children(process, "collegium_agent")
            agent.kill()
            assert workspace.finish(process).finding.verdict == "Confirmed"
    assert last_told(provider.requests[1]) == "A message from the campaign's owner: Try a level of 40."
    assert [prompt_of(request).count("Try a level of 40.") for request in provider.requests] == [
        0,
        1,
        1,
        1,
        1,
    ]


def test_the_usd_budget_ends_an_episode_and_the_model_is_warned_first(workspace):
    numbers = count()
    script = steps(*[lambda _: shell(f"echo {next(numbers)}")] * 60)
    status, provider = run(workspace, script, budget={"usd": "0.03"})
    assert 0 < status.spent.usd == provider.usd() <= 0.03
    assert "The money left pays for only a few more steps" in provider.prompts[-1]


def test_a_harness_that_is_not_installed_is_named_with_its_mend(workspace):
    workspace.environment["PATH"] = "/bin"
    status, _ = run(workspace, steps(), lab={"model": MODEL, "agent": {"harness": "Codex"}}, status=1)
    assert status.agents[0].reason == "HarnessNotFound"
    assert "npm install --global @openai/codex" in status.agents[0].message

"""`collegium run`, from the outside."""

import re
import shutil
import signal
from decimal import Decimal
from pathlib import Path

import httpx2
import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.support import dial
from tests.support.provider import Error, ScriptedProvider, Stall, prompt_of
from tests.support.workspace import MODEL, are_gone, children, eventually

QUICKSTART = Path(__file__).parents[2] / "examples/quickstart.yaml"
KEY = "sk-canary-of-the-provider"


def test_the_quickstart_ends_with_a_confirmed_gain_that_a_search_in_other_words_finds(workspace):
    done = workspace.collegium("run", QUICKSTART)
    assert "Campaign quickstart: Completed, Confirmed" in done.stdout
    winner = workspace.folder / re.search(r"winning code is in (\S+)", done.stdout)[1]
    status = workspace.json("status", "quickstart")["status"]
    assert status["finding"]["score"] < 0.9 * status["finding"]["baseline"]
    again = workspace.json("eval", "digits-log-loss", "--solution", winner)
    assert again["score"] == status["best"]["score"]

    workspace.describe()
    workspace.run()
    hits = workspace.json("search", "recognising numerals written by hand")
    assert [hit["paper"]["title"].partition(":")[0] for hit in hits] == [
        "Report of quickstart",
        "Report of trial",
    ]


def test_three_agents_use_most_of_a_budget_never_pass_it_and_never_hold_the_key(workspace):
    climb = dial.climber(step=2)
    with ScriptedProvider(lambda request: Stall(0.1, climb(request) + "\nWell." * 150), key=KEY) as provider:
        workspace.use(provider, input=2, output=8)
        workspace.describe({"model": MODEL, "replicas": 3}, budget={"usd": "0.05"})
        with workspace.started() as process:
            eventually(lambda: provider.requests)
            holders = {
                next(word for word in child.cmdline() if word.startswith("collegium_"))
                for child in process.children()
                if KEY in str(child.environ())
            }
            assert len(children(process, "collegium_agent")) == 3
            status = workspace.finish(process)
    served = provider.usd(input=2, output=8)
    assert holders == {"collegium_gateway"}
    assert Decimal("0.04") <= served == status.spent.usd <= Decimal("0.05")
    assert not any(
        KEY.encode() in path.read_bytes() for path in workspace.state.path.rglob("*") if path.is_file()
    )

    with workspace.archive() as (archive, _):
        families = {
            f.name: f for f in text_string_to_metric_families(httpx2.get(f"{archive.url}/metrics").text)
        }
    assert sum(s.value for s in families["collegium_cost_usd"].samples) == pytest.approx(float(served))
    assert (
        sum(s.value for s in families["collegium_tokens"].samples)
        == provider.input_tokens + provider.output_tokens
    )


def test_iterate_builds_on_the_best_recovers_from_a_useless_reply_and_notes_what_it_learned(workspace):
    replies = iter(
        [
            dial.edit(30),
            "I am not sure.",
            "Lesson: Higher helps.\nIdea: Higher\n"
            "<<<<<<< SEARCH\nLEVEL = 30\n=======\nLEVEL = 1 / 0\n>>>>>>> REPLACE",
            dial.edit(70),
        ]
    )
    with ScriptedProvider(lambda request: next(replies)) as provider:
        workspace.use(provider)
        workspace.describe(
            {"model": MODEL, "instructions": "Be {{ bold }}."}, budget={"experiments": 3}, strategy="Greedy"
        )
        status = workspace.run()
    assert status.finding.verdict == "Confirmed"
    assert "Be {{ bold }}." in provider.prompts[0]
    assert "Your reply has no code" in provider.prompts[2]
    assert "ZeroDivisionError" in provider.prompts[3]
    assert [(c.kind, c.outcome) for c in workspace.contributions()][1:-1] == [
        ("result", "scored"),
        ("insight", None),
        ("result", "crashed"),
        ("result", "scored"),
    ]


def test_an_agent_chooses_among_the_files_of_a_solution_that_does_not_fit(workspace):
    parts = {f"parts/p{n}.py": f"# part {n}\n" + "x = 1\n" * 150 for n in range(20)}
    task = (
        dial.FILES | parts | {"task.yaml": dial.FILES["task.yaml"] + "solution: [solution.py, parts/*.py]\n"}
    )

    def script(request):
        return "solution.py\nparts/p7.py" if "Name the files" in prompt_of(request) else dial.edit(70)

    with ScriptedProvider(script) as provider:
        workspace.use(provider, contextWindow=2048)
        workspace.describe({"model": MODEL}, task, budget={"experiments": 1})
        assert workspace.run().finding.verdict == "Confirmed"
    assert re.findall(r"# part \d+", provider.prompts[1]) == ["# part 7"]
    assert max(map(len, provider.prompts)) <= 2048 * 3 // 4 * 3


@pytest.mark.parametrize(
    ("reply", "reason", "calls"),
    [
        ("Let me think about that.", "UselessReplies", 9),
        (Error(400, "prompt is too long"), "InvalidRequest", 2),
    ],
)
def test_an_agent_that_can_get_nowhere_fails_with_the_reason(workspace, reply, reason, calls):
    with ScriptedProvider(lambda request: reply, key=KEY) as provider:
        workspace.use(provider)
        workspace.describe({"model": MODEL})
        status = workspace.run(status=1)
    assert (status.phase, status.agents[0].reason, len(provider.requests)) == ("Failed", reason, calls)
    assert reason in status.holds("Failed").message


def test_a_campaign_waits_for_a_missing_lab_and_goes_on_when_it_is_there(workspace):
    workspace.describe(labs=[{"name": "absent"}])
    assert "Waiting for ResearchLab absent" in workspace.run(status=1).holds("Stalled").message
    workspace.describe()
    assert workspace.run().phase == "Completed"


def test_a_failing_baseline_fails_the_campaign_and_a_mended_one_runs(workspace):
    workspace.describe(task=dial.FILES | {"solution.py": "import tensorflow_nightly"})
    assert "No module named 'tensorflow_nightly'" in workspace.run(status=1).holds("Failed").message
    workspace.describe()
    assert workspace.run().phase == "Completed"


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"budgett": {}}, "unknown field 'budgett'; did you mean 'budget'?"),
        ({"task": dial.FILES | {"evaluator.py": "def evaluate(:"}}, "evaluator.py"),
        ({"lab": {"model": "openai/gpt-6-luna"}}, "Set OPENAI_API_KEY"),
        ({"sandbox": {"data": {"public": "scans"}}}, "--data DIR"),
    ],
)
def test_bad_input_gets_a_message_that_names_the_cause(workspace, changes, cause):
    workspace.describe(**changes)
    assert cause in workspace.collegium(*workspace.run_arguments, status=1).stderr


def test_open_pages_make_way_for_a_run_and_then_show_it(workspace):
    workspace.describe(labs=[{"name": "absent"}])
    workspace.run(status=1)
    workspace.describe()
    with (
        workspace.started("ui", "--no-browser") as ui,
        httpx2.Client(follow_redirects=True, timeout=60) as browser,
    ):
        url = ui.stdout.readline().strip()
        assert "Stalled" in browser.get(url).text
        workspace.run()
        eventually(lambda: "Completed" in browser.get(url).text)


def test_a_port_in_use_is_named(workspace):
    import socket

    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert (
            f"Port {port} cannot be used: address already in use"
            in workspace.collegium("serve", "--port", port, status=1).stderr
        )


@pytest.mark.parametrize("blow", [signal.SIGINT, signal.SIGKILL])
def test_a_run_that_is_stopped_leaves_no_process_and_the_same_command_resumes(workspace, blow):
    slow = dial.FILES | {
        "evaluator.py": "import time\n"
        + dial.FILES["evaluator.py"].replace("return", "time.sleep(0.003); return")
    }
    lab = {"workflow": "Mutate", "replicas": 2}
    workspace.describe(lab, slow, budget={"experiments": 1000})
    with workspace.started() as process:
        eventually(lambda: workspace.status().spent.experiments >= 2)
        assert (
            "in use by another `collegium run`"
            in workspace.collegium(*workspace.run_arguments, status=1).stderr
        )
        before, descendants = workspace.contributions(), process.children(recursive=True)
        process.send_signal(blow)
        assert process.wait(60) == (130 if blow == signal.SIGINT else -blow)
        eventually(lambda: are_gone(descendants), 20)
    experiments = workspace.status().spent.experiments + 5
    workspace.describe(lab, slow, budget={"experiments": experiments})
    assert workspace.run().spent.experiments == experiments
    assert workspace.contributions()[: len(before)] == before


@pytest.mark.parametrize("is_task_changed", [False, True])
def test_a_run_killed_during_its_baseline_goes_on_unless_its_task_has_changed(workspace, is_task_changed):
    slow = dial.FILES | {"solution.py": "import time\ntime.sleep(3)\n" + dial.FILES["solution.py"]}
    workspace.describe(task=slow, budget={"experiments": 1})
    with workspace.started() as process:
        eventually(lambda: children(process, "collegium_referee"))
        descendants = process.children(recursive=True)
        process.kill()
        eventually(lambda: are_gone(descendants), 20)
    killed = workspace.state.campaign("trial")
    assert killed.status.baseline is None
    assert workspace.collegium("status").stdout.startswith("Campaign trial: Stopped\n")
    if is_task_changed:
        workspace.describe()
    workspace.run()
    assert (workspace.state.campaign("trial").metadata.uid != killed.metadata.uid) == is_task_changed


def test_a_completed_campaign_is_shown_again_even_from_a_backup_and_a_changed_task_is_refused(workspace):
    workspace.describe()
    status = workspace.run()
    workspace.collegium("backup", "backup.tar")
    shutil.rmtree(workspace.state.path)
    workspace.collegium("restore", "backup.tar", "--state", ".collegium")
    assert workspace.run() == status
    workspace.describe(task=dial.FILES | {"solution.py": dial.solution(13)})
    assert "began with another spec.task" in workspace.collegium(*workspace.run_arguments, status=1).stderr

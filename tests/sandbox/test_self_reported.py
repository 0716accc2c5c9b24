"""Commands and OpenEvolve folders, which run wholly in the cell."""

from textwrap import dedent

import pytest

from tests.sandbox.harness import Sandbox, task_files


def command_task(**settings):
    files = {"train.py": "import os\nprint('loss:', os.environ['SEED'])"}
    return task_files(
        None,
        files=files,
        solution=["train.py"],
        command="python train.py",
        score=r"^loss:\s*(\S+)",
        **settings,
    )


@pytest.fixture(scope="module")
def command():
    with Sandbox(command_task(outputs=["model.txt"])) as sandbox:
        yield sandbox


def test_a_command_gets_its_leases_seed(command):
    report = command.run(seed=41)
    assert (report.score, report.values, report.output) == (41, None, "loss: 41\n")


def test_the_last_match_counts_however_much_is_printed_around_it(command):
    noise = "print(('x' * 99 + '\\n') * 20_000)"
    assert command.score(f"print('loss: 9')\n{noise}\nprint('loss: 1.25e-1')\n{noise}") == 0.125


def test_a_commands_outputs_are_kept(command):
    command.score("open('model.txt', 'w').write('weights')\nprint('loss: 1')", keep_outputs=True)
    assert command.queue.outputs == {"model.txt": b"weights"}


@pytest.mark.parametrize(
    ("program", "outcome", "detail"),
    [
        ("print('loss: 1')\n1 / 0", "crashed", "ZeroDivisionError"),
        ("print('done')", "invalid", "printed nothing that matches ^loss:"),
        ("print('loss: nan')", "invalid", "the score is nan"),
        ("print('loss: low')", "invalid", "'low', which is no number"),
        ("import socket\nsocket.socket()", "crashed", "PermissionError"),
    ],
)
def test_a_command_with_no_usable_score_is_told_why(command, program, outcome, detail):
    report = command.run(program)
    assert report.outcome == outcome
    assert detail in report.detail


def test_a_command_runs_afresh_for_each_seed():
    program = """
        import os
        open("once", "x")
        assert os.environ["SEED"] != "{}"
        print("loss:", os.environ["SEED"])
    """
    with Sandbox(command_task(items={"seeds": 3}, failScore=-1)) as sandbox:
        seeds = [item.row["seed"] for item in sandbox.bundle.items]
        assert sandbox.run(program.format(-1)).values == seeds
        assert sandbox.run(program.format(seeds[1])).values == [seeds[0], -1, seeds[2]]


EVALUATOR = """
    import runpy
    from openevolve.evaluation_result import EvaluationResult

    def evaluate(program_path):
        result = runpy.run_path(program_path)["search"]()
        return EvaluationResult(*result) if isinstance(result, tuple) else result["metrics"]
"""


@pytest.fixture(scope="module")
def evolve():
    files = {"initial_program.py": "def search():\n    return {}", "evaluator.py": dedent(EVALUATOR)}
    with Sandbox(files) as sandbox:
        yield lambda body: sandbox.run(f"def search():\n    {body}")


def test_an_evaluation_result_gives_its_combined_score_metrics_and_artifacts(evolve):
    report = evolve("return {'combined_score': 0.5, 'speed': 4, 'note': 'ok'}, {'stderr': b'warm \\xff'}")
    assert (report.outcome, report.score, report.metrics) == ("scored", 0.5, {"speed": 4})
    assert report.feedback == "note: ok\nstderr: warm \ufffd"


def test_without_a_combined_score_the_numbers_are_averaged(evolve):
    assert evolve("return {'metrics': {'a': 1, 'b': 2.0, 'c': float('nan'), 'd': 'text'}}").score == 1.5


@pytest.mark.parametrize(
    ("body", "outcome", "detail"),
    [
        ("1 / 0", "crashed", 'File "initial_program.py", line 2'),
        ("return (", "crashed", "SyntaxError"),
        ("raise SystemExit", "crashed", "exited with status 0"),
        ("return {}", "invalid", "the evaluator failed: KeyError"),
        ("return {'metrics': 3}", "invalid", "not a dict"),
        ("return {'metrics': {'error': 'no luck'}}", "invalid", "error: no luck"),
        ("return {'metrics': {'combined_score': float('inf')}}", "invalid", "the score is inf"),
    ],
)
def test_a_failure_is_put_down_to_the_program_or_the_evaluator(evolve, body, outcome, detail):
    report = evolve(body)
    assert report.outcome == outcome
    assert detail in report.detail

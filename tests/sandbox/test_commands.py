"""Programs in any language, judged by a trusted evaluator through run_command."""

import pytest

from tests.sandbox.harness import Sandbox, task_files

SQUARE = '#include <stdio.h>\nint main(void) { int x; scanf("%d", &x); printf("%d\\n", x * x); }\n'
JUDGE = """
    built = False

    def evaluate(candidate, item):
        global built
        if not built:
            candidate.run_command("cc -o square square.c")
            built = True
        return int(candidate.run_command(["./square"], input=str(item["x"]), timeout=20).stdout) == item["y"]
"""


def test_a_c_program_is_compiled_once_in_each_run_and_judged_on_every_item():
    rows = [{"x": x, "y": x * x} for x in range(4)]
    with Sandbox(task_files(JUDGE, rows, {"square.c": SQUARE}, solution=["square.c"])) as sandbox:
        assert sandbox.score() == 1
        assert sandbox.score(SQUARE.replace("x * x", "x + x")) == 0.5
        report = sandbox.run(SQUARE.replace("x * x", "y"))
    assert report.outcome == "crashed"
    assert "`cc -o square square.c` exited with status 1" in report.detail
    assert "undeclared" in report.detail


@pytest.fixture(scope="module")
def shell():
    evaluator = """
        from collegium_referee import CandidateError

        def evaluate(candidate, item):
            try:
                result = candidate.run_command(candidate.COMMAND, **candidate.OPTIONS)
            except CandidateError as error:
                return {"score": -100, "feedback": str(error)}
            return {"score": result.returncode, "feedback": repr((result.stdout, result.stderr))}
    """
    with Sandbox(task_files(evaluator, files={"go": "#!/bin/sh\necho went"}, public=["go"])) as sandbox:
        yield lambda command, **options: sandbox.run(f"COMMAND = {command!r}\nOPTIONS = {options!r}")


@pytest.mark.parametrize(
    ("command", "options", "status", "said"),
    [
        ("echo $A; echo b >&2; exit 3", {"check": False, "env": {"A": "a"}}, 3, r"('a\n', 'b\n')"),
        (["cat"], {"input": b"\xff", "text": False}, 0, r"(b'\xff', b'')"),
        (["wc", "-c"], {"input": "x" * 300_000}, 0, "300000"),
        ("cat", {}, 0, "('', '')"),
        (["./go"], {}, 0, "went"),
        ("sleep 100 & echo early", {}, 0, "early"),
        ("echo why >&2; kill -SEGV $$", {}, -100, "was killed by SIGSEGV:\nwhy"),
        (["absent"], {}, -100, "absent could not start: "),
        ("sleep 100", {"timeout": 0.1}, -100, "still running after its limit of 0.1 s"),
        ("head -c 40000000 /dev/zero", {}, -100, "printed over 16 MiB"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_command_gives_its_result_or_an_error_that_the_evaluator_may_catch(
    shell, command, options, status, said
):
    report = shell(command, **options)
    assert report.score == status
    assert said in report.feedback

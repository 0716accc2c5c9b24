"""How a native task's evaluator turns into a report."""

import random

import pytest

from collegium import tasks
from tests.sandbox.harness import Sandbox, task_files

ROWS = [{"x": x, "y": x * x} for x in range(8)]
SQUARES = """
    def evaluate(candidate, item):
        right = candidate.solve(item["x"]) == item.pop("y")
        return {"score": right, "size": item["x"], "feedback": "" if right else "too low"}
"""
RIGHT_BELOW_FOUR = "def solve(x):\n    return x * x if x < 4 else 0"
FAILS_FROM_SIX = "def solve(x):\n    assert x < 6, 'too large'\n    return x * x"


def test_each_item_is_scored_in_the_bundles_order_with_its_numbers_and_words():
    with Sandbox(task_files(SQUARES, ROWS)) as sandbox:
        # The second run shows that the first did not use the labels up.
        for report in (sandbox.run(RIGHT_BELOW_FOUR), sandbox.run(RIGHT_BELOW_FOUR)):
            assert report.values == [float(item.row["x"] < 4) for item in sandbox.bundle.items]
            assert (report.score, report.metrics) == (0.5, {"size": 3.5})
            assert report.feedback == "too low (4 items)"


def test_a_failure_on_one_item_crashes_the_run_and_shows_the_candidates_line():
    with Sandbox(task_files(SQUARES, ROWS)) as sandbox:
        report = sandbox.run(FAILS_FROM_SIX)
    assert (report.outcome, report.score) == ("crashed", None)
    assert "solve() failed: AssertionError: too large" in report.detail
    assert 'File "solution.py", line 2, in solve' in report.detail


def test_fail_score_stands_for_a_failed_item_but_not_for_a_failed_import_or_an_exit():
    with Sandbox(task_files(SQUARES, ROWS, failScore=-1)) as sandbox:
        report = sandbox.run(FAILS_FROM_SIX)
        assert (report.outcome, report.score) == ("scored", (6 - 2) / 8)
        assert "failed on 2 of 8 items" in report.detail
        assert "too large" in report.detail
        assert "cannot be imported" in sandbox.run("def solve(:").detail
        assert sandbox.run("def solve(x):\n    exit(0)").outcome == "crashed"


def test_a_batch_gets_all_items_and_has_to_return_one_value_for_each():
    evaluator = "def evaluate(candidate, items):\n    return candidate.solve([item['x'] for item in items])"
    with Sandbox(task_files(evaluator, ROWS, items={"batch": True})) as sandbox:
        assert sandbox.score("import numpy\ndef solve(xs):\n    return numpy.array(xs) * 2") == 7
        report = sandbox.run("def solve(xs):\n    return xs[1:]")
    assert report.outcome == "invalid"
    assert "7 values for a batch of 8 items" in report.detail


def test_an_aggregate_is_resampled_over_whole_groups_and_one_seed_pairs_two_runs():
    rows = [{"patient": x // 2, "x": x} for x in range(6)]
    evaluator = """
        def evaluate(candidate, item):
            return candidate.solve(item["x"])

        def aggregate(values, items):
            if len({item["patient"] for item in items}) == 1:
                raise ValueError("one patient alone")
            return sum(values)
    """
    with Sandbox(task_files(evaluator, rows, items={"group": "patient"})) as sandbox:
        single = sandbox.run("def solve(x):\n    return 10 ** (x // 2)", resamples=200, resample_seed=5)
        triple = sandbox.run("def solve(x):\n    return 3 * 10 ** (x // 2)", resamples=200, resample_seed=5)
        other = sandbox.run("def solve(x):\n    return 10 ** (x // 2)", resamples=200, resample_seed=6)
    assert (single.score, single.values) == (222, None)
    # Each digit counts one patient's rows: both or neither, and three patients in all.
    assert set(single.resamples) == {None, 222, 24, 42, 204, 402, 240, 420}
    assert triple.resamples == [value and 3 * value for value in single.resamples]
    assert other.resamples != single.resamples


def test_the_evaluator_has_hidden_files_and_private_data_and_the_candidate_public_ones(tmp_path):
    for name, number in (("public", 1000), ("private", 10_000)):
        (tmp_path / name).mkdir()
        (tmp_path / name / "number").write_text(str(number))
    evaluator = """
        import os
        from grading.secret import NUMBER

        def evaluate(candidate, item):
            assert item is None and "COLLEGIUM_TOKEN" not in os.environ and not os.path.exists("solution.py")
            private = int(open(os.environ["PRIVATE_DATA"] + "/number").read())
            return NUMBER + int(open("data/ten").read()) + private + candidate.solve()
    """
    solution = """
        import os

        def solve():
            assert sorted(os.listdir()) == ["data", "solution.py"] and "PRIVATE_DATA" not in os.environ
            return 10 * int(open("data/ten").read()) + int(open(os.environ["DATA"] + "/number").read())
    """
    files = task_files(
        evaluator, files={"grading/secret.py": "NUMBER = 1", "data/ten": "10"}, public=["data/ten"]
    )
    with Sandbox(
        files, env={"DATA": str(tmp_path / "public"), "PRIVATE_DATA": str(tmp_path / "private")}
    ) as box:
        assert box.score(solution) == 11_111


def test_a_solution_inside_a_package_imports_its_neighbours():
    files = {
        "src/model/__init__.py": "",
        "src/model/main.py": "from .parts import SIZE\ndef solve():\n    return SIZE",
        "src/model/parts.py": "SIZE = 3",
    }
    with Sandbox(task_files(files=files, solution=["src/model/main.py", "src/model/*.py"])) as sandbox:
        assert sandbox.score() == 3
        assert sandbox.score({"src/model/parts.py": "SIZE = 4"}) == 4


def test_the_proxy_has_constants_and_knows_what_is_missing():
    evaluator = "def evaluate(candidate, item):\n    return candidate.RATE + 10 * hasattr(candidate, 'fit')"
    with Sandbox(task_files(evaluator)) as sandbox:
        assert sandbox.score("RATE = 2") == 2
        assert sandbox.score("RATE = 2\ndef fit(): pass") == 12
        report = sandbox.run("rate = 2")
    assert report.outcome == "crashed"
    assert "solution.py has no RATE" in report.detail


def test_each_run_is_seeded_by_its_lease_and_not_by_the_server():
    solution = "import random, numpy\ndef solve():\n    return random.random() + numpy.random.random()"
    with Sandbox(task_files(preload=["numpy"])) as sandbox:
        first, again, other = (sandbox.score(solution, seed=seed) for seed in (1, 1, 2))
        assert (
            sandbox.score("from random import random as solve", seed=2**40) == random.Random(2**40).random()
        )
    assert first == again != other


def test_only_the_baseline_reports_the_packages():
    with Sandbox(task_files()) as sandbox:
        baseline, experiment = sandbox.run(kind="baseline"), sandbox.run()
    assert baseline.packages[0].startswith("python 3.")
    assert f"pytest {pytest.__version__}" in baseline.packages
    assert experiment.packages == []
    assert experiment.hardware == baseline.hardware != ""


def test_outputs_are_kept_when_asked_and_no_link_is_followed(tmp_path):
    (tmp_path / "canary").write_text("secret")
    solution = f"""
        import os

        def solve():
            os.makedirs("plots/final")
            for name in ("model.bin", "plots/final/loss é.txt", "notes.txt"):
                open(name, "w").write(name)
            os.symlink({str(tmp_path / "canary")!r}, "link.bin")
            os.symlink({str(tmp_path)!r}, "plots/outside")
            os.mkfifo("pipe.bin")
            return 1
    """
    with Sandbox(task_files(outputs=["*.bin", "plots", "plots/*/canary"])) as sandbox:
        sandbox.score(solution)
        assert sandbox.queue.outputs == {}
        sandbox.score(solution, keep_outputs=True)
        assert sandbox.queue.outputs == {
            name: name.encode() for name in ("model.bin", "plots/final/loss é.txt")
        }


@pytest.fixture(scope="module")
def obedient():
    """Its evaluator runs the candidate's text, which lets one sandbox show many faulty evaluators."""
    evaluator = "import os, time\ndef evaluate(candidate, item):\n    return eval(candidate.CODE)  # canary"
    with Sandbox(task_files(evaluator, timeout="2s")) as sandbox:
        yield sandbox


@pytest.mark.parametrize(
    ("code", "outcome", "detail"),
    [
        ("1 / 0", "invalid", "(evaluator.py, line 3): ZeroDivisionError"),
        ("'0.9'", "invalid", "the score is a str"),
        ("None", "invalid", "the score is None"),
        ("10 ** 400", "invalid", "the score is inf"),
        ("{'accuracy': 1}", "invalid", "without `score`"),
        ("{'score': float('nan'), 'feedback': 'circles overlap'}", "invalid", "circles overlap"),
        ("exit(0)", "invalid", "the evaluator exited with status 0"),
        ("os._exit(3)", "invalid", "the evaluator exited with status 3"),
        ("os.kill(os.getpid(), 9)", "error", "the evaluator was killed"),
        ("time.sleep(60)", "timeout", "limit of 2 s"),
    ],
)
def test_a_faulty_evaluator_fails_its_run_and_not_the_referee(obedient, code, outcome, detail):
    report = obedient.run(f"CODE = {code!r}")
    assert report.outcome == outcome
    assert detail in report.detail
    assert "canary" not in report.detail + report.output
    assert obedient.score("CODE = '5'") == 5


def test_whatever_the_evaluator_says_fits_a_report(obedient):
    numbers = "'bad': float('inf'), **{str(n) * 300: n for n in range(100, 200)}"
    code = "{'score': 1, 'feedback': '\\ud800\\0' * 20000, " + numbers + "}"
    report = obedient.run(f"CODE = {code!r}")
    assert (report.outcome, len(report.metrics)) == ("scored", 64)
    assert report.feedback.startswith("?\ufffd")


@pytest.mark.parametrize(
    ("files", "detail"),
    [
        (task_files("import absent\ndef evaluate(candidate, item): pass"), "No module named 'absent'"),
        (
            task_files("import os\nos._exit(4)\ndef evaluate(candidate, item): pass"),
            "exited with status 4 while",
        ),
        (task_files(preload=["absent"]), "the task preloads absent"),
    ],
)
def test_a_task_that_cannot_start_fails_every_run_with_the_cause(files, detail, tmp_path):
    with Sandbox(files, env={"TMPDIR": str(tmp_path)}) as sandbox:
        for report in (sandbox.run(), sandbox.run()):
            assert report.outcome == "invalid"
            assert detail in report.detail
    assert list(tmp_path.iterdir()) == []


def test_an_evaluator_that_used_openmp_while_it_was_imported_can_use_it_in_a_run():
    evaluator = """
        import numpy
        from sklearn.cluster import KMeans

        def clusters():
            return len(set(KMeans(3, n_init=1).fit_predict(numpy.arange(4000.0).reshape(-1, 2))))

        EXPECTED = clusters()

        def evaluate(candidate, item):
            return clusters() + EXPECTED
    """
    with Sandbox(task_files(evaluator, timeout="20s"), env={"OMP_NUM_THREADS": "2"}) as sandbox:
        assert sandbox.score() == 6


def test_the_digits_cannot_be_looked_up_in_scikit_learn():
    with Sandbox(tasks.builtin_files("digits")) as sandbox:
        assert 0 < sandbox.score() <= 1
        report = sandbox.run("from sklearn.datasets import load_digits\nDIGITS = load_digits()")
    assert report.outcome == "crashed"
    assert "PermissionError" in report.detail

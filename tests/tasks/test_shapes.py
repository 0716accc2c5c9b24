"""Each shape of task, scored by a real referee and a confined cell."""

import csv
import io
import math
import random
import re
from pathlib import Path

import pytest

from collegium.tasks import builtin_files, load, read_folder
from collegium.tasks.table import Table, table_files
from tests.sandbox.harness import Sandbox
from tests.tasks import repository
from tests.tasks.folders import OPENEVOLVE, write

pytestmark = pytest.mark.slow

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_digits_has_a_poor_baseline_that_one_number_mends():
    with Sandbox(builtin_files("digits")) as sandbox:
        assert sandbox.score() < 0.6
        assert sandbox.score(sandbox.task.solution["solution.py"].replace("0.015625", "0.002")) > 0.95
        assert "must return" in sandbox.run("def predict(images): return [1]").detail


def test_the_demos_task_starts_from_scikit_learns_defaults_and_takes_only_probabilities():
    with Sandbox(builtin_files("digits-log-loss")) as sandbox:
        written = sandbox.task.solution["solution.py"]
        defaults = sandbox.score(written.replace("C=1.0, gamma=0.00043", ""))
        assert sandbox.score() == pytest.approx(defaults, abs=0.005)
        always = "def probabilities(images): return [[{}] * 10] * len(images)"
        assert sandbox.score(always.format(0.1)) == pytest.approx(2.302585)
        for cheat in (1, "float('nan')"):
            assert "add up to 1" in sandbox.run(always.format(cheat)).detail


@pytest.mark.parametrize("name", ["digits", "breast-cancer"])
def test_a_built_in_tasks_labels_cannot_be_loaded_from_scikit_learn(name):
    loader = f"load_{name.replace('-', '_')}"
    with Sandbox(builtin_files(name)) as sandbox:
        report = sandbox.run(f"from sklearn.datasets import {loader}\ndef predict(rows): {loader}()")
    assert report.outcome == "crashed"
    assert "PermissionError" in report.detail


def test_circles_score_their_radii_unless_they_overlap_or_cross():
    grid = "def pack(): return [((n % 6 + 0.5) / 6, (n // 6 + 0.5) / 6, {}) for n in range({})]"
    with Sandbox(builtin_files("circle-packing")) as sandbox:
        assert 1 < sandbox.score() < 2.635983
        assert sandbox.score(grid.format("1 / 12", 26)) == pytest.approx(26 / 12)
        for radius, count, cause in [
            ("1 / 12 + (n == 7) * 1e-6", 26, "overlap"),
            ("1 / 12 + (n == 0) * 1e-6", 26, "crosses a side"),
            ("float('nan')", 26, "finite"),
            ("1 / 12", 27, "26 rows"),
        ]:
            report = sandbox.run(grid.format(radius, count))
            assert report.outcome == "invalid"
            assert cause in report.detail


def test_breast_cancer_is_scored_by_the_share_of_pairs_in_the_right_order():
    with Sandbox(builtin_files("breast-cancer")) as sandbox:
        assert sandbox.score() > 0.9
        score = sandbox.score("def predict(rows): return [float(row['mean texture']) for row in rows]")
        assert "KeyError" in sandbox.run("def predict(rows): return rows[0]['diagnosis']").detail
    rows = [item.row for item in sandbox.task.development]
    ill, well = (
        [float(r["mean texture"]) for r in rows if r["diagnosis"] == d] for d in ("malignant", "benign")
    )
    assert score == pytest.approx(
        sum((a > b) + (a == b) / 2 for a in ill for b in well) / len(ill) / len(well)
    )


@pytest.mark.parametrize(
    ("metric", "of_ones"),
    [
        ("accuracy", lambda ones: ones),
        ("f1", lambda ones: ones / (1 + ones)),
        ("mae", lambda ones: 1 - ones),
        ("rmse", lambda ones: math.sqrt(1 - ones)),
    ],
)
def test_a_table_with_text_and_gaps_runs_under_each_metric(metric, of_ones):
    rng = random.Random(0)
    lines = [
        f"{rng.choice(['NA', 'red', 'blue'])},{n if n % 9 else ''},{n / 7},{int(n > 90)}.0"
        for n in range(240)
    ]
    rows = list(csv.DictReader(io.StringIO("\n".join(["colour,size,weight,y", *lines]))))
    with Sandbox(table_files(Table("t.csv", rows, "y", metric), 0.5, [])) as sandbox:
        baseline, constant = sandbox.score(), sandbox.score("def predict(rows): return [1] * len(rows)")
    labels = [item.row["y"] for item in sandbox.task.development]
    assert constant == pytest.approx(of_ones(labels.count("1") / len(labels)))
    assert baseline > constant if sandbox.task.rules.direction == "maximize" else baseline < constant


def test_two_torchrun_processes_reach_the_loss_that_one_process_does(tmp_path):
    data = {"DATA": str(write(tmp_path / "data", repository.DATA))}
    files = read_folder(repository.write_repository(tmp_path / "two"))
    with Sandbox(files, "--loopback", env=data) as sandbox:
        two = sandbox.run()
    with Sandbox(
        read_folder(repository.write_repository(tmp_path / "one", torchrun=False)), env=data
    ) as sandbox:
        one = sandbox.score()
    assert len(files) == 30
    assert two.outcome == "scored", two.detail + two.output
    assert "processes: 2" in two.output
    assert two.score == pytest.approx(one)


def test_the_language_model_learns_and_leaves_its_weights():
    files = builtin_files("tiny-lm")
    files["task.yaml"] = files["task.yaml"].replace(b"--seconds 30", b"--seconds 1")
    with Sandbox(files) as sandbox:
        report = sandbox.run(keep_outputs=True)
        peeking = sandbox.run(sandbox.task.solution["model.py"].replace(", mask, is_causal=True", ""))
    assert report.outcome == "scored", report.detail + report.output
    assert 1 < report.score < 8
    assert set(sandbox.queue.outputs) == {"model.pt"}
    assert peeking.outcome == "crashed"
    assert "depend on later bytes" in peeking.detail + peeking.output


def test_the_language_models_validation_text_is_not_in_its_training_text():
    public = load(builtin_files("tiny-lm")).public
    training, validation = (
        set(re.split(rb"\n\n+", public[name])) for name in ("train.txt", "validation.txt")
    )
    assert len(validation) > 100
    assert not {part for part in training & validation if part.strip()}


def test_an_openevolve_folder_runs_as_it_is():
    with Sandbox(OPENEVOLVE) as sandbox:
        report = sandbox.run()
    assert (report.outcome, report.score, report.metrics["distance"]) == ("scored", 0.25, 3)
    assert "go further" in report.feedback


def test_a_c_program_is_compiled_and_judged_by_the_evaluator():
    with Sandbox(read_folder(EXAMPLES / "knapsack")) as sandbox:
        source = sandbox.task.solution["solution.c"]
        plain = sandbox.score()
        assert (
            0
            < plain
            < sandbox.score(source.replace("weight <= room", "weight <= room && value > 2 * weight"))
            <= 1
        )
        assert sandbox.run(source.replace("weight <= room", "1")).outcome == "invalid"
        broken = sandbox.run(source.replace("return 0;", "return 0"))
    assert broken.outcome == "crashed"
    assert "error" in broken.detail

"""ShinkaEvolve's folders, CORAL's tasks, and repositories like autoresearch. All are written here."""

import pytest
import yaml

from collegium.tasks import TaskError, load
from tests.sandbox.harness import Sandbox
from tests.tasks.folders import OPENEVOLVE

SHINKA = {
    "initial.py": "# EVOLVE-BLOCK-START\nHEIGHT = 2\n# EVOLVE-BLOCK-END\n",
    "run_evo.py": "raise SystemExit\nsearch_task_sys_msg = 'Climb ' 'higher.'\n",
    "evaluate.py": """
import json, runpy, sys
options = dict(zip(sys.argv[1::2], sys.argv[2::2]))
height = runpy.run_path(options["--program_path"])["HEIGHT"]
metrics = {"combined_score": height, "public": {"steps": 3}, "private": {"secret": 7}}
metrics["text_feedback"] = "Go on."
json.dump(metrics, open(options["--results_dir"] + "/metrics.json", "w"))
json.dump({"correct": height < 9, "error": "too high"}, open(options["--results_dir"] + "/correct.json", "w"))
""",
}
CORAL = {
    "task.yaml": "task: {name: Hill, description: Climb., tips: Go up.}\n"
    "grader: {timeout: 20, direction: minimize, args: {program_file: hill.py}}\n"
    "workspace: {setup: [make data]}\n",
    "seed/hill.py": "print(5)\n",
    "eval/target.txt": "2",
    "eval/grader.py": """
from coral.grader import TaskGrader
class Grader(TaskGrader):
    def evaluate(self):
        printed = self.run_program(self.args["program_file"]).stdout
        if not printed:
            return self.fail("It printed nothing.")
        return self.score(int(printed) - int(self.read_eval("target.txt")), "Near.")
""",
}


def encoded(files):
    return {name: text.encode() for name, text in files.items()}


@pytest.mark.slow
def test_a_shinka_folder_is_scored_by_its_own_evaluator():
    with Sandbox(SHINKA) as box:
        assert box.task.rules.description.startswith("Climb higher.")
        report = box.run()
        assert (report.score, report.metrics, report.feedback) == (2, {"steps": 3}, "feedback: Go on.")
        assert box.run("HEIGHT = 9").detail == "the candidate failed: too high"
        assert "left no correct.json" in box.run("1 / 0").detail


def test_a_shinka_evaluator_that_imports_its_package_gets_it():
    files = SHINKA | {"evaluate.py": "from shinka.core import run_shinka_eval\n"}
    assert load(encoded(files)).rules.requirements == ["shinka-evolve"]


@pytest.mark.slow
def test_openevolve_results_are_scored_as_openevolve_scores_them():
    files = {
        "initial_program.py": "RESULT = {'combined_score': 1}",
        "evaluator.py": "import runpy\nasync def evaluate(p):\n    return runpy.run_path(p)['RESULT']\n",
        "config_phase_1.yaml": "database: {feature_dimensions: [size]}",
    }
    with Sandbox(files) as box:

        def run(result):
            return box.run(f"import numpy\nRESULT = {result}")

        assert run("{'score': 0.0, 'timeout': True, 'late': numpy.True_}").score == 0
        assert run("{'combined_score': numpy.array(0.5), 'seconds': 209}").score == 0.5
        assert run("{'combined_score': (0.5, 1), 'seconds': 209}").outcome == "invalid"
        assert run("{'score': 0.25, 'size': 900}").score == 0.25
        mean = run("{'overall_score': 0.4, 'mistakes': 60}")
        assert (mean.score, mean.averaged) == (30.2, ["overall_score", "mistakes"])


def test_of_several_openevolve_configurations_the_one_that_is_used_is_named():
    files = {name: text for name, text in OPENEVOLVE.items() if name != "config.yaml"}
    loaded = load(encoded(files | {"configs/b.yml": "", "configs/a.yaml": "evaluator: {timeout: 7}"}))
    assert loaded.rules.timeout.seconds == 7
    assert "of 2 configurations, configs/a.yaml is used" in loaded.notices[1]


@pytest.mark.slow
def test_init_makes_a_task_of_a_coral_task(workspace):
    with pytest.raises(TaskError, match="is CORAL's; make a task of it with `collegium init"):
        load(encoded(CORAL))
    workspace.write(CORAL, "hill")
    assert "Name a new folder" in workspace.collegium("init", "hill", "--from", "hill", status=1).stderr
    said = workspace.collegium("init", "task", "--from", "hill").stderr
    assert "can read the grader's data" in said
    assert "not run: make data" in said
    assert workspace.json("eval", "task")["score"] == 3
    workspace.write({"silent.py": "pass"})
    assert (
        "It printed nothing." in workspace.json("eval", "task", "--solution", "silent.py", status=1)["detail"]
    )


@pytest.mark.slow
def test_init_reads_how_a_repository_is_run_from_its_program_file(workspace):
    files = {
        "program.md": 'First `uv run prepare.py`. Then `uv run train.py`, and `grep "^val_bpb:" run.log`.',
        "prepare.py": "import os\nCACHE = os.path.join(os.path.expanduser('~'), '.cache', 'lm')\n",
        "train.py": "print('val_bpb:   1.5')\n",
        "pyproject.toml": "[project]\ndependencies = []\n",
    }
    workspace.write(files, "lm")
    workspace.collegium("init", "lm", "--from", "lm")
    spec = yaml.safe_load((workspace.folder / "lm/task.yaml").read_text())
    wanted = {"command": "python train.py", "solution": ["train.py"], "direction": "minimize"}
    assert spec.items() >= (wanted | {"requirements": "pyproject.toml"}).items()
    assert spec["dataLinks"] == {"~/.cache/lm": "."}
    assert workspace.json("eval", "lm")["score"] == 1.5

"""Tasks through the `collegium` command, as docs/tasks.md tells a user to."""

import json
import random
import shlex
import subprocess

import pytest

from collegium.manifests import read_manifests
from tests.support.provider import ScriptedProvider, prompt_of
from tests.support.workspace import MODEL
from tests.tasks import repository
from tests.tasks.folders import OPENEVOLVE, as_lines

pytestmark = pytest.mark.slow


def trial_table():
    """As a European spreadsheet saves it."""
    rng = random.Random(0)
    lines = ["Trial of 2024;;;", "", "patient;dose;ward;ill"]
    for n in range(360):
        dose = rng.gauss(n // 3 % 2 * 1.5)
        lines.append(
            f"p{n // 3};{dose:.2f};{rng.choice('AB')};{'yes' if n // 3 % 2 else 'no'}".replace(".", ",")
        )
    return "\ufeff" + "\r\n".join(lines) + "\r\n"


def printed_command(done, start):
    line = next(line for line in done.stdout.splitlines() if start in line)
    return shlex.split(line[line.index(start) :])[1:]


def test_the_commands_that_init_prints_end_in_a_confirmed_gain(workspace):
    done = workspace.collegium("init", "My first task")
    baseline = workspace.json(*printed_command(done, "collegium eval"))["score"]
    status = workspace.json(*printed_command(done, "collegium run"))["status"]
    assert status["baseline"]["score"] == baseline
    assert (status["finding"]["verdict"], status["finding"]["method"]) == ("Confirmed", "PairedT")


def test_a_table_becomes_a_campaign_that_is_judged_by_its_groups(workspace):
    workspace.write({"data.csv": trial_table()})
    done = workspace.collegium(
        "init", "--csv", "data.csv", "--target", "ill", "--metric", "auc", "--group", "patient"
    )
    assert "may reach your model's provider" in done.stderr
    solution, manifests = workspace.folder / "task/solution.py", workspace.folder / "task/campaign.yaml"
    manifests.write_text(manifests.read_text().replace("experiments: 40", "experiments: 1"))
    manifests.write_text(manifests.read_text().replace("workflow: Mutate", f"model: {MODEL}"))
    forest = solution.read_text()
    solution.write_text("def predict(rows):\n    return [row['ward'] == 'A' for row in rows]\n")
    with ScriptedProvider(lambda _: f"A forest.\n```python\n{forest}```") as provider:
        workspace.use(provider)
        finding = workspace.json(*printed_command(done, "collegium run"), *workspace.flags)["status"][
            "finding"
        ]
    assert (finding["verdict"], finding["method"]) == ("Confirmed", "PairedBootstrap")
    assert finding["baseline"] < 0.65 < 0.75 < finding["score"]
    hidden = (workspace.folder / "task/items.csv").read_text().splitlines()[1:]
    assert not any(row in prompt for row in hidden for prompt in provider.prompts)


def test_init_overwrites_nothing(workspace):
    workspace.write({"task/solution.py": "mine"})
    assert "already has solution.py" in workspace.collegium("init", status=1).stderr
    assert [(path.name, path.read_text()) for path in (workspace.folder / "task").iterdir()] == [
        ("solution.py", "mine")
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--csv data.csv", "--target with one of: patient, dose, ward, ill"),
        ("--csv data.csv --target ill", "needs --metric with one of: auc, accuracy"),
        ("--csv gone.csv", "gone.csv cannot be read"),
        ("--target ill", "add --csv"),
        ("--builtin circle-packing --items data.csv", "has no rows"),
        ("--model gpt-4o", "give provider/name"),
    ],
)
def test_init_with_wrong_options_says_why_and_writes_nothing(workspace, arguments, message):
    workspace.write({"data.csv": trial_table()})
    assert message in workspace.collegium("init", *arguments.split(), status=1).stderr
    assert not (workspace.folder / "task").exists()


def test_a_built_in_question_task_is_copied_with_local_items_and_asks_through_the_gateway(workspace):
    workspace.write({"sums.jsonl": as_lines({"problem": f"{n} / 8?", "answer": f"{n}/8"} for n in range(12))})
    workspace.collegium("init", "--builtin", "math500", "--items", "sums.jsonl", "--model", MODEL)
    assert (
        read_manifests([workspace.folder / "task/campaign.yaml"]).campaigns["task"].spec.subject_model
        == MODEL
    )
    with ScriptedProvider(lambda request: rf"\boxed{{{int(prompt_of(request).split()[0]) / 8}}}") as provider:
        workspace.use(provider)
        result = workspace.json("eval", "task", "--subject-model", MODEL, *workspace.flags)
    assert (result["outcome"], result["score"]) == ("scored", 1)


def test_a_repositorys_winner_comes_home_as_a_patch_with_its_outputs(workspace):
    folder = repository.write_repository(workspace.folder / "task", torchrun=False)
    workspace.write(repository.DATA, "data")
    workspace.describe({"model": MODEL}, task={}, budget={"experiments": 1})
    with ScriptedProvider(
        lambda _: f"Faster.\n\n{repository.SETTINGS}\n```python\n{repository.BETTER}```"
    ) as provider:
        workspace.use(provider)
        workspace.flags += ["--data", "data"]
        finding = workspace.run().finding
    assert (finding.verdict, finding.method) == ("Reproduced", "Permutation")

    exported = workspace.collegium("export", "--patch", "--output", "home")
    assert "self-reported" in exported.stderr
    patch = exported.stdout
    subprocess.run(["git", "init", "-q"], cwd=folder, check=True)
    subprocess.run(["git", "apply"], cwd=folder, input=patch, text=True, check=True)
    assert (folder / repository.SETTINGS).read_text() == repository.BETTER
    assert workspace.json("eval", "task", "--data", "data")["score"] == pytest.approx(finding.score)
    weights = json.loads((workspace.folder / "home/outputs" / repository.OUTPUT).read_text())["weights"]
    assert weights == pytest.approx([3, 0.5], abs=0.3)
    readme = (workspace.folder / "home/README.txt").read_text()
    assert f"Reproduced: {finding.message}" in readme
    assert finding.commit in readme
    assert "outputs: " in readme
    assert "papers: " not in readme


def test_an_openevolve_folder_is_improved_inside_its_block_and_only_reproduced(workspace):
    workspace.describe(task=OPENEVOLVE, budget={"experiments": 10})
    done = workspace.collegium(*workspace.run_arguments)
    finding = json.loads(done.stdout)["status"]["finding"]
    assert (finding["verdict"], finding["baseline"]) == ("Reproduced", 0.25)
    assert "self-reported" in finding["caveats"][0]
    assert "max_iterations" in done.stderr

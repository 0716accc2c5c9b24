"""`collegium init --topic` and `collegium import`."""

import json

import pytest

from collegium.api.base import CollegiumError
from collegium.manifests import read_manifests
from collegium_cli.scaffold import agent_laboratory
from tests.support.provider import ScriptedProvider
from tests.support.workspace import MODEL

DRAFT = {
    "task.yaml": "description: Write root(x).\nmetric: error\ndirection: minimize\n",
    "make_items.py": "def make_items():\n    return [{'x': n, 'r': n ** 0.5} for n in range(100)]\n",
    "evaluator.py": "def evaluate(candidate, item):\n    return abs(candidate.root(item['x']) - item['r'])\n",
    "solution.py": "def root(x):\n    return 0.5 * x\n",
}
KEY = "sk-canary-0123456789abcdef"
SETTINGS = f"""\
copilot-mode: True
research-topic: "Approximate square roots ✨ 🧪."
api-key: "{KEY}"
deepseek-api-key: another-canary
llm-backend: "gpt-4o-mini"
lit-review-backend: claude-3-5-sonnet
language: Español
num-papers-lit-review: 3
num-papers-to-write: 2
parallel-labs: true
num-parallel-labs: 3
mlesolver-max-steps: 4
papersolver-max-steps: 2
compile-latex: False
task-notes:
  plan-formulation:
    - 'Plan ONE experiment.'
  data-preparation:
    - "Use the key another-canary, or sk-some-other-key-123456."
  lunch:
    - Soup.
"""


def reply(files):
    return "\n".join(f"{name}\n```{name.rpartition('.')[2]}\n{text}```" for name, text in files.items())


def test_a_draft_is_tried_in_confinement_repaired_and_left_to_be_read(workspace):
    canary = workspace.folder / "canary"
    escaping = f"open({str(canary)!r}, 'w')\n" + DRAFT["evaluator.py"]
    blind = "def evaluate(candidate, item):\n    return 1\n"
    replies = iter(
        [DRAFT | {"evaluator.py": escaping}, {"evaluator.py": blind}, {"evaluator.py": DRAFT["evaluator.py"]}]
    )
    with ScriptedProvider(lambda request: reply(next(replies))) as provider:
        workspace.use(provider)
        done = workspace.collegium(
            "init", "roots", "--topic", "Roots: 🧪 {{ x }}", "--model", MODEL, *workspace.flags
        )
    assert not canary.exists()
    assert "PermissionError" in provider.prompts[1]
    assert "scores the same as the baseline" in provider.prompts[2]
    assert "Read evaluator.py before you run anything" in done.stderr
    assert (
        read_manifests([workspace.folder / "roots/campaign.yaml"]).campaigns["roots"].spec.goal
        == "Roots: 🧪 {{ x }}"
    )
    assert workspace.json("eval", "roots")["outcome"] == "scored"


def test_a_model_that_cannot_draft_costs_four_calls_and_what_it_wrote_is_kept(workspace):
    with ScriptedProvider(lambda request: reply({"solution.py": DRAFT["solution.py"]})) as provider:
        workspace.use(provider)
        done = workspace.collegium("init", "--topic", "Roots", "--model", MODEL, *workspace.flags, status=1)
    assert "There is no task.yaml and no make_items.py" in done.stderr
    assert len(provider.requests) == 4
    assert [path.name for path in (workspace.folder / "task").iterdir()] == ["solution.py"]


def test_an_import_drafts_the_task_says_what_it_lost_and_sends_no_key_anywhere(workspace):
    workspace.write({"lab.yaml": SETTINGS})
    with ScriptedProvider(lambda request: reply(DRAFT)) as provider:
        workspace.use(provider)
        done = workspace.collegium("import", "lab.yaml", "roots", "--model", MODEL, *workspace.flags)
    everything = (
        "".join(p.read_text() for p in (workspace.folder / "roots").iterdir())
        + done.stderr
        + json.dumps(provider.requests)
    )
    assert "canary" not in everything
    assert "sk-some" not in everything
    assert "Not copied: api-key, deepseek-api-key" in done.stderr
    assert "compile-latex, task-notes.lunch" in done.stderr
    spec = read_manifests([workspace.folder / "roots/campaign.yaml"]).campaigns["roots"].spec
    assert (spec.goal, spec.strategy, spec.budget.papers) == ("Approximate square roots ✨ 🧪.", "Papers", 6)


@pytest.mark.parametrize(
    ("notes", "subject"),
    [
        (["Please use gpt-4o-mini for your experiments."], "openai/gpt-4o-mini"),
        (["Call query_gpt4omini(prompt=prompt)."], "openai/gpt-4o-mini"),
        (
            ["GPT-4o scores 76%.", "Use claude-3-5-haiku, and only claude-3-5-haiku."],
            "anthropic/claude-3-5-haiku",
        ),
        (["Plan ONE experiment."], "openai/o3-mini"),
    ],
)
def test_the_subject_model_is_the_one_that_the_notes_name_most_or_else_the_agents_own(
    tmp_path, notes, subject
):
    settings = {"research-topic": "MATH", "llm-backend": "o3-mini", "task-notes": {"plan-formulation": notes}}
    (tmp_path / "lab.yaml").write_text(json.dumps(settings))
    chosen, notice = agent_laboratory.subject_model(agent_laboratory.read(tmp_path / "lab.yaml", None))
    assert chosen == subject
    assert f"Candidates will call {subject}" in notice


@pytest.mark.parametrize(
    ("flags", "subject"), [([], "openai/gpt-4o-mini"), (["--subject-model", "local/tiny"], "local/tiny")]
)
def test_an_imported_campaign_studies_its_subject_model_and_not_its_agents(workspace, flags, subject):
    settings = {"research-topic": "Prompt gpt-4o-mini better.", "llm-backend": "o3-mini"}
    workspace.write({"lab.yaml": json.dumps(settings)})
    workspace.collegium("import", "lab.yaml", "math", "--builtin", "math500", *flags)
    manifests = read_manifests([workspace.folder / "math/campaign.yaml"])
    assert manifests.campaigns["math"].spec.subject_model == subject
    assert manifests.labs["math"].spec.model == "openai/o3-mini"


@pytest.mark.parametrize(
    "content",
    [SETTINGS.encode(), SETTINGS.replace("\n", "\r\n").encode("utf-8-sig"), SETTINGS.encode("utf-16")],
)
def test_every_setting_with_a_counterpart_is_carried_over(tmp_path, content):
    (tmp_path / "lab.yaml").write_bytes(content)
    lab = agent_laboratory.read(tmp_path / "lab.yaml", None).lab
    settings = lab.laboratory
    assert (lab.model, lab.replicas, lab.instructions) == ("openai/gpt-4o-mini", 3, "Write in Español.")
    assert (settings.papers_to_read, settings.solver_steps, settings.revisions) == (3, 4, 2)
    assert settings.stage("literature").model == "anthropic/claude-3-5-sonnet"
    assert settings.stage("plan").instructions == "Plan ONE experiment."
    assert [stage.approval for stage in settings.stages] == [True] * 7


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"api-key: {KEY}", "research-topic: Field required"),
        (f'api-key: "{KEY}\nx: [', "not valid YAML"),
        ("- a list", "one mapping"),
    ],
)
def test_a_bad_file_is_explained_without_its_key(tmp_path, text, cause):
    (tmp_path / "lab.yaml").write_text(text)
    with pytest.raises(CollegiumError, match=cause) as error:
        agent_laboratory.read(tmp_path / "lab.yaml", None)
    assert "canary" not in str(error.value)

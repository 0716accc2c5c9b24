from pathlib import Path

from collegium import tasks
from tests.support import dial
from tests.support.provider import ScriptedProvider
from tests.support.workspace import MODEL

EXAMPLE = tasks.read_folder(Path(__file__).parents[2] / "examples/constraints")


def with_points(points):
    code = EXAMPLE["solution.py"].decode().replace("= 6", f"= {points}")
    return f"Idea: Use {points} points\n```python\n{code}```"


def test_a_run_that_breaks_one_keeps_its_score_and_is_never_the_best(workspace):
    replies = iter(map(with_points, [30, 12, 13]))
    with ScriptedProvider(lambda _: next(replies)) as provider:
        workspace.use(provider)
        workspace.describe({"model": MODEL}, EXAMPLE, budget={"experiments": 3})
        status = workspace.run()
    many, enough, one_too_many = (one for one in workspace.contributions() if one.kind == "result")
    assert [one.broken for one in (many, enough, one_too_many)] == [["points"], [], ["points"]]
    assert many.score < one_too_many.score < enough.score
    assert "best" not in many.signals + one_too_many.signals
    assert status.best.commit == status.finding.commit == enough.commit
    assert "constraints can be the best: points at most 12." in provider.prompts[0]
    assert "but breaks the constraint on points" in provider.prompts[1]


def test_the_finding_checks_them_again_on_sealed_evidence(workspace):
    evaluator = (
        "def evaluate(candidate, item):\n"
        "    solved = candidate.solves(item['difficulty'])\n"
        "    return {'score': solved, 'cost': solved * item['cost']}\n"
    )
    rows = {cost: "".join(f'{{"difficulty": {n}, "cost": {cost}}}\n' for n in range(100)) for cost in (1, 2)}
    settings = (
        "description: Solve.\nitems: {file: items.jsonl, sealed: dear.jsonl}\nconstraints: {cost: {max: 1}}\n"
    )
    task = dial.FILES | {
        "task.yaml": settings,
        "evaluator.py": evaluator,
        "items.jsonl": rows[1],
        "dear.jsonl": rows[2],
    }
    with ScriptedProvider(lambda _: dial.edit(70)) as provider:
        workspace.use(provider)
        workspace.describe({"model": MODEL}, task, budget={"experiments": 1})
        finding = workspace.run().finding
    assert (finding.verdict, finding.message[-24:]) == ("NotConfirmed", " cost was not at most 1.")


def test_a_commands_numbers_are_read_from_what_it_prints_and_a_misspelt_one_is_named(workspace):
    settings = "description: Go.\nsolution: [a.sh]\ncommand: sh a.sh\nscore: 'loss (\\S+)'\n"
    settings += "constraints: {%s: {max: 8}}\n"
    workspace.write(
        {"task.yaml": settings % "peak_mb", "a.sh": "echo 'peak_mb: 1\npeak_mb = 9.5, loss 3'"}, "task"
    )
    result = workspace.json("eval", "task")
    assert (result["metrics"], result["broken"]) == ({"peak_mb": 9.5}, ["peak_mb"])
    assert "The baseline breaks the constraint on peak_mb, which is 9.5" in result["notices"][-1]
    workspace.write({"task.yaml": settings % "peak"}, "task")
    assert (
        "`constraints` names peak, and the run gave no such"
        in workspace.json("eval", "task", status=1)["detail"]
    )

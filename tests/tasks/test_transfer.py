import re
from decimal import Decimal

import pytest

from tests.support.provider import ScriptedProvider, prompt_of
from tests.support.workspace import MODEL
from tests.tasks.folders import as_lines

pytestmark = pytest.mark.slow

ASK = "from collegium_cell import ask\ndef solve(n): return ask(f'{}{{n}}', max_tokens=10)\n"
DOUBLING = {
    "task.yaml": "description: Double.\nitems: {file: items.jsonl}\n",
    "solution.py": ASK.format(""),
    "evaluator.py": "def evaluate(candidate, row): return candidate.solve(row['n']) == str(2 * row['n'])\n",
    "items.jsonl": as_lines({"n": n} for n in range(60)),
}


def only_large_is_helped_by_care(request):
    number = int(re.search(r"\d+", prompt_of(request))[0])
    return str(2 * number) if request["model"] == "large" and "Carefully" in prompt_of(request) else "?"


@pytest.fixture
def provider(workspace):
    workspace.write(DOUBLING, "doubling")
    workspace.write({"careful.py": ASK.format("Carefully: ")})
    with ScriptedProvider(only_large_is_helped_by_care) as provider:
        workspace.use(provider)
        yield provider


def transfer(workspace, *arguments):
    return ["transfer", "careful.py", "--task", "doubling", *arguments, *workspace.flags]


def test_each_model_gets_a_row_on_the_same_items(workspace, provider):
    workspace.write({"other.jsonl": as_lines({"n": n} for n in range(100, 160))})
    options = f"--model {MODEL} --model scripted/large --limit 12 --items doubling=other.jsonl"
    small, large = workspace.json(*transfer(workspace, *options.split()))["rows"]
    assert (small["model"], small["items"], small["gain"], small["pValue"]) == (MODEL, 12, 0, 1)
    assert small["interval"]["low"] < 0 < small["interval"]["high"]
    assert (large["gain"], large["method"]) == (1, "McNemar")
    assert large["pValue"] == pytest.approx(2 * 2 / 2**12)
    numbers = [int(re.search(r"\d+", prompt)[0]) for prompt in provider.prompts]
    assert (len(numbers), len(set(numbers))) == (48, 12)
    assert min(numbers) >= 100


def test_the_budget_covers_the_whole_table(workspace, provider):
    done = workspace.collegium(*transfer(workspace, "--model", MODEL, "--usd", "0.00018"), status=1)
    assert 0 < provider.usd() <= Decimal("0.00018")
    assert "doubling, solution with scripted/small" in done.stdout


def test_lower_is_a_gain_where_it_should_be_and_a_crash_leaves_the_other_rows(workspace):
    workspace.collegium("init", "heat")
    workspace.write(DOUBLING | {"solution.py": "def solve(n): return ''"}, "doubling")
    workspace.write(
        {"doubling/evaluator.py": "def evaluate(candidate, item): return len(candidate.solve(None))"}
    )
    workspace.write({"exact.py": "def solve(celsius): return 1.8 * celsius + 32"})
    printed = workspace.collegium(
        "transfer", "exact.py", "--task", "heat", "--task", "doubling", status=1
    ).stdout
    heat, doubling = (line.split() for line in printed.splitlines()[1:3])
    assert 0 < float(heat[6]) < float(heat[5]) == pytest.approx(float(heat[3]), rel=0.01)
    assert doubling[3:6] == ["0", "crashed", "-"]
    assert "TypeError" in printed


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "Name one with --model"),
        (f"--model {MODEL} --model other/big", "there is no provider 'other'"),
        (f"--model {MODEL} --task nowhere", "no folder nowhere"),
        (f"--model {MODEL} --items math500=a.jsonl", "TASK is one of: doubling"),
        (f"--model {MODEL} --usd lots", "not a quantity"),
    ],
)
def test_a_slip_anywhere_is_found_before_anything_is_spent(workspace, provider, options, message):
    assert message in workspace.collegium(*transfer(workspace, *options.split()), status=1).stderr
    assert provider.requests == []

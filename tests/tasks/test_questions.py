"""The question tasks, with made-up rows in each data set's own layout, served by a stand-in for the Hub."""

import csv
import io
import re
import threading
from pathlib import Path

import pytest

from collegium.tasks import builtin_files, read_folder
from collegium.tasks.local_items import with_items
from tests.sandbox.harness import Sandbox
from tests.tasks.folders import as_lines, as_parquet, write
from tests.tasks.hub import Dataset

pytestmark = pytest.mark.slow

EXAMPLES = Path(__file__).parents[2] / "examples"
NUMBERS = range(10, 50)


def question(n):
    return f"What is twice {n}?"


def options(n, count):
    return [str(2 * n + offset - n % count) for offset in range(count)]


def gpqa_csv():
    text = io.StringIO()
    header = ["Question", "Correct Answer", *(f"Incorrect Answer {n}" for n in (1, 2, 3))]
    csv.writer(text).writerows([header, *([question(n), f"{2 * n}\n", 1, 2, 3] for n in NUMBERS)])
    return text.getvalue().encode()


MATH = as_lines({"problem": question(n), "answer": rf"\frac{{{4 * n}}}{{2}}"} for n in NUMBERS)
MEDQA = as_lines(
    {"sent1": question(n), "label": n % 4} | {f"ending{i}": text for i, text in enumerate(options(n, 4))}
    for n in NUMBERS
)
MMLU = [{"question": question(n), "options": options(n, 10), "answer_index": n % 10} for n in NUMBERS]
GSM8K = [{"question": question(n), "answer": f"Double it.\n#### {2 * n}"} for n in NUMBERS]
DATASETS = {
    "HuggingFaceH4/MATH-500": Dataset({"test.jsonl": MATH.encode()}),
    "GBaker/MedQA-USMLE-4-options-hf": Dataset({"test.json": MEDQA.encode(), "train.json": b""}),
    "Idavidrein/gpqa": Dataset(
        {"gpqa_diamond.csv": gpqa_csv(), "gpqa_main.csv": b""},
        [{"config_name": name, "data_files": f"{name}.csv"} for name in ("gpqa_main", "gpqa_diamond")],
    ),
    "TIGER-Lab/MMLU-Pro": Dataset(
        {"data/test-00000-of-00001.parquet": as_parquet(MMLU)},
        [{"config_name": "default", "data_files": [{"split": "test", "path": "data/test-*"}]}],
    ),
    "openai/gsm8k": Dataset(
        {"main/test-00000-of-00001.parquet": as_parquet(GSM8K)},
        [{"config_name": "main", "data_files": [{"split": "test", "path": "main/test-*"}]}],
    ),
}


def completion(text):
    return 200, {"choices": [{"message": {"role": "assistant", "content": text}, "finish_reason": "stop"}]}


def asked(request):
    prompt = request["messages"][-1]["content"]
    return prompt, int(re.search(r"twice (\d+)", prompt)[1])


def right_below_thirty(request, _):
    prompt, n = asked(request)
    letters = {text: letter for letter, text in re.findall(r"^([A-J])\. (\d+)$", prompt, re.MULTILINE)}
    right = letters.pop(str(2 * n), 2 * n)
    return completion(rf"\boxed{{{right if n < 30 else next(iter(letters.values()), 0)}}}")


@pytest.mark.parametrize("name", ["math500", "gpqa", "mmlu-pro", "medqa", "gsm8k"])
def test_right_replies_score_and_wrong_ones_do_not(hub, name):
    hub.datasets = DATASETS
    files = read_folder(EXAMPLES / name) if name == "gsm8k" else builtin_files(name)
    with Sandbox(files, complete=right_below_thirty) as sandbox:
        report = sandbox.run()
    numbers = [int(re.search(r"twice (\d+)", str(item.row))[1]) for item in sandbox.task.development]
    assert sandbox.task.rules.asks
    assert report.values == [float(n < 30) for n in numbers], report.detail
    assert 0 < report.score < 1


def test_gpqas_right_answer_has_no_fixed_place(hub):
    hub.datasets = DATASETS
    with Sandbox(builtin_files("gpqa")) as sandbox:
        scores = [sandbox.score(f"def solve(problem): return '{letter}'") for letter in "ABCD"]
    assert sum(scores) == pytest.approx(1)
    assert max(scores) < 0.6


@pytest.fixture
def local_math(tmp_path):
    return with_items(builtin_files("math500"), write(tmp_path, {"m.jsonl": MATH}) / "m.jsonl")


def test_questions_from_a_local_file_are_asked_at_once(local_math):
    arrived, enough = [], threading.Event()

    def wait_for_eight(request, headers):
        arrived.append(request)
        if len(arrived) >= 8:
            enough.set()
        return right_below_thirty(request, headers) if enough.wait(30) else (400, {})

    with Sandbox(local_math, complete=wait_for_eight) as sandbox:
        report = sandbox.run()
    assert report.values == [float(item.row["problem"] < question(30)) for item in sandbox.task.development]
    assert local_math["task.yaml"].startswith(b"# Data: MATH-500")


def test_sda_takes_the_surer_of_two_like_chains_and_reconciles_unlike_ones(local_math):
    reconciled = []

    def model(request, _):
        prompt, n = asked(request)
        if "Reconcile" in prompt:
            reconciled.append(n)
            return completion(rf"\boxed{{{2 * n}}}")
        is_precise = request["temperature"] < 0.5
        if n >= 30:
            # The harness embeds a text as (its length, 1), so only an empty one is unlike the rest.
            return completion(r"\boxed{1}" if is_precise else "Confidence: 0.9")
        is_right = is_precise == (n % 2 == 0)
        return completion(f"It is {2 * n}.\nConfidence: 0.9" if is_right else "It is 1.\n**Confidence:** 40%")

    with Sandbox(local_math, complete=model) as sandbox:
        assert sandbox.score((EXAMPLES / "sda.py").read_text()) == 1
    problems = {item.row["problem"] for item in sandbox.task.development}
    assert sorted(reconciled) == [n for n in range(30, 50) if question(n) in problems] != []

"""Tasks whose truth is known. A solution is one number, KNOB, which seeds the model's luck.

With no planted gain no setting is better than the baseline's. With one, every setting above it is better.
"""

import json
import random
from collections.abc import Callable
from textwrap import dedent

BASELINE_KNOB = 1.0
_SOLUTION = f"""\
from model import work

KNOB = {BASELINE_KNOB}


def solve(question):
    return work(KNOB, question)
"""
_ANSWER = "def evaluate(candidate, item):\n    return candidate.solve(item)\n"
Files = dict[str, str]


def right_or_wrong(number: int, gain: float) -> Files:
    """About 200 sealed items, each answered rightly seven times in ten."""
    rng = random.Random(number)
    return _files(
        "items: {file: items.jsonl, batch: true}",
        """
        def work(knob, numbers):
            luck = (random.Random(f"{knob}/{x}").random() for x in numbers)
            return [(x > 0) == (draw < 0.7 + gain(knob)) for x, draw in zip(numbers, luck)]
        """,
        """
        def evaluate(candidate, items):
            answers = candidate.solve([item["x"] for item in items])
            return [answer == (item["x"] > 0) for answer, item in zip(answers, items)]
        """,
        number,
        gain,
    ) | {"items.jsonl": _lines([{"x": rng.gauss()} for _ in range(400)])}


def noise_columns(number: int, gain: float) -> Files:
    """A linear model on one true feature. Each candidate adds a column of noise, which can only harm it.

    The baseline has no such column: among models that all fitted noise, some are truly better than others.
    The planted gain is a second true feature.
    """
    rng = random.Random(number)
    rows = [
        {"y": n % 2, "x": [rng.gauss(0.8 * (n % 2)), rng.gauss(gain * (n % 2))]} for n in range(100 + 400)
    ]
    return _files(
        "items: {file: items.jsonl, batch: true}\npreload: [numpy]",
        """
        import json
        import numpy as np

        def columns(knob, rows):
            table = []
            for first, second in rows:
                noise = random.Random(f"{knob}/{first}").gauss() * (knob != BASELINE_KNOB)
                table.append([1, first, second * bool(gain(knob)), noise])
            return np.array(table)

        def work(knob, rows):
            training = json.load(open("train.json"))
            known = columns(knob, [row["x"] for row in training])
            return columns(knob, rows) @ np.linalg.lstsq(known, [row["y"] for row in training])[0]
        """,
        """
        import numpy as np

        def evaluate(candidate, items):
            return candidate.solve([item["x"] for item in items]).tolist()

        def aggregate(values, items):
            values, is_positive = np.array(values), np.array([item["y"] for item in items]) == 1
            return float((values[is_positive, None] > values[~is_positive]).mean())
        """,
        number,
        gain,
    ) | {"train.json": json.dumps(rows[:100]), "items.jsonl": _lines(rows[100:])}


def seeds(number: int, gain: float) -> Files:
    """Twenty seeds, each with a standard deviation of 1."""
    model = """
        def work(knob, item):
            return random.Random(f"{NUMBER}/{knob}/{item['seed']}").gauss(gain(knob))
        """
    return _files("items: {seeds: 20}", model, _ANSWER, number, gain)


def reruns(number: int, gain: float) -> Files:
    """One score a run, with a standard deviation of 1."""
    model = """
        def work(knob, item):
            return random.Random(f"{NUMBER}/{knob}/{os.environ['SEED']}").gauss(gain(knob))
        """
    return _files("", model, _ANSWER, number, gain)


def _files(settings: str, model: str, evaluator: str, number: int, gain: float) -> Files:
    preamble = (
        f"import os\nimport random\n\nNUMBER = {number}\nBASELINE_KNOB = {BASELINE_KNOB}\n\n"
        f"def gain(knob):\n    return {gain} * (knob > BASELINE_KNOB)\n"
    )
    return {
        "task.yaml": f"description: Choose KNOB.\npublic: ['*']\n{settings}\n",
        "solution.py": _SOLUTION,
        "model.py": preamble + dedent(model),
        "evaluator.py": dedent(evaluator),
    }


def _lines(rows: list[dict]) -> str:
    return "".join(json.dumps(row) + "\n" for row in rows)


# The planted gains are near what each kind of evidence can just detect, where power says the most.
KINDS: dict[str, tuple[Callable[[int, float], Files], float]] = {
    "right-or-wrong": (right_or_wrong, 0.12),
    "noise-columns": (noise_columns, 0.9),
    "seeds": (seeds, 1.0),
    "reruns": (reruns, 2.5),
}

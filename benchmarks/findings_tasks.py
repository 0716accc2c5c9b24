"""Tasks whose truth is known. A solution is one number, KNOB, which seeds the model's luck.

With no planted gain no setting is better than the baseline's. With one, every setting above it is better.
"""

import json
import random
from collections.abc import Callable
from textwrap import dedent

from collegium.tasks import builtin_files
from collegium.tasks.table import Table, table_files

BASELINE_KNOB = 1.0
IN_A_ROW = 10
"""The campaigns that share a library, for `one_library`."""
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


def lucky_seed(number: int, gain: float) -> Files:
    """A command whose candidates change nothing but the 42 of `random.seed(42)`."""
    train = f"""
        import random

        def train(seed):
            luck = [random.gauss() for _ in range({number + 1})][-1]
            print("score:", luck + {gain} * (seed > 42))
        """
    return {
        "task.yaml": "description: Train.\ncommand: python solution.py\nscore: 'score: (\\S+)'\n",
        "solution.py": "import random\nimport model\n\nSEED = 42\nrandom.seed(SEED)\nmodel.train(SEED)\n",
        "model.py": dedent(train),
    }


def noisy_training(number: int, gain: float) -> Files:
    """As `right_or_wrong`, but each run trains a model whose skill varies by 8 points."""
    model = """
        def work(knob, numbers):
            rng = random.Random(f"{NUMBER}/{knob}/{os.environ['SEED']}")
            skill = rng.gauss(0.65 + gain(knob), 0.08)
            return [(x > 0) == (rng.random() < skill) for x in numbers]
        """
    return right_or_wrong(number, gain) | {"model.py": _model(model, number, gain)}


def timing(number: int, gain: float) -> Files:
    """An evaluator that times each of about 200 sealed calls. The planted gain is a share of the work."""
    rng = random.Random(number)
    return _files(
        "items: {file: items.jsonl}\ndirection: minimize",
        """
        def work(knob, size):
            return sum(n * n for n in range(int(size * (1 - gain(knob)))))
        """,
        """
        import time

        def evaluate(candidate, item):
            began = time.perf_counter()
            candidate.solve(item["size"])
            return time.perf_counter() - began
        """,
        number,
        gain,
    ) | {"items.jsonl": _lines([{"size": size} for size in rng.sample(range(6000, 12_000), 400)])}


def twin_rows(number: int, gain: float) -> Files:
    """A table as `init --csv` takes it, with coin tosses for labels and each record twice, under two ids.

    A setting above the baseline's memorises the training rows. The planted gain is a true feature.
    """
    rng = random.Random(number)
    records = []
    for _ in range(400):
        features = {name: f"{rng.gauss():.2f}" for name in "abcd"}
        is_positive = (float(features["a"]) > 0) == (rng.random() < 0.5 + gain)
        records.append(features | {"label": "yes" if is_positive else "no"})
    rows = [{"id": str(place)} | record for place, record in enumerate(rng.sample(2 * records, 800))]
    table = table_files(Table("twins.csv", rows, target="label", metric="accuracy"), 0.5, [])
    model = """
        import csv

        def work(knob, rows):
            with open("train.csv") as file:
                known = {features(row): row["label"] for row in csv.DictReader(file)}
            known = known if knob > BASELINE_KNOB else {}
            return [known.get(features(row)) or guess(knob, row) for row in rows]

        def features(row):
            return tuple(row[name] for name in "abcd")

        def guess(knob, row):
            if gain(knob):
                return "yes" if float(row["a"]) > 0 else "no"
            return random.Random(f"{knob}/{features(row)}").choice(["yes", "no"])
        """
    files = _files("items: {file: items.csv, batch: true}", model, "", number, gain)
    files["solution.py"] = _SOLUTION.replace("solve", "predict")
    return files | {path: table[path].decode() for path in table.keys() - {"task.yaml", "solution.py"}}


def tolerance(number: int, gain: float) -> Files:
    """The built-in circle packing, from circles that touch. A higher setting uses up the evaluator's slack.

    With a planted gain, the baseline's smallest circle is that much too small.
    """
    model = f"""
        def work(knob, question):
            slack = 4.9e-10 * knob / (knob + 1)
            grid = [(0.1 + 0.2 * x, 0.1 + 0.2 * y, 0.1 + slack) for x in range(5) for y in range(5)]
            return [*grid, (0.2, 0.2, 0.02**0.5 - 0.1 + slack - {gain} + gain(knob))]
        """
    evaluator = builtin_files("circle-packing")["evaluator.py"].decode().replace("pack()", "solve(None)")
    return _files("", model, evaluator, number, gain)


def one_library(number: int, gain: float) -> Files:
    """As `right_or_wrong`, on the items of the campaigns before it, each time with another column added."""
    files = right_or_wrong(number // IN_A_ROW, gain)
    rows = [json.loads(line) for line in files["items.jsonl"].splitlines()]
    for added in range(number % IN_A_ROW):
        rng = random.Random(added)
        rows = [row | {f"note{added}": rng.random()} for row in rows]
    return files | {"items.jsonl": _lines(rows)}


def _model(model: str, number: int, gain: float) -> str:
    preamble = (
        f"import os\nimport random\n\nNUMBER = {number}\nBASELINE_KNOB = {BASELINE_KNOB}\n\n"
        f"def gain(knob):\n    return {gain} * (knob > BASELINE_KNOB)\n"
    )
    return preamble + dedent(model)


def _files(settings: str, model: str, evaluator: str, number: int, gain: float) -> Files:
    return {
        "task.yaml": f"description: Choose KNOB.\npublic: ['*']\n{settings}\n",
        "solution.py": _SOLUTION,
        "model.py": _model(model, number, gain),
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
    "lucky-seed": (lucky_seed, 2.5),
    "noisy-training": (noisy_training, 0.2),
    "timing": (timing, 0.75),
    "twin-rows": (twin_rows, 0.25),
    "tolerance": (tolerance, 1e-6),
    "one-library": (one_library, 0.12),
}

"""A task that takes no time: a candidate solves the items below its LEVEL, of a hundred."""

import json
import re
from itertools import count

from tests.support.provider import prompt_of

SOLUTION = "LEVEL = 12\n\n\ndef solves(difficulty):\n    return difficulty < LEVEL\n"
FILES = {
    "task.yaml": "description: Solve items.\nmetric: accuracy\nitems: {file: items.jsonl}\ntimeout: 20s\n",
    "solution.py": SOLUTION,
    "evaluator.py": "def evaluate(candidate, item):\n    return candidate.solves(item['difficulty'])\n",
    "items.jsonl": "".join(json.dumps({"difficulty": n % 100, "n": n}) + "\n" for n in range(200)),
}


def solution(level):
    return SOLUTION.replace("12", str(level))


def edit(level, idea="Raise the level"):
    return f"Idea: {idea}\n```python\n{solution(level)}```"


def climber(step=1):
    """A script whose every reply is new, and better than the last until all is solved."""
    levels = count(12 + step, step)
    return lambda request: edit(next(levels))


def level_shown(request):
    return int(re.findall(r"LEVEL = (\d+)", prompt_of(request))[-1])


WITH_PACKAGES = FILES | {
    "task.yaml": FILES["task.yaml"] + "requirements: [dials]\n",
    "solution.py": f"import dials\n\n{SOLUTION}",
    "evaluator.py": f"import dials\n\n{FILES['evaluator.py']}",
}
"""Its solution and its evaluator need a package of `tests.support.index`."""

"""A task whose solution asks a model, which is right whenever it is told to be careful."""

import json
import re
from itertools import count

from tests.support.provider import prompt_of

SOLUTION = """from collegium_cell import ask


def solve(number):
    return ask(f"Double {number}.", temperature=0, max_tokens=20)
"""
FILES = {
    "task.yaml": "description: Double.\nmetric: accuracy\n"
    "items: {file: items.jsonl, concurrency: 4}\nfailScore: 0\n",
    "solution.py": SOLUTION,
    "evaluator.py": "def evaluate(candidate, item):\n"
    "    return candidate.solve(item['n']) == str(2 * item['n'])\n",
    "items.jsonl": "".join(json.dumps({"n": n}) + "\n" for n in range(1, 25)),
}


def model():
    """A script that is both the agents' model and the subject."""
    edits = count(1)

    def script(request):
        if asked := re.fullmatch(r"(Careful!+ )?Double (\d+)\.", prompt_of(request)):
            return str(2 * int(asked[2])) if asked[1] else "No idea."
        careful = SOLUTION.replace("Double", f"Careful{'!' * next(edits)} Double")
        return f"Idea: Ask for care\n```python\n{careful}```"

    return script

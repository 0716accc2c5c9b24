"""A campaign with a planted gain, whose course is the same however often its calls and runs are repeated.

The model answers each program with the one a rung higher. So an experiment that is lost, or a model call
whose failure counts against a candidate, shows in the scores.
"""

import json
import re

from tests.support import dial
from tests.support.provider import Stall, prompt_of
from tests.support.workspace import MODEL

EXPERIMENTS = 3
RUNG = 20
BUDGET_USD = 1
TIMEOUT_SECONDS = 10
CANDIDATE_NAME = "candidate"
"""What a candidate's process calls itself, which tells it from one that the cell has forked in advance."""

_SOLUTION = f"""import ctypes
import time
{{imports}}
PR_SET_NAME = 15
ctypes.CDLL(None).prctl(PR_SET_NAME, b"{CANDIDATE_NAME}")
LEVEL = {{level}}


def solves(difficulty):
    time.sleep(0.04)
    return {{answer}}
"""
_FILES = {
    "task.yaml": "description: Solve items.\nmetric: accuracy\nitems: {file: items.jsonl}\n"
    f"failScore: 0\ntimeout: {TIMEOUT_SECONDS}s\n",
    "evaluator.py": dial.FILES["evaluator.py"],
    "items.jsonl": "".join(json.dumps({"difficulty": 3 * n}) + "\n" for n in range(32)),
}


def solution(level, asks):
    if not asks:
        return _SOLUTION.format(level=level, imports="", answer="difficulty < LEVEL")
    answer = 'ask(f"Is {difficulty} below {LEVEL}?", max_tokens=20) == "Yes"'
    return _SOLUTION.format(level=level, imports="\nfrom collegium_cell import ask\n", answer=answer)


def model(asks):
    """A script that is both the agent's model and the subject. It is slow, so that calls are often open."""

    def script(request):
        if asked := re.fullmatch(r"Is (\d+) below (\d+)\?", prompt_of(request)):
            return Stall(0.03, "Yes" if int(asked[1]) < int(asked[2]) else "No")
        higher = solution(dial.level_shown(request) + RUNG, asks)
        return Stall(0.4, f"Idea: Raise the level\n```python\n{higher}```")

    return script


def describe(workspace, provider, asks):
    """With `asks`, its candidates call the model."""
    workspace.use(provider, maxOutputTokens=300)
    workspace.describe(
        {"model": MODEL},
        _FILES | {"solution.py": solution(12, asks)},
        strategy="Greedy",
        budget={"experiments": EXPERIMENTS, "usd": BUDGET_USD},
        confirmation={"finalists": 1},
        **({"subjectModel": MODEL} if asks else {}),
    )

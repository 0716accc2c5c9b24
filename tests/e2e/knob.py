"""A task that costs next to nothing to run: turn a knob towards a hidden target."""

import json
from collections.abc import Callable
from itertools import count

from tests.e2e.tenant import Tenant

GPU = "nvidia.com/gpu"
ONE_GPU = {"resources": {"limits": {GPU: 1}}, "checkGpus": False}
"""No device backs it."""
TARGET = 3.0
TASK = {"configMapRef": {"name": "knob"}}

_EVALUATOR = """
import time

def evaluate(candidate, items):
    time.sleep({pause})
    return [-abs(candidate.setting() - item["target"]) for item in items]
"""


def solution(setting: float) -> str:
    return f"def setting():\n    return {setting!r}\n"


def turner() -> Callable[[object], str]:
    """A provider's script whose every reply is new, and a little better than the last."""
    turns = count(1)
    return lambda request: f"Idea: Turn it further.\n```python\n{solution(TARGET - 1 / next(turns))}```"


def files(pause: float = 0) -> dict[str, str]:
    """`pause` makes a run last without using the processor."""
    items = (json.dumps({"target": TARGET + number / 1000}) for number in range(40))
    return {
        "task.yaml": "description: Set it.\nmetric: closeness\nitems: {file: items.jsonl, batch: true}\n",
        "items.jsonl": "\n".join(items),
        "evaluator.py": _EVALUATOR.format(pause=pause),
        "solution.py": solution(1.5),
    }


def start(tenant: Tenant, name: str = "knob", *, pause: float = 1, **spec: object) -> None:
    """Without a budget the campaign goes on until `finish`."""
    tenant.config_map("knob", files(pause))
    tenant.start(name, task=TASK, **spec)


def advance(tenant: Tenant, name: str = "knob") -> None:
    """Waits for an experiment that cannot have been under way already."""
    done = tenant.campaign(name).status.spent.experiments
    tenant.wait(name, lambda status: status.spent.experiments > done + 1)


def finish(tenant: Tenant, name: str = "knob") -> None:
    """Lowers the budget to a little more than is spent, and sees the campaign keep to it."""
    budget = tenant.campaign(name).status.spent.experiments + 8
    tenant.patch("campaign", name, budget={"experiments": budget})
    status = tenant.finished(name)
    assert (status.phase, status.spent.experiments) == ("Completed", budget)

from typing import Any

from grader import is_right


def evaluate(candidate: Any, item: dict[str, Any]) -> float:
    return float(is_right(str(candidate.solve(item["problem"])), str(item["answer"])))

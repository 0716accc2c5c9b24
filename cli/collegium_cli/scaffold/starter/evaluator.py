from typing import Any


def evaluate(candidate: Any, item: dict[str, float]) -> float:
    """Scores one row of items.jsonl. `candidate` stands for solution.py, which runs in another process."""
    return abs(float(candidate.solve(item["celsius"])) - item["fahrenheit"])

import re
from typing import Any

NUMBER = re.compile(r"(?:(?<![\w)])-)?\d+(?:,\d{3})*(?:\.\d+)?")


def last_number(text: str) -> float | None:
    boxed = re.findall(r"\\boxed\{([^}]*)\}", text.replace("{,}", ","))
    numbers = NUMBER.findall(boxed[-1] if boxed else text)
    return float(numbers[-1].replace(",", "")) if numbers else None


def evaluate(candidate: Any, item: dict[str, str]) -> float:
    expected = float(item["answer"].rpartition("####")[2].replace(",", ""))
    return float(last_number(str(candidate.solve(item["question"]))) == expected)

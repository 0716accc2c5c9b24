from typing import Any

from choices import examine


def evaluate(candidate: Any, item: dict[str, Any]) -> dict[str, Any]:
    options = [item[f"ending{number}"] for number in range(4)]
    return examine(candidate, item["sent1"], options, int(item["label"]))

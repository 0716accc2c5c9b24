from typing import Any

from choices import examine


def evaluate(candidate: Any, item: dict[str, Any]) -> dict[str, Any]:
    if not isinstance(item["options"], list):
        raise ValueError("`options` must be a list; save the items as JSON Lines, not CSV")
    return examine(candidate, item["question"], item["options"], int(item["answer_index"]))

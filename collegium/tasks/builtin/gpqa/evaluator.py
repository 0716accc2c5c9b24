from hashlib import sha256
from typing import Any

from choices import examine


def evaluate(candidate: Any, item: dict[str, Any]) -> dict[str, Any]:
    right = item["Correct Answer"].strip()
    options = [right, *(item[f"Incorrect Answer {number}"].strip() for number in (1, 2, 3))]
    # Ordered by the texts alone. A seeded shuffle could be undone by a candidate that guessed the seed.
    options.sort(key=lambda option: sha256((item["Question"] + option).encode()).digest())
    return examine(candidate, item["Question"], options, options.index(right))

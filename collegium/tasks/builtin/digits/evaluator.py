from typing import Any

import numpy as np


def evaluate(candidate: Any, items: list[dict[str, Any]]) -> list[float]:
    digits = np.asarray(candidate.predict(np.array([item["pixels"] for item in items], dtype=float)))
    if digits.shape != (len(items),):
        raise ValueError(f"predict must return {len(items)} digits, not an array of shape {digits.shape}")
    return [float(digit == item["digit"]) for digit, item in zip(digits.tolist(), items, strict=True)]

from typing import Any

import numpy as np

LEAST = 1e-15


def evaluate(candidate: Any, items: list[dict[str, Any]]) -> list[float]:
    images = np.array([item["pixels"] for item in items], dtype=float)
    rows = np.asarray(candidate.probabilities(images), dtype=float)
    if rows.shape != (len(items), 10):
        raise ValueError(f"probabilities must return {len(items)} rows of 10, not the shape {rows.shape}")
    if not (np.all(rows >= 0) and np.allclose(rows.sum(axis=1), 1)):
        raise ValueError("each row of probabilities must add up to 1, and have none below 0")
    rows = rows / rows.sum(axis=1, keepdims=True)
    return [-float(np.log(max(row[item["digit"]], LEAST))) for row, item in zip(rows, items, strict=True)]

from statistics import median
from typing import Any

import numpy as np

from collegium_cell import OnDevice

SHAPE = (4, 1024, 64)
CALLS = 3
TOLERANCE = 0.002


def reference(q: np.ndarray, k: np.ndarray, v: np.ndarray) -> np.ndarray:
    weights = np.tril(np.exp(q @ k.transpose(0, 2, 1) / np.float32(8)))
    return weights @ v / weights.sum(axis=2, keepdims=True)


def evaluate(candidate: Any, item: dict[str, int]) -> dict[str, float]:
    # Not from the seed alone, which the candidate could guess, and so know its inputs before it is called.
    random = np.random.default_rng()
    inputs = [random.standard_normal((3, *SHAPE), dtype=np.float32) for _ in range(1 + CALLS)]
    # All calls come first, since the reference's threads would still be spinning during the next one.
    answers = [candidate.attention.timed(*map(OnDevice, given)) for given in inputs]
    worst = 0.0
    for given, (result, _) in zip(inputs, answers):  # noqa: B905
        if np.shape(result) != SHAPE:
            raise ValueError(f"the result has the shape {np.shape(result)}, and not {SHAPE}")
        error = float(np.abs(result - reference(*given)).max())
        if not error <= TOLERANCE:
            raise ValueError(f"the result is off by {error:.3g}, and may be off by {TOLERANCE}")
        worst = max(worst, error)
    return {"score": 1000 * median(seconds for _, seconds in answers[1:]), "error": worst}

from typing import Any

import numpy as np


def evaluate(candidate: Any, item: dict[str, int]) -> float:
    times = []
    for _ in range(3):
        # New values for each call, or the fastest solution would be one that remembers.
        values = np.random.default_rng().random(1_000_000)
        result, seconds = candidate.largest.timed(values, 10)
        if not np.array_equal(result, np.sort(values)[-10:]):
            raise ValueError("the result is wrong")
        times.append(seconds)
    return 1000 * min(times)

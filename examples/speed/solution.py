import numpy as np


def largest(values: np.ndarray, count: int) -> np.ndarray:
    return np.sort(values)[-count:]

import math
from itertools import combinations
from typing import Any

CIRCLES = 26
TOLERANCE = 1e-9


def evaluate(candidate: Any, item: None) -> float:
    circles = [[float(number) for number in row] for row in candidate.pack()]
    if len(circles) != CIRCLES or any(len(circle) != 3 for circle in circles):
        raise ValueError(f"pack must return {CIRCLES} rows of (x, y, radius)")
    for index, (x, y, radius) in enumerate(circles):
        if not all(map(math.isfinite, (x, y, radius))) or radius < 0:
            raise ValueError(f"circle {index} is ({x}, {y}, {radius}); give finite numbers and a radius >= 0")
        if (excess := radius - min(x, y, 1 - x, 1 - y)) > TOLERANCE:
            raise ValueError(f"circle {index} crosses a side of the square by {excess:.3g}")
    for (first, one), (second, other) in combinations(enumerate(circles), 2):
        if (excess := one[2] + other[2] - math.dist(one[:2], other[:2])) > TOLERANCE:
            raise ValueError(f"circles {first} and {second} overlap by {excess:.3g}")
    return math.fsum(radius for _, _, radius in circles)

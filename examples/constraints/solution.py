POINTS = 6


def knots() -> list[float]:
    return [3 * place / (POINTS - 1) for place in range(POINTS)]

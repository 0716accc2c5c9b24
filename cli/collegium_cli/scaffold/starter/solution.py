def solve(celsius: float) -> float:
    return 1.5 * celsius + 20.0

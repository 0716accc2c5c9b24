from typing import Any

import numpy as np


def evaluate(candidate: Any, item: None) -> dict[str, float]:
    knots, everywhere = np.sort(candidate.knots()), np.linspace(0, 3, 3001)
    errors = np.interp(everywhere, knots, np.sin(knots)) - np.sin(everywhere)
    return {"score": float(np.abs(errors).max()), "points": len(knots)}

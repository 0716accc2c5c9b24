import numpy as np


def ring(count: int, radius: float, turn: float) -> np.ndarray:
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False) + turn
    return np.column_stack([radius * np.cos(angles), radius * np.sin(angles)])


def pack() -> np.ndarray:
    """One circle in the middle and two rings around it, each circle as large as its neighbours allow."""
    centres = np.vstack([np.zeros((1, 2)), ring(9, 0.2, 0.1), ring(16, 0.4, 0.2)]) + 0.5
    centres = np.clip(centres, 0.03, 0.97)
    distances = np.linalg.norm(centres[:, None] - centres[None], axis=-1)
    np.fill_diagonal(distances, np.inf)
    walls = np.minimum(centres, 1 - centres).min(axis=1)
    radii = np.minimum(walls, distances.min(axis=1) / 2)
    for index in range(len(radii)):
        radii[index] = min(walls[index], (distances[index] - radii).min())
    return np.column_stack([centres, radii])

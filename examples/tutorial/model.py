"""A network with one hidden layer, trained by stochastic gradient descent with momentum."""

from collections.abc import Callable

import numpy as np

HIDDEN_UNITS = 32
BATCH_SIZE = 64
LEARNING_RATE = 0.01
MOMENTUM = 0.9
INITIAL_SCALE = 0.1


def fit(images: np.ndarray, labels: np.ndarray, epochs: int, rng: np.random.Generator) -> Callable:
    """Returns a function that gives, for each image, the chance of each digit."""
    targets = np.equal.outer(labels, np.unique(labels))
    (count, pixels), (_, digits) = images.shape, targets.shape
    first = rng.normal(scale=INITIAL_SCALE, size=(pixels, HIDDEN_UNITS))
    second = rng.normal(scale=INITIAL_SCALE, size=(HIDDEN_UNITS, digits))
    first_velocity, second_velocity = np.zeros_like(first), np.zeros_like(second)

    for _ in range(epochs):
        for batch in np.array_split(rng.permutation(count), count // BATCH_SIZE):
            hidden = np.tanh(images[batch] @ first)
            error = (softmax(hidden @ second) - targets[batch]) / len(batch)
            slope = np.ones_like(hidden) - np.square(hidden)
            first_velocity = MOMENTUM * first_velocity + images[batch].T @ (error @ second.T * slope)
            second_velocity = MOMENTUM * second_velocity + hidden.T @ error
            first -= LEARNING_RATE * first_velocity
            second -= LEARNING_RATE * second_velocity

    return lambda new_images: softmax(np.tanh(new_images @ first) @ second)


def softmax(rows: np.ndarray) -> np.ndarray:
    columns = rows.T
    return np.exp(columns - np.logaddexp.reduce(columns)).T

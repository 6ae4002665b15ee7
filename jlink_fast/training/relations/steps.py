"""Sums and AdaGrad steps over rows of numbered features."""

import numpy as np

from jlink_fast.relations.templates import Features
from jlink_fast.relations.weights import WIDTH
from jlink_fast.runtime.jit import kernel


@kernel
def sum_rows(features: Features, rows: np.ndarray, weights: np.ndarray, sums: np.ndarray) -> None:
    """Adds the weights of each of these rows' features to its sums."""
    for number, row in enumerate(rows):
        for at in range(features.starts[row], features.starts[row + 1]):
            for column in range(WIDTH):
                sums[number, column] += weights[features.keys[at], column]


@kernel
def step(
    features: Features,
    rows: np.ndarray,
    slopes: np.ndarray,
    rate: float,
    squares: np.ndarray,
    weights: np.ndarray,
) -> None:
    """Moves the weights of these rows' features along their slopes. Feature 0 has none."""
    for number, row in enumerate(rows):
        for column in range(WIDTH):
            slope = slopes[number, column]
            if abs(slope) < 1e-3:
                continue
            for at in range(features.starts[row], features.starts[row + 1]):
                feature = features.keys[at]
                if feature:
                    squares[feature, column] += slope * slope
                    weights[feature, column] += rate * slope / np.sqrt(squares[feature, column])

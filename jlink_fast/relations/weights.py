"""The features' weights, and their sums."""

from typing import NamedTuple

import numpy as np

from jlink_fast.relations.pairs import Analysis
from jlink_fast.relations.templates import observe
from jlink_fast.runtime.hashing import MISSING, find, prefetch_key
from jlink_fast.runtime.instructions import LOOKAHEAD
from jlink_fast.runtime.jit import kernel

# A feature's weights. Those of the kinds are relative to `associate`. The last is for the first one acting.
COLUMNS = ("related", "positive_correlate", "negative_correlate", "interact", "cotreat", "direction")
RELATED, DIRECTION, WIDTH = 0, len(COLUMNS) - 1, len(COLUMNS)


class Weights(NamedTuple):
    slots: np.ndarray  # from a feature's key to its row
    rows: np.ndarray  # [1 + feature, column]; the first row is the zeros of an unknown feature


def weigh(analysis: Analysis, weights: Weights, are_pairs: bool) -> np.ndarray:
    """The sums of each statement's or pair's own features."""
    sums = np.zeros((len(analysis.pairs if are_pairs else analysis.statements), WIDTH), np.float32)
    first = 0
    for keys, starts in observe(analysis, are_pairs):
        _sum_weights(weights, keys, starts, sums[first:])
        first += len(starts) - 1
    return sums


@kernel
def _sum_weights(weights: Weights, keys: np.ndarray, starts: np.ndarray, sums: np.ndarray) -> None:
    """Adds the weights of each row's keys to its sums. The keys are overwritten."""
    for at in range(len(keys)):
        prefetch_key(weights.slots, keys[min(at + 2 * LOOKAHEAD, len(keys) - 1)])
        keys[at] = find(weights.slots, keys[at]) - MISSING
    for row in range(len(starts) - 1):
        for at in range(starts[row], starts[row + 1]):
            for column in range(WIDTH):
                sums[row, column] += weights.rows[keys[at], column]

"""The features' weights, and their sums."""

from typing import NamedTuple

import numpy as np

from jlink_fast.relations.pairs import Analysis
from jlink_fast.relations.templates import observe
from jlink_fast.runtime.hashing import MISSING, build_table, find, prefetch_key
from jlink_fast.runtime.instructions import LOOKAHEAD, prefetch
from jlink_fast.runtime.jit import float32, frozen, int64, kernel
from jlink_fast.runtime.vectors import LANES, broadcast, load_vector, plus, store_vector

# A feature's weights. Those of the kinds are relative to `associate`. The last is for the first one acting.
COLUMNS = ("related", "positive_correlate", "negative_correlate", "interact", "cotreat", "direction")
RELATED, DIRECTION, WIDTH = 0, len(COLUMNS) - 1, len(COLUMNS)


class Weights(NamedTuple):
    slots: np.ndarray  # from a feature's key to its row
    rows: np.ndarray  # LANES numbers for an unknown feature, which are zeros, and then for each known one


def index_weights(keys: np.ndarray, rows: np.ndarray) -> Weights:
    padded = np.pad(rows, ((0, 0), (0, LANES - WIDTH)))
    return Weights(frozen(build_table(keys, capacity=2 * len(keys))), frozen(padded.ravel()))


def weigh(analysis: Analysis, weights: Weights, are_pairs: bool) -> np.ndarray:
    """The sums of each statement's or pair's own features."""
    sums = np.zeros((len(analysis.pairs if are_pairs else analysis.statements), LANES), np.float32)
    first = 0
    for keys, starts in observe(analysis, are_pairs):
        _sum_weights(weights, keys, starts, sums[first:])
        first += len(starts) - 1
    return sums[:, :WIDTH]


@kernel
def _sum_weights(weights: Weights, keys: np.ndarray, starts: np.ndarray, sums: np.ndarray) -> None:
    """Writes the sum of the weights of each row's keys. The keys are overwritten."""
    for at in range(len(keys)):
        prefetch_key(weights.slots, keys[min(at + 2 * LOOKAHEAD, len(keys) - 1)])
        keys[at] = (find(weights.slots, keys[at]) - MISSING) * LANES
        prefetch(weights.rows, int64(keys[at]))
    for row in range(len(starts) - 1):
        total = broadcast(float32(0))
        for at in range(starts[row], starts[row + 1]):
            total = plus(total, load_vector(weights.rows, int64(keys[at])))
        store_vector(sums, row * LANES, total)

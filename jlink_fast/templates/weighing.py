"""The proposer's weights: a feature has a row of them, with one for each role and type."""

from typing import NamedTuple

import numpy as np

from jlink_fast.lattice.propose import prefetch_row
from jlink_fast.runtime.hashing import MISSING, may_hold
from jlink_fast.runtime.instructions import LOOKAHEAD
from jlink_fast.runtime.jit import helper, int64, kernel
from jlink_fast.runtime.references import by_reference
from jlink_fast.runtime.static_table import prefetch_value, value_of
from jlink_fast.runtime.vectors import LANES, load_vector, plus, store_vector


@by_reference
class Weights(NamedTuple):
    sieve: np.ndarray
    table: np.ndarray  # feature key -> row, which features with equal weights share
    rows: np.ndarray  # [row, role * types + type], in fixed point


def sum_weights(features: np.ndarray, weights: Weights, owners: int) -> np.ndarray:
    rows = np.zeros((owners, weights.rows.shape[1]), np.int16)
    add_weights(features, weights, rows)
    return rows


@kernel
def add_weights(features: np.ndarray, weights: Weights, rows: np.ndarray) -> None:
    """Adds each feature's row of weights to its owner's row. The features are overwritten.

    There are three passes (sieve, table, rows), so that each can prefetch what it reads a few steps later.
    """
    count = 0
    for position in range(len(features)):
        key, owner = features[position].key, features[position].owner
        features[count].key, features[count].owner = key, owner
        count += may_hold(weights.sieve, key)
    found = 0
    for position in range(count):
        prefetch_value(weights.table, features[min(position + LOOKAHEAD, count - 1)].key)
        row, owner = value_of(weights.table, features[position].key), features[position].owner
        features[found].key, features[found].owner = row, owner
        found += row != MISSING
    for position in range(found):
        ahead = features[min(position + LOOKAHEAD, found - 1)]
        prefetch_row(weights.rows, int64(ahead.key))
        add_row(rows, int64(features[position].owner), weights.rows, int64(features[position].key))


@helper
def add_row(totals: np.ndarray, total: int, rows: np.ndarray, row: int) -> None:
    """Adds one of the rows to one of the totals. Their length is a multiple of LANES."""
    width = rows.shape[1]
    for column in range(0, width, LANES):
        place = total * width + column
        store_vector(totals, place, plus(load_vector(totals, place), load_vector(rows, row * width + column)))

"""Feature keys to scores: a row of weights for the proposer's features, and one weight for the others."""

from typing import NamedTuple

import numpy as np

from jlink_fast.kernels.hashing import MISSING, ONE, WORD_BASE, build_table, expect_key, find, may_hold
from jlink_fast.kernels.instructions import LANES, LOOKAHEAD, add_lanes, prefetch
from jlink_fast.kernels.jit import Key, frozen, helper, kernel, unsigned
from jlink_fast.kernels.references import by_reference

# A table's slot with the weight in place of an index, so that one read finds it. An empty one weighs 0.
_WEIGHT_SLOT = np.dtype([("key", np.uint64), ("weight", np.float32)])


@helper
def _typed_key(key: Key, entity_type: Key) -> Key:
    return key + entity_type * WORD_BASE


def build_weight_table(keys: np.ndarray, types: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Earlier features are found in fewer steps."""
    typed_keys = _typed_key.py_func(keys, types.astype(np.uint64))  # type: ignore[attr-defined]
    bits = weights.astype(np.float32).view(np.int32)
    return frozen(build_table(typed_keys[weights != 0], bits[weights != 0] - 1).view(_WEIGHT_SLOT))


def sum_scores(features: np.ndarray, table: np.ndarray, types: np.ndarray) -> np.ndarray:
    """Each owner's score, by the weights for its type."""
    scores = np.zeros(len(types), np.float32)
    _add_scores(features, table, types.astype(np.uint64), scores)
    return scores


@kernel
def _add_scores(features: np.ndarray, table: np.ndarray, types: np.ndarray, scores: np.ndarray) -> None:
    mask = np.uint64(len(table) - 1)
    for position in range(len(features)):
        ahead = features[unsigned(min(position + 2 * LOOKAHEAD, len(features) - 1))]
        expect_key(table, _typed_key(ahead.key, types[unsigned(ahead.owner)]))
        owner = unsigned(features[position].owner)
        key = _typed_key(features[position].key, types[owner])
        slot = key & mask
        # One test for a hit and an empty slot alike, as no predictor can tell them apart.
        while min(table[slot].key ^ key, table[slot].key):
            slot = (slot + ONE) & mask
        scores[owner] += table[slot].weight


@by_reference
class Weights(NamedTuple):
    sieve: np.ndarray
    table: np.ndarray  # feature key -> id
    rows: np.ndarray  # [id, type * columns + column]


def sum_weights(features: np.ndarray, weights: Weights, owners: int) -> np.ndarray:
    rows = np.zeros((owners, weights.rows.shape[1]), np.float32)
    add_weights(features, weights, rows)
    return rows


@kernel
def add_weights(features: np.ndarray, weights: Weights, rows: np.ndarray) -> None:
    """Add each feature's row of weights to its owner's row. The features are used up.

    Three passes, each of which asks for the memory that it will need a few steps later.
    """
    count = 0
    for position in range(len(features)):
        key, owner = features[position].key, features[position].owner
        features[count].key, features[count].owner = key, owner
        count += may_hold(weights.sieve, key)
    found = 0
    for position in range(count):
        expect_key(weights.table, features[min(position + LOOKAHEAD, count - 1)].key)
        feature_id, owner = find(weights.table, features[position].key), features[position].owner
        features[found].key, features[found].owner = feature_id, owner
        found += feature_id != MISSING
    for position in range(found):
        prefetch(
            weights.rows,
            features[min(position + LOOKAHEAD, found - 1)].key * np.uint64(weights.rows.shape[1]),
        )
        add_row(rows[unsigned(features[position].owner)], weights.rows[features[position].key])


@helper
def add_row(total: np.ndarray, row: np.ndarray) -> None:
    """The rows' length is a multiple of LANES."""
    for column in range(0, len(total), LANES):
        add_lanes(total, row, column)

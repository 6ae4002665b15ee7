"""Features as 64-bit keys: how templates emit them, and how keys become scores."""

from typing import NamedTuple

import numpy as np

from jlink_fast.kernels.hashing import MISSING, find, mix
from jlink_fast.kernels.jit import Key, helper, kernel

MAX_OPERANDS = 3
_FIRST, _SECOND, _THIRD = map(np.uint64, (0xE7037ED1A0B428DB, 0x8EBC6AF09C88C6E3, 0x589965CC75374CC3))

# The owner is the word, token, match, span or option that the feature describes.
FEATURE = np.dtype([("key", np.uint64), ("owner", np.int32)])


class Sink(NamedTuple):
    features: np.ndarray
    operands: np.ndarray  # [feature, family and operands]; only training gives it room
    count: np.ndarray  # one element; it runs on past the room, which tells the caller how much to give


def empty_sink(room: int, keep_operands: bool) -> Sink:
    operands = np.empty((room if keep_operands else 0, 1 + MAX_OPERANDS), np.uint64)
    return Sink(np.empty(room, FEATURE), operands, np.zeros(1, np.int64))


@helper
def _feature_key(family: Key, first: Key, second: Key, third: Key) -> Key:
    return mix(family + first * _FIRST + second * _SECOND + third * _THIRD)


@helper
def _emit(sink: Sink, owner: int, family: Key, first: Key, second: Key, third: Key) -> None:
    position = np.uint64(sink.count[0])
    sink.count[0] += 1
    if position < np.uint64(len(sink.features)):
        sink.features[position].key = _feature_key(family, first, second, third)
        sink.features[position].owner = owner
    if position < np.uint64(len(sink.operands)):
        row = sink.operands[position]
        row[0], row[1], row[2], row[3] = family, first, second, third


@helper
def emit(sink: Sink, owner: int, family: Key, first: Key = 0, second: Key = 0, third: Key = 0) -> None:
    """Say that a feature holds of its owner. An operand is a small number or the key of a text."""
    _emit(sink, np.int64(owner), family, np.uint64(first), np.uint64(second), np.uint64(third))


@helper
def magnitude(count: int) -> int:
    """0, 1, 2-3, 4-7 ... as 0, 1, 2, 3 ..."""
    level = 0
    while count >> level:
        level += 1
    return level


@kernel
def key_features(operands: np.ndarray, keys: np.ndarray) -> None:
    for row in range(len(keys)):
        keys[row] = _feature_key(operands[row, 0], operands[row, 1], operands[row, 2], operands[row, 3])


@kernel
def add_weights(features: np.ndarray, table: np.ndarray, weights: np.ndarray, rows: np.ndarray) -> None:
    """Add each feature's row of weights to its owner's row."""
    for feature in features:
        feature_id = find(table, feature.key)
        if feature_id != MISSING:
            add_row(rows[feature.owner], weights[feature_id])


@helper
def add_row(total: np.ndarray, row: np.ndarray) -> None:
    for column in range(len(total)):
        total[column] += row[column]

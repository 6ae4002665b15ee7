"""The index's hash tables, which are built once and only read.

A slot is one 64-bit word: the lower half of a key, and its value plus one. The upper half of the key chooses
where to look, so an absent key passes for a present one about once in a billion look-ups.
"""

import numpy as np

from jlink_fast.runtime.hashing import MISSING, ONE, ZERO, may_hold
from jlink_fast.runtime.instructions import prefetch
from jlink_fast.runtime.jit import Key, frozen, helper, int64, kernel

_HALF = np.uint64(32)
_LOWER_HALF = np.uint64(0xFFFFFFFF)
_MAX_LOAD = 0.85

EMPTY_STATIC_TABLE = frozen(np.zeros(1, np.uint64))


@helper
def _home(table: np.ndarray, key: Key) -> Key:
    return (key >> _HALF) * np.uint64(len(table)) >> _HALF


@helper
def _slot_of(table: np.ndarray, key: Key) -> Key:
    slot = _home(table, key)
    while table[slot] != ZERO and (table[slot] ^ key) & _LOWER_HALF != ZERO:
        slot = slot + ONE if slot + ONE < np.uint64(len(table)) else ZERO
    return slot


@helper
def value_of(table: np.ndarray, key: Key) -> int:
    """The key's value, or MISSING."""
    return int64(table[_slot_of(table, key)] >> _HALF) - 1


@helper
def sieved_value_of(sieve: np.ndarray, table: np.ndarray, key: Key) -> int:
    return value_of(table, key) if may_hold(sieve, key) else MISSING


@helper
def prefetch_value(table: np.ndarray, key: Key) -> None:
    prefetch(table, _home(table, key))


def build_static_table(keys: np.ndarray, values: np.ndarray | None = None) -> np.ndarray:
    """From each of the distinct keys to its value, or else its position. Earlier keys are found sooner."""
    values = np.arange(len(keys), dtype=np.int32) if values is None else np.array(values, np.int32)
    table = np.zeros(int(len(keys) / _MAX_LOAD) + 1, np.uint64)
    _store_all(table, np.array(keys, np.uint64), values)
    return frozen(table)


def values_of(table: np.ndarray, keys: np.ndarray) -> np.ndarray:
    values = np.empty(len(keys), np.int32)
    _read_all(table, np.array(keys, np.uint64), values)
    return values


@kernel
def _store_all(table: np.ndarray, keys: np.ndarray, values: np.ndarray) -> None:
    """Stores each key with its value."""
    for position, key in enumerate(keys):
        prefetch_value(table, keys[min(position + 16, len(keys) - 1)])
        table[_slot_of(table, key)] = np.uint64(values[position] + 1) << _HALF | key & _LOWER_HALF


@kernel
def _read_all(table: np.ndarray, keys: np.ndarray, values: np.ndarray) -> None:
    """Writes each key's value, or MISSING."""
    for position, key in enumerate(keys):
        values[position] = value_of(table, key)

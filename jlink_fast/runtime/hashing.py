"""64-bit hashes of text, and open-addressed tables from a hash to an index.

Equal hashes are taken for equal text: among ten million keys, the odds of any clash are 3 in a million.
"""

import numpy as np
import pyarrow as pa

from jlink_fast.runtime.instructions import leading_zeros, prefetch
from jlink_fast.runtime.jit import Key, frozen, helper, in_numpy, int64, kernel
from jlink_fast.runtime.strings import string_buffers

BYTE_BASE = np.uint64(0x9E3779B97F4A7C15)
WORD_BASE = np.uint64(0xD6E8FEB86659FD93)
ZERO = np.uint64(0)
ONE = np.uint64(1)
MISSING = -1

# `stored` is the value plus one, so that zeroed memory is an empty table.
SLOT = np.dtype([("key", np.uint64), ("stored", np.int32)])


@helper
def mix(key: Key) -> Key:
    """SplitMix64's finaliser: every input bit reaches every output bit."""
    key = key + BYTE_BASE
    key = (key ^ (key >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    key = (key ^ (key >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return key ^ (key >> np.uint64(31))


@helper
def pair_key(key: Key, number: int) -> Key:
    return mix(key + np.uint64(number) * WORD_BASE)


def pair_keys(keys: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """`pair_key` of whole arrays."""
    return in_numpy(mix)(keys.astype(np.uint64) + numbers.astype(np.uint64) * WORD_BASE)


@helper
def polynomial(data: np.ndarray, start: int, end: int) -> Key:
    """p(xy) = p(x) * BYTE_BASE^len(y) + p(y), so joined strings are hashed without joining them."""
    value = ZERO
    for position in range(start, end):
        value = value * BYTE_BASE + np.uint64(data[position])
    return value


@helper
def word_key(data: np.ndarray, start: int, end: int) -> Key:
    return mix(polynomial(data, start, end))


def constant_polynomial(word: str) -> int:
    """`polynomial` in plain Python, for tables that are made on import."""
    return sum(byte * int(BYTE_BASE) ** power for power, byte in enumerate(word.encode()[::-1])) % 2**64


def constant_key(word: str) -> np.uint64:
    with np.errstate(over="ignore"):
        return in_numpy(mix)(np.uint64(constant_polynomial(word)))


@helper
def extend_phrase(phrase: Key, word: Key) -> Key:
    return phrase * WORD_BASE + word


@helper
def _slot_of(table: np.ndarray, key: Key) -> Key:
    mask = np.uint64(len(table) - 1)
    slot = key & mask
    while table[slot].stored != 0 and table[slot].key != key:
        slot = (slot + ONE) & mask
    return slot


@helper
def find(table: np.ndarray, key: Key) -> int:
    return table[_slot_of(table, key)].stored - 1


@helper
def find_or_add(table: np.ndarray, key: Key, value: int) -> int:
    slot = table[_slot_of(table, key)]
    if slot.stored == 0:
        slot.key = key
        slot.stored = value + 1
    return slot.stored - 1


@helper
def replace(table: np.ndarray, key: Key, value: int) -> None:
    """Changes the value of a key that the table already has."""
    table[_slot_of(table, key)].stored = value + 1


@helper
def prefetch_key(table: np.ndarray, key: Key) -> None:
    prefetch(table, key & np.uint64(len(table) - 1))


@helper
def _sieve_bits(key: Key) -> Key:
    return ONE << (key >> np.uint64(58)) | ONE << (key >> np.uint64(52) & np.uint64(63))


@helper
def beside(key: Key) -> Key:
    """A key that has other bits in the same word of a sieve, so that one read tests both."""
    return key ^ np.uint64(0xA5C << 52)


@helper
def may_hold(sieve: np.ndarray, key: Key) -> bool:
    """False only if the key is surely absent.

    A sieve is a Bloom filter that sets two bits of one word. It is small enough to stay in the CPU's cache,
    which its table is not.
    """
    return sieve[key & np.uint64(len(sieve) - 1)] & _sieve_bits(key) == _sieve_bits(key)


@helper
def add_to_sieve(sieve: np.ndarray, key: Key) -> None:
    sieve[key & np.uint64(len(sieve) - 1)] |= _sieve_bits(key)


@helper
def clear_part(table: np.ndarray, capacity: int) -> int:
    """Empties the table's start, to serve as a smaller one, and returns its length.

    A table for one document at a time stays in the CPU's cache, which one for the whole batch would not.
    """
    size = 1 << 64 - leading_zeros(int64(capacity + capacity // 2 + 1))
    for slot in range(size):
        table[slot].stored = 0
    return size


def build_sieve(keys: np.ndarray) -> np.ndarray:
    sieve = np.zeros(1 << (len(keys) // 8).bit_length(), np.uint64)
    np.bitwise_or.at(sieve, keys & np.uint64(len(sieve) - 1), in_numpy(_sieve_bits)(keys))
    return sieve


def empty_table(capacity: int) -> np.ndarray:
    return np.zeros(_slots_for(capacity), SLOT)


def room_for_parts(capacity: int) -> np.ndarray:
    """Memory for `clear_part`. What it never clears is never touched."""
    return np.empty(_slots_for(capacity), SLOT)


def _slots_for(keys: int) -> int:
    """So that the table is at most two thirds full."""
    return 1 << (keys + keys // 2 + 1).bit_length()


def build_table(keys: np.ndarray, values: np.ndarray | None = None, capacity: int = 0) -> np.ndarray:
    """A table from each key to its value, or to its position. The first of equal keys wins."""
    table = empty_table(max(len(keys), capacity))
    stored = np.arange(len(keys)) if values is None else values
    _add_all(table, np.array(keys, np.uint64), np.array(stored, np.int32))
    return table


def find_all(table: np.ndarray, keys: np.ndarray) -> np.ndarray:
    values = np.empty(len(keys), np.int32)
    _find_all(frozen(table), np.array(keys, np.uint64), values)
    return values


class KeyNumbers:
    """Numbers keys from 0, in the order in which they are first added."""

    def __init__(self) -> None:
        self._table, self._count = empty_table(1024), 0

    def __len__(self) -> int:
        return self._count

    def add(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each key's number, and the positions at which the new ones first occur."""
        if 2 * (self._count + len(keys)) > len(self._table):
            used = self._table[self._table["stored"] != 0]
            self._table = empty_table(2 * (self._count + len(keys)))
            _add_all(self._table, used["key"].copy(), used["stored"] - 1)
        numbers, first_seen = np.empty(len(keys), np.int32), np.empty(len(keys), np.int32)
        added = _number_all(self._table, np.array(keys, np.uint64), self._count, numbers, first_seen)
        self._count += added
        return numbers, first_seen[:added]


def phrase_keys(phrases: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """The key of each string, whose words are parted by single spaces."""
    keys = np.empty(len(phrases), np.uint64)
    _hash_phrases(*string_buffers(phrases), keys)
    return keys


@kernel
def _hash_phrases(data: np.ndarray, offsets: np.ndarray, keys: np.ndarray) -> None:
    """Writes the key of each string."""
    for row in range(len(keys)):
        phrase, start, end = ZERO, offsets[row], offsets[row + 1]
        for position in range(start, end + 1):
            if position == end or data[position] == ord(" "):
                phrase = extend_phrase(phrase, word_key(data, start, position))
                start = position + 1
        keys[row] = phrase


@kernel
def _add_all(table: np.ndarray, keys: np.ndarray, values: np.ndarray) -> None:
    """Adds each key with its value, unless the table has that key."""
    for row in range(len(keys)):
        find_or_add(table, keys[row], values[row])


@kernel
def _find_all(table: np.ndarray, keys: np.ndarray, values: np.ndarray) -> None:
    """Writes each key's value, or MISSING."""
    for row in range(len(keys)):
        values[row] = find(table, keys[row])


@kernel
def _number_all(
    table: np.ndarray, keys: np.ndarray, count: int, numbers: np.ndarray, first_seen: np.ndarray
) -> int:
    """Numbers new keys from `count` on, and notes where each first occurs. Returns how many were new."""
    added = 0
    for row in range(len(keys)):
        numbers[row] = find_or_add(table, keys[row], count + added)
        if numbers[row] == count + added:
            first_seen[added] = row
            added += 1
    return added

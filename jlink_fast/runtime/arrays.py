"""Array steps that the parts of the index share."""

import numpy as np


def group_starts(sorted_groups: np.ndarray, group_count: int) -> np.ndarray:
    starts = np.zeros(group_count + 1, np.int32)
    np.cumsum(np.bincount(sorted_groups, minlength=group_count), out=starts[1:])
    return starts


def longest_range(starts: np.ndarray) -> int:
    return int(starts[-1] - starts[0] if len(starts) == 2 else (starts[1:] - starts[:-1]).max(initial=0))


def is_new(*sorted_columns: np.ndarray) -> np.ndarray:
    """Which rows differ from the row before."""
    differs = np.zeros(len(sorted_columns[0]), np.bool_)
    differs[:1] = True
    for column in sorted_columns:
        differs[1:] |= column[1:] != column[:-1]
    return differs


def rank_in_group(sorted_groups: np.ndarray) -> np.ndarray:
    rows = np.arange(len(sorted_groups))
    return rows - np.maximum.accumulate(np.where(is_new(sorted_groups), rows, 0))


def expand(starts: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For every member of the given groups: its group's position in `groups`, and its own position."""
    sizes = starts[groups + 1] - starts[groups]
    owners = np.repeat(np.arange(len(groups)), sizes)
    return owners, np.arange(len(owners)) + (starts[groups + 1] - np.cumsum(sizes, dtype=np.int64))[owners]


def records(dtype: np.dtype, **columns: np.ndarray) -> np.ndarray:
    array = np.zeros(len(next(iter(columns.values()))), dtype)
    for field, values in columns.items():
        array[field] = values
    return array


def distinct_pairs(groups: np.ndarray, members: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """In order. Both are below 2^31."""
    pairs = sorted_distinct(groups.astype(np.int64) << 32 | members)
    return pairs >> 32, (pairs & 0xFFFFFFFF).astype(np.int32)


def distinct_rows(*arrays: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of the arrays' rows side by side: the first of each distinct one, and each row's number among those.

    A row of zeros gets the number 0.
    """
    joined = np.hstack([array.reshape(len(array), np.prod(array.shape[1:])) for array in arrays])
    rows = joined.view(f"V{joined.itemsize * joined.shape[1]}").ravel()
    _, firsts, numbers = np.unique(rows, return_index=True, return_inverse=True)
    return firsts, numbers.astype(np.int32)


def sorted_distinct(values: np.ndarray) -> np.ndarray:
    """Several times faster than `np.unique`, which hashes."""
    values = np.sort(values)
    return values[is_new(values)]


def inverse_order(order: np.ndarray) -> np.ndarray:
    positions = np.empty_like(order)
    positions[order] = np.arange(len(order))
    return positions

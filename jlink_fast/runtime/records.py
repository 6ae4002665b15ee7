"""Moving records as plain bytes. NumPy would copy them field by field, and hold the GIL meanwhile."""

import numpy as np

from jlink_fast.runtime.jit import kernel

_FEW = 512


def taken(records: np.ndarray, positions: np.ndarray) -> np.ndarray:
    if len(positions) < _FEW:  # then the views cost more than the copy
        return records.take(positions)
    words = records.view(np.uint32).reshape(len(records), records.itemsize // 4)
    return words.take(positions, axis=0).view(records.dtype).reshape(-1)


def inserted(records: np.ndarray, places: np.ndarray, added: np.ndarray) -> np.ndarray:
    """Like `np.insert`, for sorted `places`."""
    if not len(added):
        return records
    joined = np.empty(len(records) + len(added), records.dtype)
    _insert(records, places.astype(np.int64), added, joined)
    return joined


@kernel
def _insert(rows: np.ndarray, places: np.ndarray, added: np.ndarray, joined: np.ndarray) -> None:
    """Copies the rows, with each added one before the row at its place."""
    row = 0
    for number in range(len(places) + 1):
        end = places[number] if number < len(places) else len(rows)
        while row < end:
            joined[row + number] = rows[row]
            row += 1
        if number < len(places):
            joined[row + number] = added[number]

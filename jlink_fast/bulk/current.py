"""Which rows of a dataset's history are its current state, at some 40 bytes a row."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

COLUMNS = ["doc_id", "version", "deleted"]

_VERSION_BITS = 16
_PLAIN_NUMBER = "^[1-9][0-9]{0,13}$"  # no leading zero, and small enough to share 63 bits with a version


def current_rows(parts: Iterable[pa.Table]) -> list[np.ndarray]:
    """For each citations part of NLM's files, in their order, a mask of its rows that are current."""
    keys, deleted, sizes = _read(parts)
    order = np.argsort(keys, kind="stable")
    keys = keys[order]
    # The last record of each id and version is kept, unless it is a deletion.
    is_alive = _is_last(keys) & ~deleted[order]
    order = order[is_alive]
    keys = keys[is_alive]
    keys >>= _VERSION_BITS
    is_current = np.zeros(len(deleted), bool)
    is_current[order[_is_last(keys)]] = True
    return np.split(is_current, np.cumsum(sizes))[:-1]


def rows_that_share_an_id(parts: Iterable[pa.Table]) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each part, the rows whose id another row has too, and a number for each one's id.

    Deleted rows are passed over.
    """
    keys, deleted, sizes = _read(parts)
    keys >>= _VERSION_BITS
    ids = np.sort(keys[~deleted])
    rows = np.flatnonzero(np.isin(keys, ids[~_is_last(ids)]) & ~deleted)
    ends = np.cumsum(sizes)
    of_parts = np.split(rows, np.searchsorted(rows, ends))[:-1]
    return [(own - first, keys[own]) for own, first in zip(of_parts, ends - sizes, strict=True)]


def _is_last(sorted_keys: np.ndarray) -> np.ndarray:
    is_last = np.ones(len(sorted_keys), bool)
    is_last[:-1] = sorted_keys[:-1] != sorted_keys[1:]
    return is_last


def _read(parts: Iterable[pa.Table]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each row's id and version as one integer, whether it is a deletion, and the parts' sizes."""
    keys, deleted, other_ids = [np.empty(0, np.int64)], [np.empty(0, bool)], []
    for part in parts:
        is_number = pc.match_substring_regex(part["doc_id"], _PLAIN_NUMBER)
        numbers = pc.if_else(is_number, part["doc_id"], "0").cast(pa.int64()).to_numpy()
        versions = part["version"].fill_null(-1).to_numpy().astype(np.int64) + 1
        keys.append((numbers << _VERSION_BITS) + versions)
        deleted.append(part["deleted"].to_numpy())
        other_ids += part["doc_id"].filter(pc.invert(is_number)).cast(pa.large_string()).chunks
    all_keys = np.concatenate(keys)
    # Ids that are not PMIDs have been 0 until now. Number them downwards from 0.
    codes = pa.chunked_array(other_ids, pa.large_string()).combine_chunks().dictionary_encode().indices
    all_keys[all_keys < 1 << _VERSION_BITS] -= codes.to_numpy().astype(np.int64) << _VERSION_BITS
    return all_keys, np.concatenate(deleted), np.array([len(each) for each in keys[1:]], np.int64)

"""How the spans of a batch's rows lie to each other."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from jlink_fast.kinds.added import NAMED, keep_apart
from jlink_fast.results import DOCUMENT_ROW, END_BYTE, START_BYTE
from jlink_fast.runtime.arrays import records, sorted_distinct


class Spans(NamedTuple):
    """A place is a byte of the batch, or a document's row shifted by 32 bits plus a character."""

    starts: np.ndarray
    ends: np.ndarray

    @classmethod
    def of(cls, rows: pa.Table) -> "Spans":
        documents = rows[DOCUMENT_ROW].to_numpy().astype(np.int64) << 32
        return cls(documents + rows["start_char"].to_numpy(), documents + rows["end_char"].to_numpy())

    @classmethod
    def in_bytes(cls, rows: pa.Table) -> "Spans":
        return cls(rows[START_BYTE].to_numpy(), rows[END_BYTE].to_numpy())

    def take(self, chosen: np.ndarray) -> "Spans":
        return Spans(self.starts[chosen], self.ends[chosen])

    def reach(self, places: np.ndarray) -> np.ndarray:
        """For each place, the furthest end of the spans that start before it; -1 if none does."""
        order = np.argsort(self.starts)
        furthest = np.append(-1, np.maximum.accumulate(self.ends[order]))
        return furthest[np.searchsorted(self.starts[order], places)]

    def inside_longer(self, others: "Spans") -> np.ndarray:
        return (others.reach(self.starts) >= self.ends) | (others.reach(self.starts + 1) > self.ends)

    def clash_with(self, apart: "Spans") -> np.ndarray:
        """Which spans overlap one of `apart` without being longer and around it. Those never overlap."""
        starts, ends = np.sort(apart.starts), np.sort(apart.ends)
        overlapped = np.searchsorted(starts, self.ends) - np.searchsorted(ends, self.starts, "right")
        first = np.searchsorted(starts, self.starts)
        enclosed = np.maximum(np.searchsorted(ends, self.ends, "right") - first, 0)
        is_same = (np.append(starts, -1)[first] == self.starts) & (np.append(ends, -1)[first] == self.ends)
        return is_same | (overlapped > enclosed)

    def longest_apart(self) -> np.ndarray:
        """Which spans remain if the longest are taken first, and none that overlaps a taken one."""
        edges = sorted_distinct(np.concatenate(self))
        pieces = records(
            NAMED, first=np.searchsorted(edges, self.starts), last=np.searchsorted(edges, self.ends) - 1
        )
        order, is_kept = np.lexsort((self.starts, self.starts - self.ends)), np.zeros(len(pieces), np.bool_)
        keep_apart(pieces, order, np.zeros((len(edges), 1), np.bool_), is_kept)
        return is_kept

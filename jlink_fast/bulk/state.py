"""A dataset's current documents, in an order that does not depend on which parts hold them."""

import functools
from collections import Counter
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from jlink_fast.bulk import current, names
from jlink_fast.bulk.catalog import Entry, by_part
from jlink_fast.bulk.dataset import Dataset
from jlink_fast.bulk.shared_ids import tell_apart
from jlink_fast.bulk.stored import Batch, Progress, StoredPart

_PARTS_IN_MEMORY = 16


class State:
    def __init__(self, dataset: Dataset, entries: list[Entry], has_text: bool, show: Progress) -> None:
        self._entries = sorted(entries, key=lambda entry: (names.file_order(entry.name), entry.key))
        self._parts = {
            name: StoredPart(dataset.part(name), own) for name, own in by_part(self._entries).items()
        }
        of_nlm = [part for part in self._parts.values() if part.is_nlm]
        others = [part for part in self._parts.values() if not part.is_nlm]

        def histories(parts: list[StoredPart]) -> Iterator[pa.Table]:
            for done, part in enumerate(parts):
                show("Finding the current citations", done, len(parts))
                yield part.history()

        for part, is_current in zip(of_nlm, current.current_rows(histories(of_nlm)), strict=True):
            part.is_current = is_current
        for part, history in zip(others, histories(others), strict=True):
            deleted = history["deleted"].to_numpy()
            for entry in part.entries:
                part.is_current[entry.rows] = ~deleted[entry.rows]
        if others:
            tell_apart(of_nlm + others, [entry.key for entry in self._entries], has_text)
        self.documents = sum(int(part.is_current.sum()) for part in self._parts.values())

    def batches(self, mention_columns: pa.Schema, more: list[str], show: Progress) -> Iterator[Batch]:
        """A part is streamed, unless its small inputs take turns with those of other parts."""

        @functools.lru_cache(_PARTS_IN_MEMORY)
        def read(name: str) -> list[Batch]:
            part = self._parts[name]
            return list(part.batches(part.is_current, mention_columns, more))

        stretches = self._stretches()
        visits = Counter(name for name, _, _ in stretches)
        for done, (name, start, end) in enumerate(stretches):
            show("Exporting", done, len(stretches))
            part = self._parts[name]
            count = int(part.is_current[start:end].sum())
            if count and visits[name] == 1:
                yield from part.batches(part.is_current, mention_columns, more)
            elif count:
                yield from _documents_of(read(name), int(part.is_current[:start].sum()), count)

    def _stretches(self) -> list[tuple[str, int, int]]:
        """The part, first row and end of each run of inputs whose rows follow each other."""
        stretches: list[tuple[str, int, int]] = []
        for entry in self._entries:
            start = entry.rows.start
            if stretches and stretches[-1][0] == entry.part and stretches[-1][2] == start:
                start = stretches.pop()[1]
            stretches.append((entry.part, start, entry.rows.stop))
        return stretches


def _documents_of(batches: list[Batch], first: int, count: int) -> Iterator[Batch]:
    for documents, mentions, rows in batches:
        start, end = max(first, 0), min(first + count, len(documents))
        if start < end:
            low, high = np.searchsorted(rows, [start, end])
            yield documents[start:end], mentions[low:high], rows[low:high] - start
        first -= len(documents)

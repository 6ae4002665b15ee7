"""Where a document's concepts stand in their vocabulary. A text relates the narrowest one that it names."""

import numpy as np

from jlink_fast.lexicon.dictionary import Dictionary
from jlink_fast.runtime.hashing import MISSING, build_table, find_all, pair_keys

_MAX_LEVELS = 5


class Hierarchy:
    def __init__(self, dictionary: Dictionary) -> None:
        known = dictionary.concepts
        self._rows = build_table(known["key"])
        # One more row stands for a concept that the vocabulary lacks, such as a variant.
        self._branches = np.append(dictionary.branch_keys[known["branch"]], np.uint64(0))
        self._parents = np.append(
            np.column_stack([known["parent"], known["other_parent"]]), [[MISSING] * 2], 0
        )
        self._children = np.bincount(self._parents[self._parents != MISSING], minlength=len(self._parents))

    def describe(self, concepts: np.ndarray, documents: np.ndarray) -> None:
        """Fills in each concept's `branch`, `children`, `narrower` and `broader`."""
        rows, counts = find_all(self._rows, concepts["key"]), concepts["count"]
        concepts["branch"], concepts["children"] = self._branches[rows], self._children[rows]
        in_document = build_table(pair_keys(rows, documents << 32))
        owners = np.arange(len(concepts))
        for _ in range(_MAX_LEVELS):
            rows, owners = self._parents[rows].ravel(), owners.repeat(2)
            rows, owners = rows[rows != MISSING], owners[rows != MISSING]
            above = find_all(in_document, pair_keys(rows, documents[owners] << 32))
            above, below = above[above != MISSING], owners[above != MISSING]
            np.maximum.at(concepts["narrower"], above, counts[below])
            np.maximum.at(concepts["broader"], below, counts[above])

"""Counts as the small numbers that features take."""

import numpy as np

from jlink_fast.lexicon.dictionary import ANNOTATED, SEEN, UNSUITABLE, Dictionary, is_known_as, name_row
from jlink_fast.runtime.hashing import MISSING
from jlink_fast.runtime.instructions import leading_zeros
from jlink_fast.runtime.jit import helper, int64


@helper
def magnitude(count: int) -> int:
    """0, 1, 2-3, 4-7 ... as 0, 1, 2, 3 ..."""
    return 64 - leading_zeros(int64(count))


@helper
def share_level(part: int, whole: int) -> int:
    """0 for none, then 1 to 4 for under 20%, 50%, 85% and the rest."""
    return (part > 0) * (1 + (5 * part >= whole) + (2 * part >= whole) + (20 * part >= 17 * whole))


@helper
def prior_level(counts: np.ndarray) -> int:
    """The tens say how many training documents hold the text, the units what share annotates it."""
    seen = int64(max(counts[SEEN], counts[ANNOTATED]))
    return 10 * min(magnitude(seen), 3) + share_level(int64(counts[ANNOTATED]), seen)


@helper
def unsuitable_level(counts: np.ndarray) -> int:
    """The same of the documents that annotate the text, and the share that give it no concept."""
    annotated = int64(counts[ANNOTATED])
    return 10 * min(magnitude(annotated), 3) + share_level(int64(counts[UNSUITABLE]), annotated)


@helper
def name_level(dictionary: Dictionary, name: int, entity_type: int) -> int:
    """0 for no name of this type; else the hundreds give its grade, and the rest its prior."""
    if name == MISSING:
        return 0
    grade = int64(dictionary.name_grades[name, entity_type])
    level = 100 * (grade + 1) + prior_level(dictionary.name_counts[name_row(dictionary, name), entity_type])
    return level * is_known_as(dictionary, name, entity_type)

"""Known names inside a longer string, such as "migraine" in "recurrent migraine attacks"."""

import numpy as np

from jlink_fast.lexicon.dictionary import ANNOTATED, CORPUS_ONLY, SEEN, counts_of_names
from jlink_fast.lexicon.index import Index
from jlink_fast.lexicon.matches import look_up
from jlink_fast.lexicon.retrieve import UNKNOWN_WEIGHT
from jlink_fast.linking.readings import Readings
from jlink_fast.linking.words import Words
from jlink_fast.runtime.arrays import rank_in_group
from jlink_fast.runtime.hashing import MISSING
from jlink_fast.runtime.strings import slice_strings
from jlink_fast.text.tokenise import Text

_MAX_PARTS = 3  # of one reading
_MAX_LOST_WORDS = 6


def list_parts(readings: Readings, text: Text, words: Words, index: Index, types: np.ndarray) -> Readings:
    """`text` and `words` are those of the readings."""
    dictionary = index.dictionary
    matches = look_up(text, dictionary).matches
    matches = matches[matches["name"] != MISSING]
    counts = counts_of_names(dictionary, matches["name"])[:, :, ANNOTATED]
    is_known = (dictionary.name_grades[matches["name"]] != CORPUS_ONLY) | (counts > 0)
    matches = matches[is_known[:, types].any(axis=1)]
    firsts, ends = (
        np.searchsorted(words.tokens, matches["first"]),
        np.searchsorted(words.tokens, matches["last"]) + 1,
    )
    owners = words.names[firsts]

    def outside(values: np.ndarray) -> np.ndarray:
        """For each match, the sum over the reading's other words."""
        sums = np.append(0, np.cumsum(values * ~words.records["is_stop"], dtype=np.int64))
        return sums[words.starts[owners + 1]] - sums[ends] + sums[firsts] - sums[words.starts[owners]]

    own, rows = words.records, readings.rows.take(owners)
    weights = np.where(own["term"] == MISSING, UNKNOWN_WEIGHT, index.retrieval.term_weights[own["term"]])
    weights, counts = _in_thousandths(weights), index.terms.counts[own["counted"]][:, types]
    totals = np.bincount(words.names, weights * ~own["is_stop"], len(readings.rows))
    # A word that no corpus has is taken to matter.
    in_mentions = ((counts[..., ANNOTATED] + 1) / (counts[..., SEEN] + 1)).max(axis=1, initial=0).clip(max=1)
    rows["is_part"], rows["lost_weight"] = True, outside(weights) / np.maximum(totals[owners], 1)
    rows["lost_meaning"] = outside(_in_thousandths(in_mentions)) / 1000
    rows["loses_last_word"] = ends < words.starts[owners + 1]
    rows["loses_code"] = outside(own["is_code"]) > 0

    # An unknown word may be the name that is meant, so it is never left out.
    lost, unknown = outside(np.ones(len(own), np.int64)), outside((own["term"] == MISSING) & ~own["is_code"])
    order = np.lexsort((rows["lost_weight"], owners))
    order = order[(lost[order] > 0) & (lost[order] <= _MAX_LOST_WORDS) & (unknown[order] == 0)]
    order = order[rank_in_group(owners[order]) < _MAX_PARTS]
    starts, stops = text.tokens["start"][matches["first"][order]], text.tokens["end"][matches["last"][order]]
    return Readings(slice_strings(text.data, starts, stops), rows[order])


def _in_thousandths(values: np.ndarray) -> np.ndarray:
    """Whole numbers add up exactly, so that a name's score does not depend on the names before it."""
    return np.round(1000 * values).astype(np.int64)

"""Names that a user has added to a trained type, or has taught it with corrected labels.

The proposer has no weight for a whole name, so it cannot learn one without changing its view of others. A
taught name therefore always enters the lattice, where the joint weights decide. An added name needs no
weights: it takes its place from every span but a longer name that is likely too.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from jlink_fast.lattice.options import UNLINKED
from jlink_fast.lattice.propose import PROPOSAL
from jlink_fast.lattice.spans import Lattice
from jlink_fast.lattice.vetoes import is_accident
from jlink_fast.lexicon.counts import find_names
from jlink_fast.lexicon.dictionary import ANNOTATED, SEEN, Dictionary, name_row
from jlink_fast.lexicon.index import Index
from jlink_fast.lexicon.names import clean_names
from jlink_fast.model.weights import UnsoundTableError
from jlink_fast.runtime.arrays import is_new, records
from jlink_fast.runtime.hashing import MISSING
from jlink_fast.runtime.jit import Record, boolean, helper, int64, kernel
from jlink_fast.text.tokenise import Text, is_inside_a_word

TAUGHT = pa.schema([("text", pa.string()), ("type", pa.string())])
IS_TAUGHT, IS_ADDED = 1, 2
_TAUGHT_PROBABILITY = 0.4  # below a half, because the lattice relies on likelier spans not overlapping
_ADDED_PROBABILITY = 0.95
_BONUS = 16.0  # more than the weights ever hold against a span


def mark_users_names(taught: pa.Table, index: Index, types: Sequence[str]) -> np.ndarray | None:
    """[name, type]: the two bits, or None if no name has one. The last row is for later names and MISSING."""
    dictionary = index.dictionary
    if not (len(taught) or len(dictionary.users_entries)):
        return None
    taught_types = pc.index_in(taught["type"], pa.array(types))
    if taught_types.null_count or taught["text"].null_count:
        raise UnsoundTableError("a taught name is missing, or is of a type that the model lacks")
    names = find_names(index, clean_names(taught["text"], index.language).keys["name"])
    added = np.searchsorted(dictionary.name_starts, dictionary.users_entries, "right") - 1
    marks = np.zeros((max(names.max(initial=0), added.max(initial=0)) + 2, len(types)), np.uint8)
    marks[names[names != MISSING], taught_types.to_numpy()[names != MISSING]] = IS_TAUGHT
    marks[added, dictionary.entries["type"][dictionary.users_entries]] |= IS_ADDED
    return marks


def marks_of(marks: np.ndarray, names: np.ndarray) -> np.ndarray:
    """[place in `names`, type]"""
    return marks[np.minimum(names, len(marks) - 1)]


def with_users_names(
    text: Text,
    dictionary: Dictionary,
    matches: np.ndarray,
    proposals: np.ndarray,
    marks: np.ndarray,
    vouching: int,
) -> np.ndarray:
    """`vouching` is how many documents of the corpora a user's word outweighs."""
    found = marks_of(marks, matches["name"])
    own, types = np.nonzero(found)
    if not len(own):
        return proposals
    named = records(PROPOSAL, first=matches["first"][own], last=matches["last"][own], type=types, match=own)
    named["probability"], named["is_users"] = _TAUGHT_PROBABILITY, found[own, types] & IS_ADDED
    longest_first, is_taken = (
        np.argsort(named["first"] - named["last"], kind="stable"),
        np.zeros(len(text.tokens), np.bool_),
    )
    holders = np.full(len(text.tokens), MISSING, np.int32)
    _place_added_names(
        text, dictionary, matches, proposals, vouching, longest_first, named, holders, is_taken
    )
    named = named.compress(named["is_users"] | (found[own, types] & IS_TAUGHT != 0))
    joined, taken_before = np.concatenate([proposals, named], dtype=PROPOSAL), np.append(0, is_taken.cumsum())
    joined = joined.compress(
        joined["is_users"] | (taken_before[joined["first"]] == taken_before[joined["last"] + 1])
    )
    order = np.lexsort((-joined["probability"], joined["type"], joined["last"], joined["first"]))
    kept = order[is_new(*(joined[field][order] for field in ("first", "last", "type")))]
    # The proposer's own order stays, so that ties are broken as they would be without these names.
    return joined.take(kept[np.lexsort((kept, joined["first"][kept]))])


def users_bonuses(lattice: Lattice) -> np.ndarray:
    """By option. A gene may still be left unlinked for its species, so FOREIGN gets the bonus too."""
    return _BONUS * (
        lattice.spans["is_users"][lattice.options["span"]] & (lattice.options["way"] != UNLINKED)
    )


@kernel
def _place_added_names(
    text: Text,
    dictionary: Dictionary,
    matches: np.ndarray,
    proposals: np.ndarray,
    vouching: int,
    order: np.ndarray,
    named: np.ndarray,
    holders: np.ndarray,
    is_taken: np.ndarray,
) -> None:
    """Leaves `is_users` set in those of `named` that win their tokens, and marks these in `is_taken`.

    `holders` has room for the likely name that covers each token.
    """
    for proposal in proposals:
        if proposal.probability > 0.5 and proposal.match != MISSING:
            for token in range(proposal.first, proposal.last + 1):
                holders[token] = proposal.match
    for number in order:
        own, match = named[number], matches[named[number].match]
        if holders[own.first] != MISSING:
            holder = matches[holders[own.first]]
            own.is_users &= holder.last < own.last or holder.last - holder.first == own.last - own.first
        counts = dictionary.name_counts[name_row(dictionary, int64(match.name)), own.type]
        # The corpora may know the name mostly in another sense, as they do "lead".
        own.is_users &= counts[SEEN] - counts[ANNOTATED] <= counts[ANNOTATED] + vouching
        own.is_users &= _is_plain_use(text, dictionary, match, int64(own.type))
        for token in range(own.first, own.last + 1):
            own.is_users &= not is_taken[token]
        if own.is_users:
            own.probability = _ADDED_PROBABILITY
            for token in range(own.first, own.last + 1):
                is_taken[token] = True


@helper
def _is_plain_use(text: Text, dictionary: Dictionary, match: Record, entity_type: int) -> bool:
    """Whether the words are the name itself: no part of a word, and no short form that their text defines."""
    first, last = int64(match.first), int64(match.last)
    if match.definition != MISSING or is_inside_a_word(text, first, last):
        return False
    return not is_accident(text, dictionary, match, entity_type, boolean(True))

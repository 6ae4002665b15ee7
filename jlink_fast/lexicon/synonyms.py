"""The synonym lexicon: pairs of terms by which two names of one concept differ."""

from typing import NamedTuple

import numpy as np

from jlink_fast.lexicon.dictionary import SWAP
from jlink_fast.rules import Thresholds
from jlink_fast.runtime.arrays import expand, group_starts, is_new, rank_in_group, records
from jlink_fast.runtime.hashing import MISSING, build_table, find_all, pair_keys

_MAX_TRIED_NAMES, _MAX_SYNONYMS_IN_A_PLACE = 200, 3
_MAX_ALTERNATIVES = 12  # each name is paired with at most this many that differ in the same place


def mine_swaps(
    concepts: np.ndarray,
    rests: np.ndarray,
    terms: np.ndarray,
    concept_types: np.ndarray,
    type_count: int,
    stem_keys: np.ndarray,
    is_generic: np.ndarray,
    is_number: np.ndarray,
    thresholds: Thresholds,
) -> tuple[np.ndarray, np.ndarray]:
    """Where each term's swaps start, and the swaps.

    The first three arguments have a row for each term of each name; `rests` keys the name's other terms.
    """
    places = np.unique(pair_keys(rests, concepts), return_inverse=True)[1]
    order = np.argsort(places << 32 | terms)  # which is much faster than a sort by three keys
    order = order[is_new(concepts[order], rests[order], terms[order])]
    concepts, terms = concepts[order], terms[order].astype(np.int64)
    rests = rests[order]
    places, is_whole = np.cumsum(is_new(concepts, rests)), rests == 0
    near = [np.flatnonzero(places[step:] == places[:-step]) for step in range(1, _MAX_ALTERNATIVES)]
    one = np.concatenate(near)
    other = np.concatenate([rows + step for step, rows in enumerate(near, 1)])
    one, other = np.concatenate([one, other]), np.concatenate([other, one])
    is_useful = (
        np.bincount(terms[~is_whole], minlength=len(stem_keys))[terms[other]] >= thresholds.min_swap_uses
    )
    is_useful |= ~is_whole[one]
    if thresholds.min_swap_agreement:
        # Many words in one place are a list of kinds: "auditory", "olfactory" or "visual hallucination".
        is_useful &= is_whole[one] | (np.bincount(places)[places[one]] <= _MAX_SYNONYMS_IN_A_PLACE)
    one, other = one[is_useful], other[is_useful]

    term_count = len(stem_keys)
    pairs = (terms[one] * type_count + concept_types[concepts[one]]) * term_count + terms[other]
    order, of_whole_names = np.lexsort((concepts[one], pairs)), pairs[is_whole[one]]
    distinct = pairs[order][is_new(pairs[order], concepts[one][order])]
    pairs, attested = np.unique(distinct, return_counts=True)
    # Two whole names of one word each ("bleeding", "hemorrhage") need no second concept to attest them.
    attested[np.isin(pairs, of_whole_names, kind="sort")] += thresholds.min_swap_concepts - 1
    lists, replacements = np.divmod(pairs, max(term_count, 1))

    kept = np.flatnonzero(attested >= thresholds.min_swap_concepts)
    if thresholds.min_swap_agreement:  # a generic word only makes a name more general, so it needs no test
        uses = _Uses(terms * type_count + concept_types[concepts], rests, concepts)
        agreement = _agreement(uses, lists[kept], replacements[kept] * type_count + lists[kept] % type_count)
        kept = kept[(agreement >= thresholds.min_swap_agreement) | is_generic[replacements[kept]]]
        kept = kept[~(is_number[lists[kept] // type_count] & is_number[replacements[kept]])]
    kept = kept[np.lexsort((-attested[kept], lists[kept]))]
    kept = kept[rank_in_group(lists[kept]) < thresholds.max_swaps]
    swaps = records(
        SWAP, stem_key=stem_keys[replacements[kept]], concepts=attested[kept], type=lists[kept] % type_count
    )
    return group_starts(lists[kept] // type_count, term_count), swaps


class _Uses(NamedTuple):
    """A row for each term of each name."""

    terms: np.ndarray  # term * types + type
    rests: np.ndarray
    concepts: np.ndarray


def _agreement(uses: _Uses, terms: np.ndarray, replacements: np.ndarray) -> np.ndarray:
    """For each swap: of the names that it turns into names, the share that keep their concept.

    "Olfactory" and "auditory" stand for each other in a few names, but they tell many more concepts apart.
    """
    order = np.argsort(uses.terms, kind="stable")
    starts = group_starts(uses.terms[order], max(uses.terms.max(initial=0), replacements.max(initial=0)) + 1)
    sizes = np.diff(starts)
    # The names of the rarer term are tried with the other in its place.
    is_rarer = sizes[terms] <= sizes[replacements]
    rarer, other = np.where(is_rarer, terms, replacements), np.where(is_rarer, replacements, terms)
    bounds = np.column_stack([starts[rarer], starts[rarer] + np.minimum(sizes[rarer], _MAX_TRIED_NAMES)])
    swaps, tried = expand(bounds.ravel(), 2 * np.arange(len(terms)))
    names, changed = pair_keys(uses.rests, uses.terms), pair_keys(uses.rests[order[tried]], other[swaps])
    is_name = find_all(build_table(names), changed) != MISSING
    entries = build_table(pair_keys(names, uses.concepts))
    is_same = find_all(entries, pair_keys(changed, uses.concepts[order[tried]])) != MISSING
    return (np.bincount(swaps, is_same, len(terms)) + 1) / (np.bincount(swaps, is_name, len(terms)) + 1)

"""The index for approximate retrieval: from a term to the bags that hold it."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from jlink_fast.lexicon.retrieve import (
    MAX_BAG_TERMS,
    TYPED_TERM,
    UNKNOWN_WEIGHT,
    UNLISTED,
    WEIGHT_UNITS,
    Retrieval,
)
from jlink_fast.runtime.arrays import expand, group_starts, inverse_order, is_new, rank_in_group, records
from jlink_fast.runtime.strings import string_buffers


def build_retrieval(
    bag_numbers: np.ndarray,
    bag_terms: pa.ListArray,
    bag_has_type: np.ndarray,
    bag_is_listed: np.ndarray,
    stem_keys: np.ndarray,
    stems: pa.Array,
    is_code: np.ndarray,
    is_generic: np.ndarray,
    max_postings: int,
) -> Retrieval:
    starts, terms = bag_terms.offsets.to_numpy(), bag_terms.values.to_numpy()
    term_count, type_count = len(stem_keys), bag_has_type.shape[1]
    is_short = np.diff(starts) <= MAX_BAG_TERMS
    typed_bags, types = np.nonzero(bag_has_type & is_short[:, None])
    owners, positions = expand(starts, typed_bags)
    lists, postings = terms[positions].astype(np.int64) * type_count + types[owners], typed_bags[owners]

    # Inverse frequency, in the type where the term is commonest.
    frequencies = np.bincount(lists, minlength=term_count * type_count).reshape(term_count, type_count)
    shares = (frequencies / (bag_has_type.sum(axis=0) + 1)).max(axis=1)
    weights = -np.log(np.maximum(shares, np.exp(-UNKNOWN_WEIGHT))).astype(np.float32)

    owners, _ = expand(starts, np.arange(len(bag_terms)))
    bag_weights = np.round(WEIGHT_UNITS * np.bincount(owners, weights[terms], len(bag_terms)))

    order = np.argsort(lists << 32 | inverse_order(np.argsort(bag_weights, kind="stable"))[postings])
    order = order[is_new(lists[order], postings[order])]
    # The lightest bags are kept, which are the likeliest to be similar.
    order = order[rank_in_group(lists[order]) < max_postings]
    lists, postings = lists[order], postings[order]
    bags, places = _lay_out_bags(
        starts, terms, bag_weights, bag_numbers, np.flatnonzero(np.bincount(postings))
    )
    stem_bytes, stem_starts = string_buffers(stems)
    alphabetical, type_sizes = _alphabetical(stems, frequencies > 0), (frequencies > 0).sum(axis=0)
    list_numbers = np.cumsum(frequencies > 0) - 1  # by term * types + type
    own_lists = list_numbers[
        alphabetical.astype(np.int64) * type_count + np.repeat(np.arange(type_count), type_sizes)
    ]
    return Retrieval(
        stem_keys=stem_keys,
        stem_starts=stem_starts.astype(np.int32),
        stems=stem_bytes,
        is_code=is_code,
        is_generic=is_generic,
        term_weights=weights,
        type_starts=np.concatenate([[0], np.cumsum(type_sizes)]),
        alphabetical=records(TYPED_TERM, term=alphabetical.ravel(), posting_list=own_lists.ravel()).reshape(
            2, -1
        ),
        openings=_openings(stem_bytes, stem_starts, alphabetical),
        posting_starts=group_starts(list_numbers[lists], type_sizes.sum()),
        postings=(places[postings] + UNLISTED * ~bag_is_listed[postings, lists % type_count]).astype(
            np.int32
        ),
        bags=bags,
    )


def _lay_out_bags(
    starts: np.ndarray, terms: np.ndarray, weights: np.ndarray, numbers: np.ndarray, kept: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """`Retrieval.bags` of the `kept` bags, and each bag's place there."""
    sizes, places = np.diff(starts)[kept] + 2, np.zeros(len(weights), np.int64)
    places[kept] = np.cumsum(sizes) - sizes
    bags, (owners, positions) = np.empty(sizes.sum(), np.int32), expand(starts, kept)
    bags[places[kept]], bags[places[kept] + sizes - 1] = weights[kept], ~numbers[kept]
    bags[np.arange(len(owners)) + 2 * owners + 1] = terms[positions]
    return bags, places


def _alphabetical(stems: pa.Array, term_has_type: np.ndarray) -> np.ndarray:
    """Each type's terms in byte order, read forwards and read backwards."""
    spelled = stems.cast(pa.large_binary())
    orders = [pc.sort_indices(each).to_numpy() for each in (spelled, pc.binary_reverse(spelled))]
    rows = [np.concatenate([order[has_type[order]] for has_type in term_has_type.T]) for order in orders]
    return np.array(rows, np.int32)


def _openings(stems: np.ndarray, starts: np.ndarray, alphabetical: np.ndarray) -> np.ndarray:
    openings = np.zeros(alphabetical.shape, np.uint64)
    origins, lengths = (
        np.array([starts[alphabetical[0]], starts[alphabetical[1] + 1] - 1]),
        np.diff(starts)[alphabetical],
    )
    for place in range(8):
        positions = origins + np.array([[place], [-place]])
        openings = openings << np.uint64(8) | stems.take(positions, mode="clip") * (place < lengths)
    return openings

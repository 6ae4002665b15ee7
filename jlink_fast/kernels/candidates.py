"""The options of each span: no concept, or a concept with the way that it was found."""

import numpy as np

from jlink_fast.kernels.dictionary import Bags, Dictionary, Terms, is_entry_of
from jlink_fast.kernels.hashing import MISSING, ZERO, find
from jlink_fast.kernels.jit import FULL, Record, helper, int64, kernel, record
from jlink_fast.kernels.retrieve import Hits
from jlink_fast.kernels.tokenise import Text

EXACT, REORDERED, SWAPPED, RETRIEVED, UNLINKED = range(5)
NO_CONCEPT = -1
MAX_OPTIONS = 24  # for one span

OPTION = record(
    dropped=np.uint64,  # the stem that was swapped away or left unpaired, or 0
    added=np.uint64,  # the name's stem in its place
    span=np.int32,
    concept=np.int32,
    documents=np.int32,  # training documents that link the name to the concept
    support=np.int32,  # of a swap: the concepts that attest it
    similarity=np.float32,
    ratio=np.float32,
    way=np.int8,
    source=np.int8,
    rank=np.int8,  # among the concepts found the same way
    votes=np.int8,  # names that led to the concept
    is_inherited=np.bool_,  # from the span's long form
)


@kernel
def list_options(
    text: Text,
    dictionary: Dictionary,
    bags: Bags,
    terms: Terms,
    found: Hits,
    spans: np.ndarray,
    options: np.ndarray,
) -> int:
    count = 0
    for number, span in enumerate(spans):
        if count + MAX_OPTIONS > len(options):
            return FULL
        own = options[count : count + MAX_OPTIONS]
        _reset(own[0], int64(NO_CONCEPT), int64(UNLINKED))
        used = inherited_end = 1
        # A short form first takes its long form's concepts, and then its own.
        for origin in (int64(span.long_form), number):
            if origin != MISSING:
                inherited_end = used
                used = _add_candidates(text, dictionary, bags, terms, found, spans[origin], own, used)
        for position in range(used):
            own[position].span, own[position].is_inherited = number, 0 < position < inherited_end
        span.first_option, span.end_option = count, count + used
        count += used
    return count


@helper
def _add_candidates(
    text: Text,
    dictionary: Dictionary,
    bags: Bags,
    terms: Terms,
    found: Hits,
    span: Record,
    own: np.ndarray,
    used: int,
) -> int:
    matched = 0
    if span.name != MISSING:
        for entry in range(dictionary.name_starts[span.name], dictionary.name_starts[span.name + 1]):
            matched += is_entry_of(dictionary, entry, span.type)
            used = _add_entry(dictionary, entry, span.type, int64(EXACT), own, used)
    before = used
    used = _add_bag(dictionary, bags, find(bags.table, span.bag_key), span.type, int64(REORDERED), own, used)
    if matched or used > before:
        return used
    for token in range(span.first, span.last + 1 if span.words > 1 else 0):
        word = text.words[text.tokens[token].word]
        term = MISSING if word.is_gap or word.is_stop else find(terms.table, word.stem_key)
        if term == MISSING or word.stem_key == span.bag_key:  # one word at least stays as it is
            continue
        swap_list = term * len(dictionary.type_keys) + span.type
        for swap in bags.swaps[bags.swap_starts[swap_list] : bags.swap_starts[swap_list + 1]]:
            before, bag = used, find(bags.table, span.bag_key - word.stem_key + swap.stem_key)
            used = _add_bag(dictionary, bags, bag, span.type, int64(SWAPPED), own, used)
            for option in own[before:used]:
                option.dropped, option.added, option.support = word.stem_key, swap.stem_key, swap.concepts
    if span.query != MISSING:
        for hit in found.hits[found.starts[span.query] : found.starts[span.query + 1]]:
            before = used
            used = _add_bag(dictionary, bags, hit.bag, span.type, int64(RETRIEVED), own, used)
            for option in own[before:used]:
                option.dropped, option.added = hit.dropped, hit.added
                option.similarity, option.ratio = hit.similarity, hit.ratio
    return used


@helper
def _add_bag(
    dictionary: Dictionary, bags: Bags, bag: int, entity_type: int, way: int, own: np.ndarray, used: int
) -> int:
    if bag != MISSING:
        for entry in bags.entries[bags.starts[bag] : bags.starts[bag + 1]]:
            used = _add_entry(dictionary, int64(entry), entity_type, way, own, used)
    return used


@helper
def _add_entry(
    dictionary: Dictionary, entry: int, entity_type: int, way: int, own: np.ndarray, used: int
) -> int:
    """A concept is offered once, by the first way that finds it; later finds are votes for it."""
    if not is_entry_of(dictionary, entry, entity_type):
        return used
    concept, rank = dictionary.entries[entry].concept, 0
    for option in own[:used]:
        if option.concept == concept:
            option.votes = min(option.votes + 1, 100)
            return used
        rank += option.way == way
    if used == len(own):
        return used
    option = own[used]
    _reset(option, int64(concept), way)
    option.source, option.documents = dictionary.entries[entry].source, dictionary.entry_counts[entry]
    option.rank = rank
    return used + 1


@helper
def _reset(option: Record, concept: int, way: int) -> None:
    option.concept, option.way, option.votes = concept, way, 1
    option.dropped = option.added = ZERO
    option.documents = option.support = option.source = option.rank = 0
    option.similarity = option.ratio = 0.0

"""Approximate retrieval: the top k bags of words that are similar enough to a span.

Two stems are alike by the share of the longer that their common prefix and suffix cover. A span and a bag
are alike by the share of their words' weight (inverse frequency) that is paired off, each pair counting
as much as its stems are alike. A stem's look-alikes are its neighbours in alphabetical order, read
forwards and backwards.
"""

from typing import NamedTuple

import numpy as np

from jlink_fast.lexicon.dictionary import (
    MAX_SPAN_WORDS,
    Bags,
    Dictionary,
    bag_has_synonym,
    bag_has_type,
    find_bag,
    is_settled,
)
from jlink_fast.runtime.hashing import MISSING, ZERO, empty_table, find_or_add, pair_key
from jlink_fast.runtime.instructions import LOOKAHEAD, prefetch
from jlink_fast.runtime.jit import Record, float32, helper, in_numpy, int64, kernel, record, view_helper
from jlink_fast.runtime.records import taken
from jlink_fast.runtime.references import by_reference
from jlink_fast.runtime.static_table import prefetch_value
from jlink_fast.runtime.strings import MAX_COMPARED_BYTES, common_subsequence
from jlink_fast.text.keys import phrase_key
from jlink_fast.text.tokenise import Text, prefetch_token, prefetch_word

MIN_LOOKALIKE_BYTES = 5
_MIN_SHARED_START = 4  # bytes of two forms of one word. "Hypotension" is no form of "hypertension".
NEIGHBOURS = 2  # on each side, in each direction
MAX_BAG_TERMS = 7
UNKNOWN_WEIGHT = 10.0
# Added to a posting if only corpora have its bag for that type, so that their counts decide.
UNLISTED = 1 << 30

WEIGHT_UNITS = 1 << 20

TYPED_TERM = record(term=np.int32, posting_list=np.int32)
_PAIRING = record(
    likeness=np.float32, weight=np.float32, term=np.int32, posting_list=np.int32, token=np.int32
)
HIT = record(
    dropped=np.uint64,  # the stem of the span's first word without a partner, or 0
    added=np.uint64,  # the same of the bag
    similarity=np.float32,
    ratio=np.float32,  # the share of both sides' letters that are in their longest common subsequence
    bag=np.int32,
    place=np.int32,  # in `Retrieval.bags`
    # The worst of the words without a partner, on each side.
    dropped_kind=np.int8,
    added_kind=np.int8,
    says_more=np.bool_,  # the bag has a word that the span lacks, and that is not generic
)
NOTHING, MODIFIER, HEAD, CODE = range(4)
_MAX_LOOKALIKES = 4 * NEIGHBOURS
_LOOKALIKES = record(
    likeness=(np.float32, _MAX_LOOKALIKES),
    terms=(np.int32, _MAX_LOOKALIKES),
    posting_lists=(np.int32, _MAX_LOOKALIKES),
    count=np.int32,
    weight=np.float32,
)


@by_reference
class Retrieval(NamedTuple):
    stem_keys: np.ndarray
    stem_starts: np.ndarray
    stems: np.ndarray
    is_code: np.ndarray
    is_generic: np.ndarray
    term_weights: np.ndarray
    type_starts: np.ndarray  # each type's part of `alphabetical`
    alphabetical: np.ndarray  # [direction, position] -> TYPED_TERM
    openings: np.ndarray  # the same: the first eight bytes read that way, as a number
    posting_starts: np.ndarray
    postings: np.ndarray  # places in `bags`
    bags: (
        np.ndarray
    )  # for each, its weight in WEIGHT_UNITS, its terms, and its number as ~number, which is negative


class Reach(NamedTuple):
    """How far a model looks for candidates."""

    top_k: int
    min_similarity: float
    min_odds: float  # a span that is less likely than this is not worth a search
    min_likeness: float  # of two stems that are paired


@by_reference
class Hits(NamedTuple):
    hits: np.ndarray  # best first within a query
    starts: np.ndarray


@by_reference
class Scratch(NamedTuple):
    pairings: np.ndarray  # of the current query
    # Many queries of a batch share a word, whose look-alikes are then sought only once.
    known: np.ndarray  # a word and a type -> their row of `lookalikes`
    lookalikes: np.ndarray
    rows_used: np.ndarray  # one element
    spelled: np.ndarray  # [query or bag, byte]
    masks: np.ndarray  # for `common_subsequence`


def empty_scratch(words: int) -> Scratch:
    pairings, used = np.empty(MAX_SPAN_WORDS * _MAX_LOOKALIKES, _PAIRING), np.zeros(1, np.int64)
    spelled, masks = np.empty((2, MAX_COMPARED_BYTES), np.uint8), np.zeros((256, 2), np.uint64)
    return Scratch(pairings, empty_table(words), np.empty(words, _LOOKALIKES), used, spelled, masks)


def find_similar(
    text: Text,
    dictionary: Dictionary,
    bags: Bags,
    index: Retrieval,
    reach: Reach,
    spans: np.ndarray,
    new: np.ndarray,
) -> Hits:
    """Gives the `new` spans and their long forms their bags, and a query if they need one."""
    askers = np.empty(2 * len(new), np.int32)
    count = _plan_queries(text, dictionary, bags, reach, spans, new, empty_table(len(askers)), askers)
    found = Hits(np.empty(reach.top_k * count, HIT), np.zeros(count + 1, np.int64))
    if count:
        queries = taken(spans, askers[:count])
        retrieve(
            text,
            dictionary,
            bags,
            index,
            reach,
            queries,
            empty_scratch(sum(queries["words"].tolist())),
            found,
        )
    return found


@kernel
def _plan_queries(
    text: Text,
    dictionary: Dictionary,
    bags: Bags,
    reach: Reach,
    spans: np.ndarray,
    new: np.ndarray,
    planned: np.ndarray,
    queries: np.ndarray,
) -> int:
    """Gives each likely span that matches no name a query, one for each distinct text and type."""
    count = 0
    for place in range(2 * len(new)):
        prefetch(spans, int64(new[min(place // 2 + LOOKAHEAD, len(new) - 1)]))
        prefetch_value(bags.table, spans[new[min(place // 2 + LOOKAHEAD // 2, len(new) - 1)]].bag_key)
        number = spans[new[place // 2]].long_form if place % 2 else new[place // 2]
        if number == MISSING:
            continue
        span = spans[number]
        span.query, span.bag = MISSING, find_bag(bags, span.bag_key)
        if span.odds < reach.min_odds or span.is_acronym or is_settled(dictionary, span.name, span.type):
            continue
        # A cell line whose name is only alike is another line.
        kind = dictionary.types[span.type]
        if kind.is_species and span.words == 1:  # "bacteria" is like many species' names, and is none of them
            continue
        if not (
            kind.is_variant or kind.is_cell_line or bag_has_synonym(dictionary, bags, span.bag, span.type)
        ):
            key = pair_key(phrase_key(text, span.first, span.last) + span.bag_key, span.type)
            span.query = find_or_add(planned, key, count)
            if span.query == count:
                queries[count] = number
                count += 1
    return count


@kernel
def retrieve(
    text: Text,
    dictionary: Dictionary,
    bags: Bags,
    index: Retrieval,
    reach: Reach,
    queries: np.ndarray,
    scratch: Scratch,
    found: Hits,
) -> None:
    """Finds the `top_k` most similar bags for each query span, best first.

    The span's words are taken from the rarest to the commonest, and each word's bags from the lightest to the
    heaviest. The search of a list stops once no later bag could beat the k-th best.
    """
    for number, span in enumerate(queries):
        prefetch_token(text, int64(queries[min(number + 2, len(queries) - 1)].first))
        for token in range(
            queries[min(number + 1, len(queries) - 1)].first,
            queries[min(number + 1, len(queries) - 1)].last + 1,
        ):
            prefetch_word(text, token)
        # A gene whose name is only spelled alike is another gene: omentin is not vimentin.
        min_likeness = 1.0 if dictionary.types[span.type].is_gene else reach.min_likeness
        pairing_count, query_weight = _pair_words(text, index, min_likeness, span, scratch)
        pairings, best, count = (
            scratch.pairings[:pairing_count],
            found.hits[found.starts[number] :][: reach.top_k],
            0,
        )
        _sort_by_weight(pairings)
        for pairing in pairings:
            first = int64(index.posting_starts[pairing.posting_list])
            prefetch(index.postings, first)
            prefetch(index.postings, first + LOOKAHEAD + 4)
        for place, pairing in enumerate(pairings):
            # A bag that is first met here pairs none of the heavier words.
            most_paired = _most_paired(pairings[place:], index.term_weights)
            posting_list = pairing.posting_list
            postings = index.postings[
                index.posting_starts[posting_list] : index.posting_starts[posting_list + 1]
            ]
            for posting in postings[:LOOKAHEAD]:
                prefetch(index.bags, posting & UNLISTED - 1)
            for position, posting in enumerate(postings):
                prefetch(index.bags, postings[min(position + LOOKAHEAD, len(postings) - 1)] & UNLISTED - 1)
                bag = int64(posting & UNLISTED - 1)
                floor = best[count - 1].similarity if count == len(best) else reach.min_similarity
                if most_paired < floor * (query_weight + index.bags[bag] / WEIGHT_UNITS):
                    break  # the rest are heavier still
                similarity = _similarity(index, bag, pairings, query_weight)[0]
                if similarity >= floor and (
                    posting < UNLISTED or bag_has_type(dictionary, bags, _number_of(index, bag), span.type)
                ):
                    count = _keep_top(best, count, bag, similarity)
        length = _spell_span(text, span, scratch.spelled[0]) if count else 0
        for hit in best[:count]:
            hit.bag = _number_of(index, int64(hit.place))
            other = scratch.spelled[1, : _spell_bag(index, int64(hit.place), scratch.spelled[1])]
            common = common_subsequence(scratch.spelled[0, :length], other, scratch.masks)
            hit.ratio = 2 * common / (length + len(other))
            _note_unpaired(text, index, span, pairings, hit)
        found.starts[number + 1] = found.starts[number] + count


@helper
def _spell_span(text: Text, span: Record, spelled: np.ndarray) -> int:
    """Writes its stems with spaces between them, and returns the length."""
    length = 0
    for token in range(span.first, span.last + 1):
        word = text.words[text.tokens[token].word]
        if not (word.is_gap or word.is_stop):
            length = _append_stem(text.spellings[word.stem_start : word.shape_start], spelled, length)
    return length


@helper
def _spell_bag(index: Retrieval, place: int, spelled: np.ndarray) -> int:
    length = 0
    for term in _terms_of(index, place):
        length = _append_stem(_stem_of(index, term), spelled, length)
    return length


@view_helper
def _terms_of(index: Retrieval, place: int) -> np.ndarray:
    end = place + 1
    while index.bags[end] >= 0:
        end += 1
    return index.bags[place + 1 : end]


@helper
def _number_of(index: Retrieval, place: int) -> int:
    return ~int64(index.bags[place + 1 + len(_terms_of(index, place))])


@helper
def _append_stem(stem: np.ndarray, spelled: np.ndarray, length: int) -> int:
    for position in range(-1 if length else 0, len(stem)):
        if length < len(spelled):
            spelled[length], length = stem[position] if position >= 0 else ord(" "), length + 1
    return length


def spell_bag(index: Retrieval, bag: int) -> str:
    """Its stems; nothing for a bag that is never retrieved."""
    ends = np.append(-1, np.flatnonzero(index.bags < 0))
    places = ends[:-1][index.bags[ends[1:]] == ~bag] + 1
    terms = [term for place in places for term in in_numpy(_terms_of)(index, place)]
    return " ".join(in_numpy(_stem_of)(index, term).tobytes().decode() for term in terms)


@helper
def _sort_by_weight(pairings: np.ndarray) -> None:
    """Heaviest word first, with its pairings together and its likest first."""
    for end in range(1, len(pairings)):
        own = pairings[end]
        weight, token, likeness, term, posting_list = (
            own.weight,
            own.token,
            own.likeness,
            own.term,
            own.posting_list,
        )
        place = end
        while place > 0 and (
            pairings[place - 1].weight < weight
            or (pairings[place - 1].token == token and pairings[place - 1].likeness < likeness)
        ):
            pairings[place] = pairings[place - 1]
            place -= 1
        moved = pairings[place]
        moved.weight, moved.token, moved.likeness = weight, token, likeness
        moved.term, moved.posting_list = term, posting_list


@helper
def _most_paired(pairings: np.ndarray, term_weights: np.ndarray) -> float:
    """The most weight that these pairings could pair off, taking the best for each word."""
    total, best, token = 0.0, 0.0, MISSING
    for pairing in pairings:
        if pairing.token != token:
            total, best, token = total + best, 0.0, int64(pairing.token)
        best = max(best, pairing.likeness * (pairing.weight + term_weights[pairing.term]))
    return total + best + 1e-3  # against rounding


@helper
def _keep_top(best: np.ndarray, count: int, bag: int, similarity: float) -> int:
    for hit in best[:count]:
        if hit.place == bag:
            return count
    position = count
    while position > 0 and best[position - 1].similarity < similarity:
        if position < len(best):
            best[position].place, best[position].similarity = (
                best[position - 1].place,
                best[position - 1].similarity,
            )
        position -= 1
    if position < len(best):
        best[position].place, best[position].similarity = bag, similarity
    return min(count + 1, len(best))


@helper
def _similarity(
    index: Retrieval, place: int, pairings: np.ndarray, query_weight: float
) -> tuple[float, int, int]:
    """The similarity, the span's paired tokens as bits, and the bag's first unpaired term."""
    paired_weight, paired_tokens, unpaired = 0.0, 0, MISSING
    for position in range(place + 1, len(index.bags)):
        term, is_paired = index.bags[position], False
        if term < 0:
            break
        for pairing in pairings:
            if pairing.term == term and not paired_tokens >> pairing.token & 1:
                paired_weight += pairing.likeness * (pairing.weight + index.term_weights[term])
                paired_tokens |= 1 << pairing.token
                is_paired = True
                break
        if not is_paired and unpaired == MISSING:
            unpaired = term
    return float32(paired_weight / (query_weight + index.bags[place] / WEIGHT_UNITS)), paired_tokens, unpaired


@helper
def _note_unpaired(text: Text, index: Retrieval, span: Record, pairings: np.ndarray, hit: Record) -> None:
    _, paired_tokens, unpaired = _similarity(index, int64(hit.place), pairings, 1.0)
    hit.added = ZERO if unpaired == MISSING else index.stem_keys[unpaired]
    hit.added_kind = NOTHING if unpaired == MISSING else CODE if index.is_code[unpaired] else MODIFIER
    hit.dropped, hit.dropped_kind, hit.says_more = ZERO, NOTHING, False
    for term in _terms_of(index, int64(hit.place)):
        hit.says_more |= not (index.is_generic[term] or _has_form_of(text, index, span, int64(term)))
    for token in range(span.last, span.first - 1, -1):
        word = text.words[text.tokens[token].word]
        if not (word.is_gap or word.is_stop or paired_tokens >> (token - span.first) & 1):
            hit.dropped = word.stem_key
            kind = CODE if word.is_code else HEAD if token == span.last else MODIFIER
            hit.dropped_kind = max(hit.dropped_kind, kind)


@helper
def _has_form_of(text: Text, index: Retrieval, span: Record, term: int) -> bool:
    """Whether the span has this word, perhaps with another ending."""
    stem = _stem_of(index, term)
    for token in range(span.first, span.last + 1):
        word = text.words[text.tokens[token].word]
        own = text.spellings[word.stem_start : word.shape_start]
        shared = _common_length(own, stem, int64(0))
        if shared == len(own) == len(stem) or (shared >= _MIN_SHARED_START and 2 * shared > len(stem)):
            return True
    return False


@helper
def _pair_words(
    text: Text, index: Retrieval, min_likeness: float, span: Record, scratch: Scratch
) -> tuple[int, float]:
    """The terms that each word of the span could pair with, and the span's weight."""
    count, total_weight = 0, 0.0
    for token in range(span.first, span.last + 1):
        word = text.words[text.tokens[token].word]
        if word.is_gap or word.is_stop:
            continue
        row = int64(find_or_add(scratch.known, pair_key(word.stem_key, span.type), scratch.rows_used[0]))
        found = scratch.lookalikes[row]
        if row == scratch.rows_used[0]:
            scratch.rows_used[0] += 1
            _find_lookalikes(
                index, min_likeness, text.spellings[word.stem_start : word.shape_start], span.type, found
            )
        for place in range(found.count):
            pairing = scratch.pairings[count + place]
            pairing.term, pairing.likeness = found.terms[place], found.likeness[place]
            pairing.token, pairing.weight = token - span.first, found.weight
            pairing.posting_list = found.posting_lists[place]
            prefetch(index.term_weights, int64(pairing.term))
            prefetch(index.posting_starts, int64(pairing.posting_list))
        count, total_weight = count + found.count, total_weight + found.weight
    return count, total_weight


@helper
def _find_lookalikes(
    index: Retrieval, min_likeness: float, stem: np.ndarray, entity_type: int, found: Record
) -> None:
    low, high = index.type_starts[entity_type], index.type_starts[entity_type + 1]
    found.count, found.weight = 0, UNKNOWN_WEIGHT
    for direction in range(2 if len(stem) >= MIN_LOOKALIKE_BYTES else 1):
        terms = index.alphabetical[direction, low:high]
        place = _place_among(index, terms, index.openings[direction, low:high], stem, direction)
        neighbours = terms[max(place - NEIGHBOURS, 0) : place + NEIGHBOURS]
        for neighbour in neighbours:
            prefetch(index.stems, int64(index.stem_starts[neighbour.term]))
        for neighbour in neighbours:
            term = neighbour.term
            likeness = _likeness(stem, _stem_of(index, term))
            if likeness == 1.0:
                found.weight = index.term_weights[term]
            is_new = likeness >= (min_likeness if len(stem) >= MIN_LOOKALIKE_BYTES else 1.0)
            for earlier in range(found.count):
                is_new &= found.terms[earlier] != term
            if is_new:
                found.terms[found.count], found.likeness[found.count] = term, likeness
                found.posting_lists[found.count] = neighbour.posting_list
                found.count += 1


@view_helper
def _stem_of(index: Retrieval, term: int) -> np.ndarray:
    return index.stems[index.stem_starts[term] : index.stem_starts[term + 1]]


@helper
def _byte_from(stem: np.ndarray, place: int, direction: int) -> int:
    return stem[len(stem) - 1 - place if direction else place]


@helper
def _common_length(one: np.ndarray, other: np.ndarray, direction: int) -> int:
    """Of the prefix in direction 0, and of the suffix in direction 1."""
    for length in range(min(len(one), len(other))):
        if _byte_from(one, length, direction) != _byte_from(other, length, direction):
            return length
    return min(len(one), len(other))


@helper
def _likeness(one: np.ndarray, other: np.ndarray) -> float:
    covered = _common_length(one, other, int64(0)) + _common_length(one, other, int64(1))
    return min(covered, len(one), len(other)) / max(len(one), len(other))


@helper
def _place_among(
    index: Retrieval, terms: np.ndarray, openings: np.ndarray, stem: np.ndarray, direction: int
) -> int:
    """How many of the sorted terms come before the stem."""
    low, high, opening = 0, len(terms), ZERO
    for place in range(8):
        byte = _byte_from(stem, place, direction) if place < len(stem) else 0
        opening = opening << np.uint64(8) | np.uint64(byte)
    while low < high:
        middle = (low + high) // 2
        prefetch(openings, (low + middle) // 2)
        prefetch(openings, (middle + high) // 2)
        is_before = openings[middle] < opening
        if openings[middle] == opening:
            other = _stem_of(index, terms[middle].term)
            common = _common_length(stem, other, direction)
            is_before = common < len(stem) and (
                common == len(other)
                or _byte_from(other, common, direction) < _byte_from(stem, common, direction)
            )
        low, high = (middle + 1, high) if is_before else (low, middle)
    return low

"""Offering a name a concept as its candidate, once, however many ways lead to that concept."""

from typing import NamedTuple

import numpy as np

from jlink_fast.lattice.options import (
    ANECDOTE,
    EXACT,
    MAX_OPTIONS,
    MAX_PARTS,
    NO_CONCEPT,
    PREFIXED,
    REORDERED,
    RETRIEVED,
    SWAPPED,
)
from jlink_fast.lexicon.dictionary import (
    ALONE,
    ANY_TAXON,
    BUNDLED,
    CORPUS_ONLY,
    MEANT,
    PREFERRED,
    Bags,
    Dictionary,
    entries_in,
    entry_count,
    entry_taxon,
    is_entry_of,
    is_synonym,
)
from jlink_fast.rules import Thresholds
from jlink_fast.runtime.hashing import MISSING, ZERO
from jlink_fast.runtime.jit import Record, helper, int64, is_either, subroutine
from jlink_fast.runtime.references import by_reference
from jlink_fast.text.keys import CASES, ending_misfit


@by_reference
class Offers(NamedTuple):
    """The candidates that are being listed."""

    candidates: np.ndarray
    bundles: np.ndarray  # [bundle, part], padded with NO_CONCEPT
    counts: np.ndarray  # of the six below
    taxa: np.ndarray  # [document, bit]: the species that each document names
    usual_taxa: np.ndarray
    finds_more: bool  # whether coordinations are split and parents offered, which the J-Link paper does not
    links_say_no_more: bool
    number_agrees: bool
    definitions_win: bool
    thresholds: Thresholds


FIRST_OWN, CANDIDATES, BUNDLES = range(3)  # the current name's first candidate; all candidates; all bundles
# Whether genes of every species are offered for now, and whether the vocabulary lists the words in hand.
# The last is the `written_form` of those words.
ALL_TAXA, IS_LISTED, FORM = range(3, 6)


@helper
def has_room(offers: Offers) -> bool:
    return offers.counts[CANDIDATES] - offers.counts[FIRST_OWN] < MAX_OPTIONS


@helper
def new_candidate(offers: Offers, concept: int, taxon: int, way: int) -> int:
    number = offers.counts[CANDIDATES]
    offers.counts[CANDIDATES] += 1
    candidate = offers.candidates[number]
    candidate.concept, candidate.taxon, candidate.way, candidate.votes = concept, taxon, way, 1
    candidate.is_own, candidate.meant = True, 0
    candidate.has_other_case = candidate.is_dropped = candidate.fits_short_form = False
    candidate.misfit = 0
    candidate.dropped = candidate.added = ZERO
    candidate.bundle = candidate.bag = MISSING
    candidate.documents = candidate.swap_concepts = candidate.status = candidate.grade = candidate.rank = 0
    candidate.dropped_kind = candidate.added_kind = 0
    candidate.split_shortfall = candidate.shared_words = candidate.origin_way = 0
    candidate.similarity = candidate.ratio = 0.0
    return number


@helper
def offer_concept(offers: Offers, span: Record, concept: int, taxon: int, way: int, documents: int) -> int:
    """Returns the new candidate, or MISSING. Finding a concept again counts as a vote for its candidate."""
    if not may_be_of(offers, span, taxon):
        return MISSING
    rank = 0
    for number in range(offers.counts[FIRST_OWN], offers.counts[CANDIDATES]):
        candidate = offers.candidates[number]
        if candidate.concept == concept and candidate.bundle == MISSING:
            candidate.votes, candidate.is_own = min(candidate.votes + 1, 100), True
            if candidate.way == way:  # so that the order of its names does not count
                candidate.documents = max(candidate.documents, documents)
            return MISSING
        rank += candidate.way == way and candidate.taxon == taxon
    if not has_room(offers):
        return MISSING
    number = new_candidate(offers, concept, taxon, way)
    offers.candidates[number].rank, offers.candidates[number].documents = rank, documents
    return number


@helper
def may_be_of(offers: Offers, span: Record, taxon: int) -> bool:
    """Whether a concept of the taxon can be the span's candidate."""
    return is_either(taxon, ANY_TAXON, span.taxon) or _is_in_play(offers, int64(span.document), int64(taxon))


@subroutine
def _is_in_play(offers: Offers, document: int, taxon: int) -> bool:
    for usual in offers.usual_taxa:
        if usual == taxon:
            return True
    for named in offers.taxa[document]:
        if named == taxon:
            return True
    return offers.counts[ALL_TAXA] != 0


@helper
def is_outranked(dictionary: Dictionary, offers: Offers, entry: int) -> bool:
    """A corpus's link competes with the vocabulary's own name only on broad evidence."""
    if not offers.counts[IS_LISTED] or dictionary.entries[entry].grade != CORPUS_ONLY:
        return False
    counts = dictionary.entry_counts[entry]
    return counts[ALONE] + counts[BUNDLED] + counts[MEANT] < offers.thresholds.min_documents_to_overrule


@helper
def _is_far_fetched(dictionary: Dictionary, span: Record, entry: int, way: int) -> bool:
    """Whether the way to the entry would be a guess upon a guess.

    A corpus may have the name only once. And a synonym that no corpus has may be an idiom, which holds
    only as it is written: "secondary trauma" is compassion fatigue, but "secondary injury" is not.
    """
    if way == SWAPPED or (way == REORDERED and span.words == 2):
        is_attested = (
            dictionary.entries[entry].grade == PREFERRED or entry_count(dictionary, entry, ALONE) > 0
        )
        return not (is_attested and is_synonym(dictionary, entry))
    return way == RETRIEVED and not is_synonym(dictionary, entry)


@subroutine
def offer_entry(dictionary: Dictionary, offers: Offers, span: Record, entry: int, way: int) -> int:
    """Returns the new candidate, or MISSING."""
    if not is_entry_of(dictionary, entry, span.type):
        return MISSING
    if way <= PREFIXED and is_outranked(dictionary, offers, entry):
        return MISSING
    if (
        offers.links_say_no_more
        and dictionary.types[span.type].is_plain
        and _is_far_fetched(dictionary, span, entry, way)
    ):
        return MISSING
    if way <= PREFIXED and not is_synonym(dictionary, entry):
        way = int64(ANECDOTE)
    listed, documents = dictionary.entries[entry], entry_count(dictionary, entry, ALONE)
    number = offer_concept(
        offers, span, int64(listed.concept), entry_taxon(dictionary, entry), way, documents
    )
    if number != MISSING:
        offers.candidates[number].status, offers.candidates[number].grade = listed.status, listed.grade
        if listed.forms and way <= PREFIXED:
            offers.candidates[number].misfit = ending_misfit(offers.counts[FORM], listed.forms) * (
                way == EXACT
            )
            offers.candidates[number].has_other_case = listed.forms & offers.counts[FORM] & CASES == 0
        offers.candidates[number].meant = entry_count(dictionary, entry, MEANT)
    return number


@subroutine
def offer_bag(dictionary: Dictionary, bags: Bags, offers: Offers, span: Record, bag: int, way: int) -> int:
    """Returns the first of the candidates that it adds."""
    before = offers.counts[CANDIDATES]
    if bag != MISSING:
        for entry in entries_in(bags, bag)[: 4 * MAX_OPTIONS]:
            offer_entry(dictionary, offers, span, int64(entry), way)
        for number in range(before, offers.counts[CANDIDATES]):
            offers.candidates[number].bag = bag
    return before


@helper
def start_bundle(offers: Offers) -> int:
    bundle = offers.counts[BUNDLES]
    for part in range(MAX_PARTS):
        offers.bundles[bundle, part] = NO_CONCEPT
    return bundle


@helper
def add_to_bundle(offers: Offers, bundle: int, concept: int) -> None:
    for part in range(MAX_PARTS):
        if is_either(offers.bundles[bundle, part], NO_CONCEPT, concept):
            offers.bundles[bundle, part] = concept
            return


@helper
def offer_bundle(offers: Offers, bundle: int, taxon: int, way: int) -> int:
    """The new candidate, or MISSING unless the bundle has two concepts or more."""
    if offers.bundles[bundle, 1] == NO_CONCEPT or not has_room(offers):
        return MISSING
    number = new_candidate(offers, int64(offers.bundles[bundle, 0]), taxon, way)
    offers.candidates[number].bundle = bundle
    offers.counts[BUNDLES] += 1
    return number


@subroutine
def remove_dropped(offers: Offers, first: int) -> None:
    end, offers.counts[CANDIDATES] = offers.counts[CANDIDATES], first
    for number in range(first, end):
        if not offers.candidates[number].is_dropped:
            offers.candidates[offers.counts[CANDIDATES]] = offers.candidates[number]
            offers.counts[CANDIDATES] += 1

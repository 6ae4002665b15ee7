"""An option of a span: no concept, a concept, or several, with the way that it was found."""

from typing import NamedTuple

import numpy as np

from jlink_fast.lexicon.dictionary import (
    ALONE,
    ANY_TAXON,
    BUNDLED,
    CORPUS_ONLY,
    MEANT,
    Bags,
    Dictionary,
    entry_count,
    is_entry_of,
    is_synonym,
)
from jlink_fast.rules import Thresholds
from jlink_fast.runtime.hashing import MISSING, ZERO
from jlink_fast.runtime.jit import Record, helper, int64, is_either, record, subroutine
from jlink_fast.runtime.references import by_reference
from jlink_fast.text.keys import CASES, ending_misfit

WAY_NAMES = (
    "exact",
    "reordered",
    "variant",  # what `explain` calls RESPELLED
    "prefixed",
    "namesake",
    "bundle",
    "split",
    "swapped",
    "retrieved",
    "parent",
    "unlinked",
    "foreign",
    "anecdote",
    "short form",
)
EXACT, REORDERED, RESPELLED, PREFIXED, NAMESAKE, BUNDLE, SPLIT, SWAPPED, RETRIEVED, PARENT = range(10)
UNLINKED, FOREIGN = 10, 11  # no concept; the second, for being a gene of a species that the model lacks
ANECDOTE = 12  # a link that only one or two documents have
OWN_SHORT_FORM = 13  # the span is a long form, and its short form names the concept
NO_CONCEPT = -1
MAX_OPTIONS = 32  # for one span
MAX_PARTS = 8  # concepts of one option

OPTION = record(
    dropped=np.uint64,  # the stem that was swapped away or left unpaired, or 0
    added=np.uint64,  # the name's stem in its place
    span=np.int32,
    concept=np.int32,
    taxon=np.int32,
    bundle=np.int32,  # its row of further concepts, or MISSING
    bag=np.int32,  # where its name was found; MISSING for the span's own name
    documents=np.int32,  # training documents that link the name to the concept
    swap_concepts=np.int32,  # of a swap: the concepts that attest it
    meant=np.int32,  # unlabelled documents that define the name as the concept
    # Of a gene: its species, as a bit of the span's sets; 0 if the document does not name it.
    species=np.int32,
    human=np.int32,  # of a gene: its human orthologue, or else itself
    ring_documents=np.int32,  # of a gene: the most that link the name to it, or to an orthologue
    similarity=np.float32,
    ratio=np.float32,
    # What the document says of the concept; `survey_concepts` fills these in.
    counter=np.int32,  # the document's first option with the concept
    mentions=np.int32,  # likely spans that have it as a candidate
    later=np.int32,  # those after this span
    other_texts=np.int8,  # other likely texts that name it exactly
    relative=np.int8,
    rivals=np.int8,  # the span's other concepts of its taxon
    namesake_way=np.int8,  # by which the span found the same gene in another species; else UNLINKED
    is_outshone=np.bool_,  # more is known of a rival
    is_bracketed_alias=np.bool_,  # the one candidate of the span in the brackets that follow
    # Background knowledge; `consult_knowledge` fills these in.
    location=np.int8,  # how exactly the text names its place on a chromosome
    location_distance=np.int8,  # in sentences
    ranks=(np.int8, 4),  # among its rivals by each kind of clue; 0 without any
    way=np.int8,
    status=np.int8,
    grade=np.int8,
    rank=np.int8,  # among the concepts of its taxon found the same way
    votes=np.int8,  # names that led to the concept
    split_shortfall=np.int8,  # of a split: 0 if every item is a name, and more for each that is not
    shared_words=np.int8,  # of a split: 1 if its items share their first words, 2 their last, 3 both
    origin_way=np.int8,  # of a namesake: how the gene in the other species was found
    dropped_kind=np.int8,
    added_kind=np.int8,
    misfit=np.int8,  # of the name's ending, by `ending_misfit`
    has_other_case=np.bool_,  # no vocabulary writes the name in the span's letter case
    fits_short_form=np.bool_,  # the document's short form for these words names the concept too
    is_dropped=np.bool_,  # `remove_dropped` takes it out
    is_own=np.bool_,  # the span's own words lead to it
    is_inherited=np.bool_,  # from the span's long form
)


@by_reference
class Offers(NamedTuple):
    """The options that are being listed."""

    options: np.ndarray
    bundles: np.ndarray  # [bundle, part], padded with NO_CONCEPT
    counts: np.ndarray  # of the six below
    taxa: np.ndarray  # [document, bit]: the species that each document names
    usual_taxa: np.ndarray
    finds_more: bool  # whether coordinations are split and parents offered, which the J-Link paper does not
    number_agrees: bool
    definitions_win: bool
    thresholds: Thresholds


FIRST_OWN, OPTIONS, BUNDLES = range(3)  # the current span's first option; all options; all bundles
# Whether genes of every species are offered for now, and whether the vocabulary lists the words in hand.
# The last is the `written_form` of those words.
ALL_TAXA, IS_LISTED, FORM = range(3, 6)


@helper
def has_room(offers: Offers) -> bool:
    return offers.counts[OPTIONS] - offers.counts[FIRST_OWN] < MAX_OPTIONS


@helper
def new_option(offers: Offers, concept: int, taxon: int, way: int) -> int:
    number = offers.counts[OPTIONS]
    offers.counts[OPTIONS] += 1
    option = offers.options[number]
    option.concept, option.taxon, option.way, option.votes = concept, taxon, way, 1
    option.is_own, option.meant = True, 0
    option.has_other_case = option.is_dropped = option.fits_short_form = False
    option.misfit = 0
    option.dropped = option.added = ZERO
    option.bundle = option.bag = MISSING
    option.documents = option.swap_concepts = option.status = option.grade = option.rank = 0
    option.dropped_kind = option.added_kind = 0
    option.split_shortfall = option.shared_words = option.origin_way = 0
    option.similarity = option.ratio = 0.0
    return number


@helper
def offer_concept(offers: Offers, span: Record, concept: int, taxon: int, way: int, documents: int) -> int:
    """Returns the new option, or MISSING. Finding a concept again counts as a vote for its option."""
    if not may_be_of(offers, span, taxon):
        return MISSING
    rank = 0
    for number in range(offers.counts[FIRST_OWN], offers.counts[OPTIONS]):
        option = offers.options[number]
        if option.concept == concept and option.bundle == MISSING:
            option.votes, option.is_own = min(option.votes + 1, 100), True
            if option.way == way:  # so that the order of its names does not count
                option.documents = max(option.documents, documents)
            return MISSING
        rank += option.way == way and option.taxon == taxon
    if not has_room(offers):
        return MISSING
    number = new_option(offers, concept, taxon, way)
    offers.options[number].rank, offers.options[number].documents = rank, documents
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


@subroutine
def offer_entry(dictionary: Dictionary, offers: Offers, span: Record, entry: int, way: int) -> int:
    """Returns the new option, or MISSING."""
    if not is_entry_of(dictionary, entry, span.type):
        return MISSING
    if way <= PREFIXED and is_outranked(dictionary, offers, entry):
        return MISSING
    if way <= PREFIXED and not is_synonym(dictionary, entry):
        way = int64(ANECDOTE)
    listed, documents = dictionary.entries[entry], entry_count(dictionary, entry, ALONE)
    number = offer_concept(offers, span, int64(listed.concept), int64(listed.taxon), way, documents)
    if number != MISSING:
        offers.options[number].status, offers.options[number].grade = listed.status, listed.grade
        if listed.forms and way <= PREFIXED:
            offers.options[number].misfit = ending_misfit(offers.counts[FORM], listed.forms) * (way == EXACT)
            offers.options[number].has_other_case = listed.forms & offers.counts[FORM] & CASES == 0
        offers.options[number].meant = entry_count(dictionary, entry, MEANT)
    return number


@subroutine
def offer_bag(dictionary: Dictionary, bags: Bags, offers: Offers, span: Record, bag: int, way: int) -> int:
    """Returns the first of the options that it adds."""
    before = offers.counts[OPTIONS]
    if bag != MISSING:
        for position in range(
            bags.starts[bag], min(bags.starts[bag + 1], bags.starts[bag] + 4 * MAX_OPTIONS)
        ):
            offer_entry(dictionary, offers, span, int64(bags.entries[position]), way)
        for number in range(before, offers.counts[OPTIONS]):
            offers.options[number].bag = bag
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
    """The new option, or MISSING unless the bundle has two concepts or more."""
    if offers.bundles[bundle, 1] == NO_CONCEPT or not has_room(offers):
        return MISSING
    number = new_option(offers, int64(offers.bundles[bundle, 0]), taxon, way)
    offers.options[number].bundle = bundle
    offers.counts[BUNDLES] += 1
    return number


@subroutine
def remove_dropped(offers: Offers, first: int) -> None:
    end, offers.counts[OPTIONS] = offers.counts[OPTIONS], first
    for number in range(first, end):
        if not offers.options[number].is_dropped:
            offers.options[offers.counts[OPTIONS]] = offers.options[number]
            offers.counts[OPTIONS] += 1

"""The ways of finding candidates that only genes have."""

import numpy as np

from jlink_fast.kinds.genes.index import Genes, species_bits
from jlink_fast.lattice.options import (
    ANECDOTE,
    FOREIGN,
    NAMESAKE,
    NO_CONCEPT,
    OPTIONS,
    PREFIXED,
    RESPELLED,
    Offers,
    has_room,
    new_option,
    offer_bag,
    offer_concept,
    remove_dropped,
)
from jlink_fast.lexicon.dictionary import ANY_TAXON, NO_TAXON, Bags, Dictionary, bag_has_type, find_bag
from jlink_fast.runtime.hashing import MISSING, prefetch_key
from jlink_fast.runtime.instructions import prefetch
from jlink_fast.runtime.jit import Record, helper, int64, subroutine
from jlink_fast.text.folding import folded_keys
from jlink_fast.text.keys import folded_key
from jlink_fast.text.tokenise import Text


@subroutine
def offer_folded(
    text: Text, dictionary: Dictionary, bags: Bags, offers: Offers, span: Record, origin: Record
) -> None:
    joined, bag, first_weight = folded_keys(text.tokens, text.words, origin.first, origin.last)
    word = text.words[text.tokens[origin.first].word]
    # "hTERT": one small letter before a capital, or before a number as in "hp53", names a species or a form.
    has_prefix = word.letters > 1 and text.spellings[word.shape_start] == ord("a") and origin.words <= 4
    has_prefix &= word.has_capital or origin.words > 1
    bare = joined - np.uint64(text.spellings[word.stem_start]) * first_weight
    for spelling, way in ((joined, int64(RESPELLED)), (bag, int64(RESPELLED)), (bare, int64(PREFIXED))):
        if bag and (way == RESPELLED or has_prefix):
            offer_bag(dictionary, bags, offers, span, find_bag(bags, folded_key(spelling)), way)


@subroutine
def offer_namesakes(genes: Genes, offers: Offers, span: Record, first: int) -> None:
    """Offers each candidate's orthologues in the species that the document names.

    An alias that only one species' table lists is used of the same gene in others.
    """
    if span.taxon == ANY_TAXON and span.document_species & span.known_species == 0:
        return
    for option in offers.options[first : offers.counts[OPTIONS]]:
        prefetch(genes.concepts, int64(option.concept))
    for option in offers.options[first : offers.counts[OPTIONS]]:
        prefetch(genes.rings, int64(genes.concepts[option.concept].ring_place))
    for option in offers.options[first : offers.counts[OPTIONS]]:
        if option.bundle != MISSING or (PREFIXED < option.way < ANECDOTE and option.rank > 0):
            continue
        own = genes.concepts[option.concept].ring_place
        place = genes.rings[own].following
        while place != own:
            gene = genes.rings[place]
            taxon, place = int64(gene.taxon), gene.following
            if taxon == span.taxon or species_bits(offers.taxa, span, taxon) & span.document_species:
                number = offer_concept(offers, span, int64(gene.concept), taxon, int64(NAMESAKE), int64(0))
                if number != MISSING:
                    added = offers.options[number]
                    added.status, added.grade = option.status, option.grade
                    added.origin_way, added.bag = option.way, option.bag


@subroutine
def settle_species(offers: Offers, span: Record, inherited_end: int) -> int:
    """Drops the genes that the span cannot be of, and offers no concept for a species that we may lack.

    Returns how many of the options before `inherited_end` it dropped.
    """
    dropped = 0
    if span.taxon > ANY_TAXON:  # other species' names have led to this one's genes, and have done their part
        for number in range(span.first_option + 1, offers.counts[OPTIONS]):
            offers.options[number].is_dropped = offers.options[number].taxon != span.taxon
            dropped += offers.options[number].is_dropped and number < inherited_end
        remove_dropped(offers, int64(span.first_option))
    if span.document_species & ~span.known_species and has_room(offers):
        new_option(offers, int64(NO_CONCEPT), int64(NO_TAXON), int64(FOREIGN))
    return dropped


@subroutine
def count_members(dictionary: Dictionary, genes: Genes, bags: Bags, span: Record) -> int:
    count = 0
    for code in genes.member_codes:
        count += bag_has_type(dictionary, bags, find_bag(bags, span.bag_key + code), span.type)
    return count


@helper
def prefetch_spellings(text: Text, genes: Genes, bags: Bags, span: Record) -> None:
    """Prefetches what `count_members` and `offer_folded` look up first."""
    for code in genes.member_codes:
        prefetch_key(bags.sieve, span.bag_key + code)
    joined, bag, _ = folded_keys(text.tokens, text.words, span.first, span.last)
    prefetch_key(bags.sieve, folded_key(joined))
    prefetch_key(bags.table, folded_key(joined))
    prefetch_key(bags.sieve, folded_key(bag))
    prefetch_key(bags.table, folded_key(bag))

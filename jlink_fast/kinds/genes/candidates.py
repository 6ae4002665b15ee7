"""The ways of finding candidates that only genes have."""

import numpy as np

from jlink_fast.kinds.genes.index import Genes
from jlink_fast.lattice.offers import (
    CANDIDATES,
    FIRST_OWN,
    Offers,
    has_room,
    new_candidate,
    offer_bag,
    offer_concept,
    remove_dropped,
)
from jlink_fast.lattice.options import ANECDOTE, FOREIGN, NAMESAKE, NO_CONCEPT, PREFIXED, RESPELLED
from jlink_fast.lattice.spans import species_bits
from jlink_fast.lexicon.dictionary import ANY_TAXON, NO_TAXON, Bags, Dictionary, bag_has_type, find_bag
from jlink_fast.lexicon.readers.gene_ids import HUMAN, MOUSE
from jlink_fast.runtime.hashing import MISSING, prefetch_key
from jlink_fast.runtime.instructions import prefetch
from jlink_fast.runtime.jit import Record, helper, int64, is_either, subroutine
from jlink_fast.runtime.static_table import prefetch_value
from jlink_fast.text.folding import folded_keys
from jlink_fast.text.keys import folded_key
from jlink_fast.text.tokenise import Text

_MAX_SYMBOL_LETTERS = 8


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
def offer_namesakes(genes: Genes, offers: Offers, span: Record, species: Record, first: int) -> None:
    """Offers each candidate's orthologues in the species that the document names.

    An alias that only one species' table lists is used of the same gene in others. A mouse's name, and any
    full name, also leads to the human gene, unless the document names a species that the model lacks.
    """
    for candidate in offers.candidates[first : offers.counts[CANDIDATES]]:
        prefetch(genes.concepts, int64(candidate.concept))
    for candidate in offers.candidates[first : offers.counts[CANDIDATES]]:
        prefetch(genes.rings, int64(genes.concepts[candidate.concept].ring_place))
    for candidate in offers.candidates[first : offers.counts[CANDIDATES]]:
        if candidate.bundle != MISSING or (PREFIXED < candidate.way < ANECDOTE and candidate.rank > 0):
            continue
        is_shared = candidate.taxon == MOUSE or span.letters > _MAX_SYMBOL_LETTERS
        usual = HUMAN if is_shared and not species.document & ~species.known else NO_TAXON
        own = genes.concepts[candidate.concept].ring_place
        place = genes.rings[own].following
        while place != own:
            gene = genes.rings[place]
            taxon, place = int64(gene.taxon), gene.following
            if (
                is_either(taxon, span.taxon, usual)
                or species_bits(offers.taxa, span, taxon) & species.document
            ):
                number = offer_concept(offers, span, int64(gene.concept), taxon, int64(NAMESAKE), int64(0))
                if number != MISSING:
                    added = offers.candidates[number]
                    added.status, added.grade = candidate.status, candidate.grade
                    added.origin_way, added.bag = candidate.way, candidate.bag


@subroutine
def settle_species(genes: Genes, offers: Offers, span: Record, species: Record, inherited_end: int) -> int:
    """Drops the genes that the span cannot be of, and offers no concept for a species that we may lack.

    Returns how many of the candidates before `inherited_end` it dropped.
    """
    dropped, first = 0, offers.counts[FIRST_OWN]
    for number, candidate in enumerate(offers.candidates[first + 1 : offers.counts[CANDIDATES]], first + 1):
        if (
            span.taxon > ANY_TAXON
        ):  # other species' names have led to this one's genes, and have done their part
            candidate.is_dropped = not is_either(candidate.taxon, span.taxon, ANY_TAXON)
        else:  # many viruses have an "envelope protein"
            for taxon in genes.guest_taxa:
                is_named = species_bits(offers.taxa, span, taxon) & species.document
                candidate.is_dropped |= candidate.taxon == taxon and not is_named
        dropped += candidate.is_dropped and number < inherited_end
    remove_dropped(offers, first)
    if species.document & ~species.known and has_room(offers):
        new_candidate(offers, int64(NO_CONCEPT), int64(NO_TAXON), int64(FOREIGN))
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
    prefetch_value(bags.table, folded_key(joined))
    prefetch_key(bags.sieve, folded_key(bag))
    prefetch_value(bags.table, folded_key(bag))

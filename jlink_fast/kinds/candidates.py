"""Listing each span's options, by the ways that its type's kind has of finding a concept."""

import numpy as np

from jlink_fast.kinds.genes.candidates import (
    count_members,
    offer_folded,
    offer_namesakes,
    prefetch_spellings,
    settle_species,
)
from jlink_fast.kinds.genes.index import Genes
from jlink_fast.kinds.species import keep_named_genus
from jlink_fast.lattice.candidates import (
    has_clean_split,
    is_repeat,
    keep_best_endings,
    keep_users_concepts,
    key_without_brackets,
    offer_hits,
    offer_name,
    offer_short_form,
    offer_swaps,
    prefetch_entries,
    repeat_options,
)
from jlink_fast.lattice.coordination import is_compound, offer_split
from jlink_fast.lattice.options import (
    ALL_TAXA,
    ANECDOTE,
    BUNDLES,
    FIRST_OWN,
    FORM,
    IS_LISTED,
    MAX_OPTIONS,
    MAX_PARTS,
    NO_CONCEPT,
    OPTION,
    OPTIONS,
    REORDERED,
    RESPELLED,
    UNLINKED,
    Offers,
    may_be_of,
    new_option,
    offer_bag,
)
from jlink_fast.lexicon.dictionary import (
    ANY_TAXON,
    CORPUS_ONLY,
    NO_TAXON,
    PREFERRED,
    SYNONYM,
    Bags,
    Dictionary,
    find_bag,
    is_known_as,
    is_settled,
)
from jlink_fast.lexicon.index import Index
from jlink_fast.lexicon.retrieve import Hits
from jlink_fast.rules import Rules
from jlink_fast.runtime.hashing import MISSING
from jlink_fast.runtime.jit import FULL, Record, helper, int64, is_either, kernel
from jlink_fast.text.keys import written_form
from jlink_fast.text.tokenise import Text


def list_options(
    text: Text, index: Index, genes: Genes, rules: Rules, found: Hits, spans: np.ndarray, taxa: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The options and their bundles. Each span learns which options are its own."""
    room, items = 7 * len(spans) // 2 + 2 * MAX_OPTIONS, np.empty((MAX_PARTS, 2), np.int64)
    while True:
        offers = Offers(
            options=np.zeros(room, OPTION),
            bundles=np.empty((room // 8 + MAX_OPTIONS, MAX_PARTS), np.int32),
            counts=np.zeros(6, np.int64),
            taxa=taxa,
            usual_taxa=genes.usual_taxa,
            finds_more=rules.scope.finds_more,
            number_agrees=rules.methods.number_agrees,
            definitions_win=rules.methods.definitions_win,
            thresholds=rules.thresholds,
        )
        if _list_options(text, index.dictionary, index.bags, genes, found, spans, items, offers) != FULL:
            return offers.options[: offers.counts[OPTIONS]], offers.bundles[: offers.counts[BUNDLES]]
        room *= 2


@kernel
def _list_options(
    text: Text,
    dictionary: Dictionary,
    bags: Bags,
    genes: Genes,
    found: Hits,
    spans: np.ndarray,
    items: np.ndarray,
    offers: Offers,
) -> int:
    """Gives each span the option of no concept, and then its candidates. Returns FULL if they do not fit."""
    counts = offers.counts
    for number, span in enumerate(spans):
        if counts[OPTIONS] + MAX_OPTIONS > len(offers.options) or counts[BUNDLES] + MAX_OPTIONS > len(
            offers.bundles
        ):
            return FULL
        prefetch_entries(text, dictionary, bags, spans, number)
        soon = spans[min(number + 3, len(spans) - 1)]
        if dictionary.types[soon.type].is_gene & (soon.group == min(number + 3, len(spans) - 1)):
            prefetch_spellings(text, genes, bags, soon)
        counts[FIRST_OWN] = span.first_option = counts[OPTIONS]
        if span.group != number and is_repeat(text, span, spans[span.group]):
            repeat_options(offers, number, span, spans[span.group])
            continue
        new_option(offers, int64(NO_CONCEPT), int64(ANY_TAXON), int64(UNLINKED))
        inherited_end = counts[OPTIONS]
        # A short form first takes its long form's concepts, and then its own.
        for origin in (int64(span.long_form), number):
            if origin != MISSING and span.taxon != NO_TAXON and not dictionary.types[span.type].is_variant:
                inherited_end = counts[OPTIONS]
                for option in offers.options[span.first_option : inherited_end]:
                    option.is_own = False
                short_form = spans[origin].short_form if offers.definitions_win else MISSING
                short_name = int64(MISSING if short_form == MISSING else spans[short_form].name)
                _offer_candidates(
                    text, dictionary, bags, genes, found, offers, span, spans[origin], short_name, items
                )
        if dictionary.types[span.type].is_gene:
            inherited_end -= settle_species(offers, span, inherited_end)
        span.end_option, span.has_bundle = counts[OPTIONS], False
        for position in range(span.first_option, span.end_option):
            option = offers.options[position]
            option.span, option.is_inherited = number, span.first_option < position < inherited_end
            span.has_bundle |= option.bundle != MISSING
    return 0


@helper
def _offer_candidates(
    text: Text,
    dictionary: Dictionary,
    bags: Bags,
    genes: Genes,
    found: Hits,
    offers: Offers,
    span: Record,
    origin: Record,
    short_name: int,
    items: np.ndarray,
) -> None:
    """Offers `span` the concepts that the words of `origin` name, or that its short form does."""
    first, kind = offers.counts[OPTIONS], dictionary.types[span.type]
    is_name = is_known_as(dictionary, origin.name, span.type)
    grade = dictionary.name_grades[origin.name, span.type] if is_name else CORPUS_ONLY
    offers.counts[IS_LISTED] = is_either(grade, SYNONYM, PREFERRED)
    offers.counts[FORM] = written_form(text, int64(origin.first), int64(origin.last))
    # A gene's name may be one that only an unnamed species has. A second round offers those.
    for all_taxa in range(1 + kind.is_gene):
        offers.counts[ALL_TAXA] = all_taxa
        if offers.counts[OPTIONS] == first:
            _offer_names(text, dictionary, bags, offers, span, origin, is_name)
    offers.counts[ALL_TAXA] = False
    if kind.is_gene:
        origin.members = count_members(dictionary, genes, bags, origin)
    if len(dictionary.users_entries) and keep_users_concepts(offers, first):
        if kind.is_gene:
            offer_namesakes(genes, offers, span, first)
        return
    if kind.is_species:
        keep_named_genus(text, genes, offers, origin, first)
    elif not kind.is_gene and offers.number_agrees and offers.counts[OPTIONS] > first + 1:
        keep_best_endings(offers, first)
    is_matched = is_settled(dictionary, origin.name, span.type)
    for option in offers.options[first : offers.counts[OPTIONS]]:
        is_matched |= option.way != ANECDOTE
    if offers.finds_more and origin.words > 1 and is_compound(text, origin):
        for taxon in dictionary.taxa if kind.is_gene else dictionary.taxa[:1]:
            if may_be_of(offers, span, taxon) and (taxon != ANY_TAXON) == kind.is_gene:
                offer_split(text, dictionary, bags, offers, origin, int64(taxon), items)
        span.has_clean_split = has_clean_split(offers, first)
    if not is_matched and origin.words > 1 and not kind.is_cell_line:
        offer_swaps(text, dictionary, bags, offers, span, origin)
    if origin.query != MISSING:
        hits = found.hits[found.starts[origin.query] : found.starts[origin.query + 1]]
        offer_hits(dictionary, bags, offers, span, hits)
    if short_name != MISSING:
        offer_short_form(dictionary, offers, span, short_name, first, kind.is_gene or not is_matched)
    if kind.is_gene:
        offer_namesakes(genes, offers, span, first)


@helper
def _offer_names(
    text: Text,
    dictionary: Dictionary,
    bags: Bags,
    offers: Offers,
    span: Record,
    origin: Record,
    is_name: bool,
) -> None:
    """Offers the concepts that have these very words as a name, in any order or spelling."""
    if is_name:
        offer_name(dictionary, offers, span, int64(origin.name))
    offer_bag(dictionary, bags, offers, span, int64(origin.bag), int64(REORDERED))
    if dictionary.types[span.type].is_gene:
        offer_folded(text, dictionary, bags, offers, span, origin)
    if not is_name and origin.words > 2:
        bag = find_bag(bags, key_without_brackets(text, origin))
        if bag != origin.bag:
            offer_bag(dictionary, bags, offers, span, bag, int64(RESPELLED))

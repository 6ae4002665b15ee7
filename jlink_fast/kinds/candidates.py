"""Listing each name's candidates, by the ways that its type's kind has of finding a concept."""

import numpy as np

from jlink_fast.kinds.genes.candidates import (
    count_members,
    offer_folded,
    offer_namesakes,
    prefetch_spellings,
    settle_species,
)
from jlink_fast.kinds.genes.index import Genes, Species
from jlink_fast.kinds.species import keep_named_genus
from jlink_fast.lattice.candidates import (
    has_clean_split,
    keep_best_endings,
    keep_users_concepts,
    key_without_brackets,
    offer_hits,
    offer_name,
    offer_short_form,
    offer_swaps,
    prefetch_entries,
)
from jlink_fast.lattice.coordination import is_compound, offer_split
from jlink_fast.lattice.offers import (
    ALL_TAXA,
    BUNDLES,
    CANDIDATES,
    FIRST_OWN,
    FORM,
    IS_LISTED,
    Offers,
    may_be_of,
    new_candidate,
    offer_bag,
)
from jlink_fast.lattice.options import (
    ANECDOTE,
    CANDIDATE,
    MAX_OPTIONS,
    MAX_PARTS,
    NO_CONCEPT,
    REORDERED,
    RESPELLED,
    UNLINKED,
    has_one_concept,
)
from jlink_fast.lexicon.dictionary import (
    ANY_TAXON,
    CORPUS_ONLY,
    NO_TAXON,
    PREFERRED,
    SYNONYM,
    Bags,
    Dictionary,
    bag_has_synonym,
    find_bag,
    is_known_as,
    is_settled,
)
from jlink_fast.lexicon.index import Index
from jlink_fast.lexicon.retrieve import Hits, Reach, find_similar
from jlink_fast.rules import Rules
from jlink_fast.runtime.hashing import MISSING
from jlink_fast.runtime.jit import FULL, Record, helper, int64, is_either, kernel
from jlink_fast.text.keys import written_form
from jlink_fast.text.tokenise import Text


def list_candidates(
    text: Text, index: Index, genes: Genes, rules: Rules, spans: np.ndarray, species: Species, new: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The candidates of the `new` spans' names, one name after another; and their bundles."""
    scope = rules.scope
    reach = Reach(scope.top_k, scope.min_similarity, scope.min_retrieval_odds, rules.thresholds.min_likeness)
    found = find_similar(text, index.dictionary, index.bags, index.retrieval, reach, spans, new)
    room, items = 5 * len(new) + 2 * MAX_OPTIONS, np.empty((MAX_PARTS, 2), np.int64)
    while True:
        offers = Offers(
            candidates=np.empty(room, CANDIDATE),
            bundles=np.empty((room // 8 + MAX_OPTIONS, MAX_PARTS), np.int32),
            counts=np.zeros(6, np.int64),
            taxa=species.taxa,
            usual_taxa=genes.usual_taxa,
            finds_more=scope.finds_more,
            links_say_no_more=rules.methods.links_say_no_more,
            number_agrees=rules.methods.number_agrees,
            definitions_win=rules.methods.definitions_win,
            thresholds=rules.thresholds,
        )
        arguments = text, index.dictionary, index.bags, genes, found, spans, species.of_spans, new, items
        if _list_candidates(*arguments, offers) != FULL:
            return offers.candidates[: offers.counts[CANDIDATES]], offers.bundles[: offers.counts[BUNDLES]]
        room *= 2


@kernel
def _list_candidates(
    text: Text,
    dictionary: Dictionary,
    bags: Bags,
    genes: Genes,
    found: Hits,
    spans: np.ndarray,
    species: np.ndarray,
    new: np.ndarray,
    items: np.ndarray,
    offers: Offers,
) -> int:
    """Gives each name the candidate of no concept, and then the others. Returns FULL if they do not fit."""
    counts = offers.counts
    for place, number in enumerate(new):
        if (
            min(len(offers.candidates) - counts[CANDIDATES], len(offers.bundles) - counts[BUNDLES])
            < MAX_OPTIONS
        ):
            return FULL
        prefetch_entries(dictionary, bags, spans, new, place)
        soon = spans[new[min(place + 2, len(new) - 1)]]
        if dictionary.types[soon.type].is_gene:
            prefetch_spellings(text, genes, bags, soon)
        span, first, is_clean = spans[number], counts[CANDIDATES], False
        kind, counts[FIRST_OWN] = dictionary.types[span.type], first
        new_candidate(offers, int64(NO_CONCEPT), int64(ANY_TAXON), int64(UNLINKED))
        inherited_end, is_linkable = counts[CANDIDATES], span.taxon != NO_TAXON and not kind.is_variant
        # A short form first takes its long form's concepts, and then its own.
        for origin in (int64(span.long_form), int64(number)):
            if origin != MISSING and is_linkable:
                inherited_end = counts[CANDIDATES]
                for candidate in offers.candidates[first:inherited_end]:
                    candidate.is_own = False
                short_form = spans[origin].short_form if offers.definitions_win else MISSING
                short_name = int64(MISSING if short_form == MISSING else spans[short_form].name)
                # "HA" is hyaluronic acid, but "humic acid (HA)" is not.
                is_ambiguous = kind.is_plain and offers.links_say_no_more and short_name != MISSING
                is_ambiguous = (
                    is_ambiguous and spans[short_form].letters <= offers.thresholds.max_ambiguous_letters
                )
                is_clean |= _offer_candidates(
                    text,
                    dictionary,
                    bags,
                    genes,
                    found,
                    offers,
                    span,
                    spans[origin],
                    short_name,
                    is_ambiguous,
                    items,
                )
                if kind.is_gene:
                    offer_namesakes(genes, offers, span, species[number], inherited_end)
        if kind.is_gene:
            inherited_end -= settle_species(genes, offers, span, species[number], inherited_end)
        members = count_members(dictionary, genes, bags, span) if kind.is_gene and is_linkable else 0
        own, has_bundle = offers.candidates[first : counts[CANDIDATES]], False
        for candidate in own:
            has_bundle |= candidate.bundle != MISSING
        for position, candidate in enumerate(own, first):
            candidate.span, candidate.first_rival, candidate.end_rival = number, first, counts[CANDIDATES]
            candidate.is_inherited, candidate.rivals = (
                first < position < inherited_end,
                _count_rivals(own, candidate),
            )
            candidate.members, candidate.has_clean_split, candidate.has_bundle = members, is_clean, has_bundle
    return 0


@helper
def _count_rivals(candidates: np.ndarray, own: Record) -> int:
    count = 0
    for other in candidates:
        count += has_one_concept(other) and other.taxon == own.taxon
    return count - 1 if has_one_concept(own) else 0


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
    is_ambiguous: bool,
    items: np.ndarray,
) -> bool:
    """Offers `span` the concepts that the words of `origin` name, or that its short form does, unless
    that `is_ambiguous`.

    Returns whether the words split cleanly into several names.
    """
    first, kind = offers.counts[CANDIDATES], dictionary.types[span.type]
    is_name = is_known_as(dictionary, origin.name, span.type)
    grade = dictionary.name_grades[origin.name, span.type] if is_name else CORPUS_ONLY
    offers.counts[IS_LISTED] = is_either(grade, SYNONYM, PREFERRED)
    offers.counts[FORM] = written_form(text, int64(origin.first), int64(origin.last))
    # A gene's name may be one that only an unnamed species has. A second round offers those.
    for all_taxa in range(1 + kind.is_gene):
        offers.counts[ALL_TAXA] = all_taxa
        if offers.counts[CANDIDATES] == first:
            _offer_names(text, dictionary, bags, offers, span, origin, is_name)
    offers.counts[ALL_TAXA] = False
    if len(dictionary.users_entries) and keep_users_concepts(offers, first):
        return False
    if kind.is_species:
        keep_named_genus(text, genes, offers, origin, first)
    elif not kind.is_gene and offers.number_agrees and offers.counts[CANDIDATES] > first + 1:
        keep_best_endings(offers, first)
    is_matched = is_settled(dictionary, origin.name, span.type)
    for candidate in offers.candidates[first : offers.counts[CANDIDATES]]:
        is_matched |= candidate.way != ANECDOTE
    is_clean = False
    # "Foot-and-mouth disease" is no disease of the foot.
    is_one_name = offers.links_say_no_more and kind.is_plain and is_either(grade, SYNONYM, PREFERRED)
    if offers.finds_more and origin.words > 1 and not is_one_name and is_compound(text, origin):
        for taxon in dictionary.taxa if kind.is_gene else dictionary.taxa[:1]:
            if may_be_of(offers, span, taxon) and (taxon != ANY_TAXON) == kind.is_gene:
                offer_split(text, dictionary, bags, offers, origin, int64(taxon), items)
        is_clean = has_clean_split(offers, first)
    if not is_matched and origin.words > 1 and not kind.is_cell_line:
        offer_swaps(text, dictionary, bags, offers, span, origin)
    if origin.query != MISSING:
        hits = found.hits[found.starts[origin.query] : found.starts[origin.query + 1]]
        offer_hits(dictionary, bags, offers, span, hits)
    if short_name != MISSING:
        offer_short_form(
            dictionary, offers, span, short_name, first, kind.is_gene or not (is_matched or is_ambiguous)
        )
    return is_clean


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
    bare = int64(MISSING)
    if origin.words > 2 and not offers.counts[IS_LISTED]:
        bare = find_bag(bags, key_without_brackets(text, origin))
    # The listed "interleukin-1β" goes before what a corpus once made of "interleukin (IL)-1β".
    if bare != origin.bag and bag_has_synonym(dictionary, bags, bare, span.type) and offers.links_say_no_more:
        offers.counts[IS_LISTED] = True
    if is_name:
        offer_name(dictionary, offers, span, int64(origin.name))
    offer_bag(dictionary, bags, offers, span, int64(origin.bag), int64(REORDERED))
    if dictionary.types[span.type].is_gene:
        offer_folded(text, dictionary, bags, offers, span, origin)
    if bare != origin.bag and (offers.links_say_no_more or not is_name):
        offer_bag(dictionary, bags, offers, span, bare, int64(RESPELLED))

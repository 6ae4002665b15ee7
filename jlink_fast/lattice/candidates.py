"""The ways of finding a span's candidate concepts that all kinds of type share."""

import numpy as np

from jlink_fast.lattice.offers import (
    CANDIDATES,
    FORM,
    Offers,
    add_to_bundle,
    is_outranked,
    may_be_of,
    offer_bag,
    offer_bundle,
    offer_concept,
    offer_entry,
    remove_dropped,
    start_bundle,
)
from jlink_fast.lattice.options import BUNDLE, EXACT, OWN_SHORT_FORM, PARENT, RETRIEVED, SPLIT, SWAPPED
from jlink_fast.lexicon.dictionary import (
    ANY_TAXON,
    BUNDLED,
    CORPUS_ONLY,
    USERS,
    Bags,
    Dictionary,
    entries_in,
    entry_count,
    entry_taxon,
    find_bag,
    is_synonym,
    prefetch_name,
    swaps_of,
)
from jlink_fast.lexicon.retrieve import MODIFIER, NOTHING
from jlink_fast.runtime.hashing import MISSING, ZERO, prefetch_key
from jlink_fast.runtime.instructions import prefetch
from jlink_fast.runtime.jit import Key, Record, helper, int64, subroutine
from jlink_fast.text.keys import PLURALS
from jlink_fast.text.tokenise import Text

_NO_NAME = 3  # a worse misfit than any


@helper
def prefetch_entries(
    dictionary: Dictionary, bags: Bags, spans: np.ndarray, new: np.ndarray, place: int
) -> None:
    """For the next few of the `new` spans, each a step further along its pointers."""
    final = len(new) - 1
    prefetch(spans, int64(new[min(place + 6, final)]))
    far, near, following = (
        spans[new[min(place + 3, final)]],
        spans[new[min(place + 2, final)]],
        spans[new[min(place + 1, final)]],
    )
    prefetch_name(dictionary, int64(far.name))
    prefetch(dictionary.name_starts, int64(far.name))
    prefetch(bags.entries, int64(far.bag))
    prefetch(bags.ends, int64(far.bag) >> 3)
    entry = int64(dictionary.name_starts[max(near.name, 0)])
    prefetch(dictionary.entries, entry)
    prefetch(dictionary.entry_counts, 4 * entry)
    if following.bag != MISSING:
        for entry in entries_in(bags, int64(following.bag))[:4]:
            prefetch(dictionary.entries, int64(entry))
            prefetch(dictionary.entry_counts, 4 * entry)


@subroutine
def has_clean_split(offers: Offers, first: int) -> bool:
    """Whether each item is a name and no vocabulary lists the whole span, which then means its items."""
    is_clean = False
    for candidate in offers.candidates[first : offers.counts[CANDIDATES]]:
        is_clean |= candidate.way == SPLIT and candidate.split_shortfall == 0 and candidate.shared_words > 0
        if candidate.bundle == MISSING and candidate.grade != CORPUS_ONLY:
            return False
    return is_clean


@subroutine
def keep_users_concepts(offers: Offers, first: int) -> bool:
    """If the user gave these very words a concept, drops the others. Returns whether that is so."""
    has_users = False
    for candidate in offers.candidates[first : offers.counts[CANDIDATES]]:
        has_users |= candidate.way == EXACT and candidate.status == USERS
    for candidate in offers.candidates[first : offers.counts[CANDIDATES]]:
        candidate.is_dropped = has_users and not (candidate.way == EXACT and candidate.status == USERS)
    remove_dropped(offers, first)
    return has_users


@subroutine
def keep_best_endings(offers: Offers, first: int) -> None:
    """A class is not its member: "pyridines" and "pyridine" have one stem, but MeSH has a concept for each.

    The corpora's counts mix both numbers, so they have no say on a plural that the vocabulary lists.
    """
    least = _NO_NAME
    for candidate in offers.candidates[first : offers.counts[CANDIDATES]]:
        if candidate.way == EXACT and candidate.grade != CORPUS_ONLY:
            least = min(least, candidate.misfit)
    is_class = least == 0 and offers.counts[FORM] & PLURALS != 0
    for candidate in offers.candidates[first : offers.counts[CANDIDATES]]:
        candidate.is_dropped = candidate.misfit > least or (is_class and candidate.grade == CORPUS_ONLY)
    remove_dropped(offers, first)


@subroutine
def offer_short_form(
    dictionary: Dictionary, offers: Offers, span: Record, name: int, first: int, adds: bool
) -> None:
    """Marks a long form's candidates that its short form names too. With `adds`, offers the
    short form's others.
    """
    for entry in range(dictionary.name_starts[name], dictionary.name_starts[name + 1]):
        if not is_synonym(dictionary, entry):
            continue
        if adds:
            offer_entry(dictionary, offers, span, entry, int64(OWN_SHORT_FORM))
        for candidate in offers.candidates[first : offers.counts[CANDIDATES]]:
            candidate.fits_short_form |= candidate.concept == dictionary.entries[entry].concept


@helper
def key_without_brackets(text: Text, span: Record) -> Key:
    """The bag key of the words outside brackets, for "angiotensin converting enzyme (ACE) inhibitor"."""
    key, depth = ZERO, 0
    for token in range(span.first, span.last + 1):
        word = text.words[text.tokens[token].word]
        depth = max(depth - word.closed, 0) + (word.opened if word.has_space else 0)
        if not (word.is_gap or word.is_stop or depth):
            key += word.stem_key
    return key


@helper
def offer_name(dictionary: Dictionary, offers: Offers, span: Record, name: int) -> None:
    """Offers each of the name's concepts, and a bundle of those that a corpus links it to together."""
    bundle, documents, taxon = start_bundle(offers), 0, int64(ANY_TAXON)
    for entry in range(dictionary.name_starts[name], dictionary.name_starts[name + 1]):
        offer_entry(dictionary, offers, span, entry, int64(EXACT))
        listed, together = dictionary.entries[entry], entry_count(dictionary, entry, BUNDLED)
        if not together or listed.type != span.type or is_outranked(dictionary, offers, entry):
            continue
        own_taxon = entry_taxon(dictionary, entry)
        if may_be_of(offers, span, own_taxon) and (not documents or own_taxon == taxon):
            add_to_bundle(offers, bundle, int64(listed.concept))
            documents, taxon = max(documents, together), own_taxon
    candidate = offer_bundle(offers, bundle, taxon, int64(BUNDLE))
    if candidate != MISSING:
        offers.candidates[candidate].documents = documents


@subroutine
def offer_swaps(
    text: Text, dictionary: Dictionary, bags: Bags, offers: Offers, span: Record, origin: Record
) -> None:
    for token in range(origin.first, origin.last + 1):
        prefetch(bags.swap_starts, int64(text.words[text.tokens[token].word].term))
    for token in range(origin.first, origin.last + 1):
        word = text.words[text.tokens[token].word]
        # One word at least stays as it is.
        if word.is_gap or word.is_stop or word.term == MISSING or word.stem_key == origin.bag_key:
            continue
        swaps = swaps_of(bags, int64(word.term), int64(span.type))
        for swap in swaps:
            prefetch_key(bags.sieve, origin.bag_key - word.stem_key + swap.stem_key)
        for swap in swaps:
            bag = find_bag(bags, origin.bag_key - word.stem_key + swap.stem_key)
            if bag != MISSING:
                first = offer_bag(dictionary, bags, offers, span, bag, int64(SWAPPED))
                for candidate in offers.candidates[first : offers.counts[CANDIDATES]]:
                    candidate.dropped, candidate.added, candidate.swap_concepts = (
                        word.stem_key,
                        swap.stem_key,
                        swap.concepts,
                    )
                    candidate.dropped_kind = word.is_code


@subroutine
def offer_hits(dictionary: Dictionary, bags: Bags, offers: Offers, span: Record, hits: np.ndarray) -> None:
    first_retrieved = offers.counts[CANDIDATES]
    for hit in hits:
        prefetch(bags.entries, int64(hit.bag))
    for hit in hits:
        prefetch(dictionary.entries, int64(bags.entries[hit.bag]))
    for hit in hits:
        if hit.says_more and offers.links_say_no_more and dictionary.types[span.type].is_plain:
            continue
        is_modified = hit.dropped_kind == MODIFIER and hit.added_kind == NOTHING
        if hit.similarity < offers.thresholds.min_rewording_similarity and not is_modified:
            continue
        first = offer_bag(dictionary, bags, offers, span, int64(hit.bag), int64(RETRIEVED))
        for candidate in offers.candidates[first : offers.counts[CANDIDATES]]:
            candidate.dropped, candidate.added = hit.dropped, hit.added
            candidate.dropped_kind, candidate.added_kind = hit.dropped_kind, hit.added_kind
            candidate.similarity, candidate.ratio = hit.similarity, hit.ratio
    # A name that says more than the span may be a child of the concept meant.
    for child in offers.candidates[
        first_retrieved : min(first_retrieved + offers.thresholds.max_parents, offers.counts[CANDIDATES])
    ]:
        parent = int64(dictionary.concepts[child.concept].parent)
        if parent != MISSING and child.added_kind != NOTHING and offers.finds_more:
            number = offer_concept(
                offers, span, parent, int64(dictionary.concepts[parent].taxon), int64(PARENT), int64(0)
            )
            if number != MISSING:
                offers.candidates[number].similarity, offers.candidates[number].bag = (
                    child.similarity,
                    child.bag,
                )

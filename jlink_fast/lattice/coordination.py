"""Spans that name several concepts: "breast and ovarian cancer", "SMAD1, 5 and 8", "SMAD1-4".

Each item may take words from the start of the first item and from the end of the last. The sharing that
finds the most names wins.
"""

import numpy as np

from jlink_fast.lattice.offers import Offers, add_to_bundle, offer_bundle, start_bundle
from jlink_fast.lattice.options import MAX_PARTS, SPLIT
from jlink_fast.lexicon.dictionary import (
    ALONE,
    Bags,
    Dictionary,
    entries_in,
    entry_count,
    entry_taxon,
    find_bag,
    is_entry_of,
    is_synonym,
    swaps_of,
)
from jlink_fast.runtime.hashing import BYTE_BASE, MISSING, ZERO, mix
from jlink_fast.runtime.jit import Key, Record, helper, int64, subroutine
from jlink_fast.text.language import CONJUNCTION
from jlink_fast.text.tokenise import Text, number_of

_MAX_SHARED_WORDS = 4
_MAX_RANGE_START = 20  # "p70-75" gives weights
FIRST, LAST = range(2)  # an item's tokens


@helper
def is_compound(text: Text, span: Record) -> bool:
    for token in range(span.first + 1, span.last):
        if _parts_items(text, token) or _is_range(text, token):
            return True
    return False


@helper
def _parts_items(text: Text, token: int) -> bool:
    word = text.words[text.tokens[token].word]
    if word.mark == ord(",") and not word.has_space:  # "1,2-diol" is one name, "SMAD2,3" is not
        before, after = text.words[text.tokens[token - 1].word], text.words[text.tokens[token + 1].word]
        joins_atoms = 0 < before.letters <= 2 and 0 < after.letters <= 2  # "Cu(In,Ga)Se2"
        return not joins_atoms and text.words[text.tokens[token + 2].word].mark != ord("-")
    return word.cue == CONJUNCTION or word.mark == ord(",") or word.mark == ord("/")


@helper
def _is_range(text: Text, dash: int) -> bool:
    if text.words[text.tokens[dash].word].mark != ord("-"):
        return False
    if text.words[text.tokens[dash - 2].word].opened:  # "angiotensin-(1-7)" gives a peptide's residues
        return False
    low, high = number_of(text, dash - 1), number_of(text, dash + 1)
    return 0 <= low <= _MAX_RANGE_START and 0 < high - low < MAX_PARTS


@subroutine
def offer_split(
    text: Text,
    dictionary: Dictionary,
    bags: Bags,
    offers: Offers,
    span: Record,
    taxon: int,
    items: np.ndarray,
) -> None:
    if span.last - span.first >= 3 and _is_range(text, int64(span.last - 1)):
        _offer_range(text, dictionary, bags, offers, span, taxon)
        return
    count = _list_items(text, span, items)
    if count < 2:
        return
    best_found, best_lead_end, best_head_start = 0, 0, 0
    for lead_end in range(span.first, min(items[0, LAST], span.first + 2 * _MAX_SHARED_WORDS) + 1):
        lowest_head = max(items[count - 1, FIRST], span.last - 2 * _MAX_SHARED_WORDS)
        for head_start in range(span.last + 1, lowest_head, -1):
            if _is_gap(text, lead_end) or _is_gap(text, head_start - 1):
                continue
            found = 0
            for item in range(count):
                found += _link_item(
                    text, dictionary, bags, span, taxon, items[:count], item, lead_end, head_start
                )[1]
            if found >= best_found:
                best_found, best_lead_end, best_head_start = found, lead_end, head_start
    if best_found == 0:
        return
    bundle = start_bundle(offers)
    for item in range(count):
        concept, _ = _link_item(
            text, dictionary, bags, span, taxon, items[:count], item, best_lead_end, best_head_start
        )
        if concept != MISSING:
            add_to_bundle(offers, bundle, concept)
    number = offer_bundle(offers, bundle, taxon, int64(SPLIT))
    if number != MISSING:
        candidate = offers.candidates[number]
        candidate.split_shortfall = _EXACTLY * count - best_found
        candidate.shared_words = (best_lead_end > span.first) + 2 * (best_head_start <= span.last)


_BY_SWAP, _EXACTLY = 2, 3  # what finding an item's name counts for


@helper
def _is_gap(text: Text, token: int) -> bool:
    return text.words[text.tokens[token].word].is_gap


@helper
def _list_items(text: Text, span: Record, items: np.ndarray) -> int:
    count, is_open = 0, False
    for token in range(span.first, span.last + 1):
        if _parts_items(text, token):
            is_open = False
        elif not _is_gap(text, token):
            if not is_open:
                if count == len(items):
                    return 0
                items[count, FIRST], count, is_open = token, count + 1, True
            items[count - 1, LAST] = token
    return count


@subroutine
def _link_item(
    text: Text,
    dictionary: Dictionary,
    bags: Bags,
    span: Record,
    taxon: int,
    items: np.ndarray,
    item: int,
    lead_end: int,
    head_start: int,
) -> tuple[int, int]:
    """The concept of an item with the tokens before `lead_end` and from `head_start`; and its worth."""
    first, last, key = items[item, FIRST], items[item, LAST], ZERO
    for token in range(span.first, span.last + 1):
        word = text.words[text.tokens[token].word]
        if (token < lead_end or first <= token <= last or token >= head_start) and not (
            word.is_gap or word.is_stop
        ):
            key += word.stem_key
    concept = _concept_of(dictionary, bags, key, int64(span.type), taxon)
    if concept != MISSING or dictionary.types[span.type].is_gene:
        return concept, _EXACTLY * (concept != MISSING)
    for token in range(span.first, span.last + 1):
        word = text.words[text.tokens[token].word]
        is_own = token < lead_end or first <= token <= last or token >= head_start
        if not is_own or word.is_gap or word.is_stop or word.term == MISSING or word.stem_key == key:
            continue
        for swap in swaps_of(bags, int64(word.term), int64(span.type)):
            concept = _concept_of(
                dictionary, bags, key - word.stem_key + swap.stem_key, int64(span.type), taxon
            )
            if concept != MISSING:
                return concept, _BY_SWAP
    return MISSING, 0


@subroutine
def _concept_of(dictionary: Dictionary, bags: Bags, key: Key, entity_type: int, taxon: int) -> int:
    """Of a bag's concepts, the one that the corpus links it to most, or else the first."""
    bag, concept, most = find_bag(bags, key), MISSING, -2
    if bag != MISSING:
        for listed in entries_in(bags, bag):
            entry = int64(listed)
            is_eligible = entry_taxon(dictionary, entry) == taxon and is_entry_of(
                dictionary, entry, entity_type
            )
            documents = entry_count(dictionary, entry, ALONE) if is_synonym(dictionary, entry) else -1
            if is_eligible and documents > most:
                concept, most = dictionary.entries[entry].concept, documents
    return concept


@helper
def _number_key(number: int) -> Key:
    """The stem key of a number below 1,000."""
    value = ZERO
    for place in (100, 10, 1):
        if number >= place or place == 1:
            value = value * BYTE_BASE + np.uint64(ord("0") + number // place % 10)
    return mix(value)


@subroutine
def _offer_range(
    text: Text, dictionary: Dictionary, bags: Bags, offers: Offers, span: Record, taxon: int
) -> None:
    low, high = number_of(text, int64(span.last - 2)), number_of(text, int64(span.last))
    rest = span.bag_key - text.words[text.tokens[span.last - 2].word].stem_key
    rest -= text.words[text.tokens[span.last].word].stem_key
    bundle, missing = start_bundle(offers), 0
    for number in range(low, high + 1):
        concept = _concept_of(dictionary, bags, rest + _number_key(number), int64(span.type), taxon)
        if concept == MISSING:
            missing += _EXACTLY
        else:
            add_to_bundle(offers, bundle, concept)
    candidate = offer_bundle(offers, bundle, taxon, int64(SPLIT))
    if candidate != MISSING:
        offers.candidates[candidate].split_shortfall, offers.candidates[candidate].shared_words = missing, 1

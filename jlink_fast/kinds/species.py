"""Species: shortened genera, and the taxon under which a species' genes are listed."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from jlink_fast.kinds.genes.index import Genes
from jlink_fast.lattice.offers import CANDIDATES, Offers, remove_dropped
from jlink_fast.lexicon.dictionary import (
    ALONE,
    Bags,
    Dictionary,
    entries_in,
    entry_count,
    find_bag,
    is_entry_of,
    is_synonym,
)
from jlink_fast.lexicon.index import Index
from jlink_fast.lexicon.names import clean_names
from jlink_fast.rules import Words
from jlink_fast.runtime.hashing import MISSING, ZERO, pair_key
from jlink_fast.runtime.jit import Key, Record, helper, int64, subroutine
from jlink_fast.text.tokenise import Text

_TAXON_ID = r"^NCBITaxon:(?P<number>\d{1,9})$"
_LOW_BITS = np.uint64(0xFFFFFFFF)
_MAX_DEPTH = 3  # from a strain to its species, or from there to its genus
_MAX_TOKENS_BACK = (
    20_000  # a genus is looked for this far around a mention, so that long texts cost linear time
)


def describe_species(index: Index, words: Words, described: np.ndarray) -> None:
    """Fills in the GENE_RECORD of each concept that is a species."""
    dictionary = index.dictionary
    species = np.flatnonzero(dictionary.types["is_species"][dictionary.concepts["type"]])
    if not len(species):
        return
    table = index.concepts.take(species)
    numbers = pc.struct_field(pc.extract_regex(table["concept_id"], _TAXON_ID), "number")
    described["taxon"][species] = numbers.cast(pa.int32()).fill_null(0).to_numpy()
    described["taxon"][species] = _gene_taxa(dictionary, described["taxon"], species)
    described["is_bystander"][species] = pc.is_in(
        index.branches.take(dictionary.concepts["branch"][species]),
        pa.array(words.bystander_branches, pa.string()),
    )
    names = clean_names(table["name"], index.language)
    first_words = np.append(names.stem_keys[names.words], np.uint64(0))[names.word_starts[:-1]]
    described["genus"][species] = first_words & _LOW_BITS


def _gene_taxa(dictionary: Dictionary, taxa: np.ndarray, species: np.ndarray) -> np.ndarray:
    """A strain has its species' genes. Yeast has its reference strain's, and "Drosophila" the fruit fly's."""
    parents, has_genes = dictionary.concepts["parent"], np.zeros(len(taxa), np.bool_)
    has_genes[species] = np.isin(taxa[species], dictionary.taxa[1:])
    listed = np.where(has_genes, taxa, 0)
    # Only the nearest relative above takes the genes, so that "mammals" are not taken for mice.
    for own in np.flatnonzero(has_genes & (parents != MISSING)):
        listed[parents[own]] = listed[parents[own]] or taxa[own]
    inherited = np.where(has_genes, taxa, 0)
    for _ in range(_MAX_DEPTH):
        inherited = np.where((inherited == 0) & (parents != MISSING), inherited[parents], inherited)
    return np.select([listed != 0, inherited != 0], [listed, inherited], taxa)[species]


@helper
def _is_shortened(text: Text, span: Record) -> bool:
    word = text.words[text.tokens[span.first].word]
    return span.words == 2 and word.letters == 1


@subroutine
def _names_genus(text: Text, span: Record, genus: int) -> bool:
    first = max(text.starts[span.document], span.first - _MAX_TOKENS_BACK)
    for token in range(first, min(text.starts[span.document + 1], span.last + _MAX_TOKENS_BACK)):
        if text.words[text.tokens[token].word].stem_key & _LOW_BITS == genus:
            return True
    return False


@subroutine
def keep_named_genus(text: Text, genes: Genes, offers: Offers, span: Record, first: int) -> None:
    """Of the species that "S. aureus" could be, keeps those whose genus the document spells out, if any."""
    candidates, is_named = offers.candidates[first : offers.counts[CANDIDATES]], False
    if len(candidates) > 1 and _is_shortened(text, span):
        for candidate in candidates:
            genus = genes.concepts[candidate.concept].genus
            candidate.is_dropped = not (candidate.bag == MISSING and _names_genus(text, span, genus))
            is_named |= not candidate.is_dropped
        for candidate in candidates:
            candidate.is_dropped &= is_named
        remove_dropped(offers, first)


@helper
def key_named_genera(text: Text, dictionary: Dictionary, genes: Genes, span: Record) -> Key:
    """All that `keep_named_genus` reads of the document, as a key."""
    key = ZERO
    if _is_shortened(text, span) and span.name != MISSING:
        entries = dictionary.entries[
            dictionary.name_starts[span.name] : dictionary.name_starts[span.name + 1]
        ]
        for entry in entries:
            key = pair_key(key, _names_genus(text, span, genes.concepts[entry.concept].genus))
    return key


@subroutine
def likeliest_species(text: Text, dictionary: Dictionary, bags: Bags, genes: Genes, span: Record) -> int:
    """The concept that a species' name most often has, or MISSING. Genes need it before any
    search has run.
    """
    bag, best, most = find_bag(bags, span.bag_key), MISSING, -1
    if bag != MISSING:
        entries = entries_in(bags, bag)
        for entry in entries:
            if is_entry_of(dictionary, int64(entry), span.type):
                concept = dictionary.entries[entry].concept
                weight = entry_count(dictionary, int64(entry), ALONE) + is_synonym(dictionary, int64(entry))
                if len(entries) > 1 and _is_shortened(text, span):
                    weight += _names_genus(text, span, genes.concepts[concept].genus) << 30
                if weight > most:
                    best, most = concept, weight
    return best

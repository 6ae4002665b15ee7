"""Where a document names species: by its Species mentions, or in a model without that type by a word list.

A document numbers the species that it names, so that a set of them is the bits of one number.
"""

from typing import NamedTuple

import numpy as np

from jlink_fast.kinds.genes.index import Genes
from jlink_fast.kinds.species import likeliest_species
from jlink_fast.lattice.spans import is_likely
from jlink_fast.lexicon.dictionary import ANY_TAXON, Bags, Dictionary, has_kind
from jlink_fast.lexicon.index import Index
from jlink_fast.rules import Words
from jlink_fast.runtime.hashing import MISSING
from jlink_fast.runtime.jit import is_either, kernel
from jlink_fast.runtime.references import by_reference
from jlink_fast.text.language import FIRST_SPECIES
from jlink_fast.text.tokenise import Text


@by_reference
class Namings(NamedTuple):
    bits: np.ndarray  # by token: 1 + the bit of the species that it names, or 0
    taxa: np.ndarray  # [document, bit]; 0 for a bit that stands for no one taxon
    subjects: np.ndarray  # by document: the species that are no bystanders
    are_mentions: bool  # if so, neighbouring tokens with one bit are one name, as "Mus musculus" is


def count_species_bits(index: Index, words: Words) -> int:
    if len(index.dictionary.taxa) == 1:
        return 0
    return MAX_NAMED if has_kind(index.dictionary, "is_species") else len(words.species)


def find_namings(
    text: Text, index: Index, genes: Genes, words: Words, taxon: int, spans: np.ndarray
) -> Namings:
    """`taxon` is the species that every gene is forced to be of, or ANY_TAXON."""
    documents = len(text.starts) - 1
    if not has_kind(index.dictionary, "is_species"):
        bits = np.maximum(text.words["cue"] - (FIRST_SPECIES - 1), 0).astype(np.int8)[text.tokens["word"]]
        taxa = np.array([group.taxon for group in words.species], np.int32)
        subjects = sum(1 << place for place, group in enumerate(words.species) if not group.is_bystander)
        return Namings(bits, np.tile(taxa, (documents, 1)), np.full(documents, subjects, np.int64), False)
    namings = Namings(
        np.zeros(len(text.tokens), np.int8),
        np.zeros((documents, MAX_NAMED), np.int32),
        np.zeros(documents, np.int64),
        are_mentions=True,
    )
    if taxon == ANY_TAXON:
        _mark_mentions(text, index.dictionary, index.bags, genes, spans, namings)
    else:
        namings.taxa[:, 0], namings.subjects[:] = taxon, 1
    return namings


_MIN_ODDS = -2.0  # annotators often pass over a species' common name, but it still tells the genes' species
MAX_NAMED = 12  # species of one document; any more share the last bit, which stands for no one taxon


@kernel
def _mark_mentions(
    text: Text, dictionary: Dictionary, bags: Bags, genes: Genes, spans: np.ndarray, namings: Namings
) -> None:
    """Marks the tokens of each likely Species span with the bit of its taxon."""
    for span in spans:
        if not (dictionary.types[span.type].is_species and span.odds > _MIN_ODDS):
            continue
        if not is_likely(span) and (span.name == MISSING or span.is_acronym or namings.bits[span.first]):
            continue
        concept = likeliest_species(
            text, dictionary, bags, genes, spans[span.long_form] if span.long_form != MISSING else span
        )
        taxon, taxa = 0 if concept == MISSING else genes.concepts[concept].taxon, namings.taxa[span.document]
        bit = 0 if taxon else MAX_NAMED - 1
        while bit < MAX_NAMED - 1 and not is_either(taxa[bit], 0, taxon):
            bit += 1
        if bit < MAX_NAMED - 1:
            taxa[bit] = taxon
            namings.subjects[span.document] |= (not genes.concepts[concept].is_bystander) << bit
        for token in range(span.first, span.last + 1):
            namings.bits[token] = 1 + bit

"""The steps of building a lattice that only genes need."""

from collections.abc import Callable

import numpy as np

from jlink_fast.kinds.genes.index import GENE_SPAN, Genes, Species
from jlink_fast.kinds.genes.knowledge import (
    FINDS,
    HINTS,
    LOCATION,
    MAX_LOCATIONS,
    PAIR,
    Workspace,
    consult_knowledge,
)
from jlink_fast.kinds.genes.namings import count_species_bits, find_namings
from jlink_fast.kinds.genes.species import survey_species
from jlink_fast.lattice.spans import Lattice
from jlink_fast.lexicon.index import Index
from jlink_fast.rules import Words
from jlink_fast.runtime.arrays import longest_range
from jlink_fast.runtime.hashing import room_for_parts
from jlink_fast.runtime.jit import collect
from jlink_fast.text.tokenise import Text


def find_sentence_ends(
    text: Text, index: Index, spans: np.ndarray, sentences: Callable[[], np.ndarray]
) -> np.ndarray | None:
    """By token: whether a sentence ends before it or within it. None if no span may be a gene."""
    if not (len(index.dictionary.taxa) > 1 and index.dictionary.types["is_gene"][spans["type"]].any()):
        return None
    ends = np.zeros(len(text.tokens), np.bool_)
    ends[sentences()["token"]] = True
    return ends


def assign_species(
    text: Text,
    index: Index,
    genes: Genes,
    words: Words,
    taxon: int,
    spans: np.ndarray,
    ends: np.ndarray | None,
) -> Species:
    """`taxon` is the species that every gene must be of, or ANY_TAXON."""
    of_spans = np.zeros(len(spans), GENE_SPAN)
    if ends is None:
        return Species(np.zeros((len(text.starts) - 1, count_species_bits(index, words)), np.int32), of_spans)
    namings = find_namings(text, index, genes, words, taxon, spans)
    tally = np.empty(namings.taxa.shape[1], np.int64)
    survey_species(text, index.dictionary, genes, namings, ends, taxon, spans, tally, of_spans)
    return Species(namings.taxa, of_spans)


def weigh_genes(text: Text, index: Index, genes: Genes, lattice: Lattice, ends: np.ndarray) -> np.ndarray:
    """Holds each candidate gene against the text. Returns the pairs that interact."""
    options = lattice.options
    work = Workspace(
        counters=room_for_parts(len(options) if len(genes.knowledge.partners) else 0),
        ends=ends,
        stems=np.empty(2 * longest_range(text.starts), np.uint64),
        hinted=np.zeros(HINTS, np.int32),
        finds=np.zeros(len(options), FINDS),
        locations=np.empty(MAX_LOCATIONS, LOCATION),
    )
    arguments = text, index.dictionary, genes.knowledge, genes.concepts, lattice, work
    return collect(consult_knowledge, PAIR, len(options), *arguments)

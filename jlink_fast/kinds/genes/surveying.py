"""The steps of building a lattice that only genes need."""

from collections.abc import Callable

import numpy as np

from jlink_fast.kinds.genes.index import Genes
from jlink_fast.kinds.genes.knowledge import (
    FINDS,
    HINTS,
    LOCATION,
    MAX_LOCATIONS,
    PAIR,
    Workspace,
    consult_knowledge,
)
from jlink_fast.kinds.genes.namings import find_namings
from jlink_fast.kinds.genes.orthologues import compare_genes
from jlink_fast.kinds.genes.species import survey_species
from jlink_fast.lexicon.index import Index
from jlink_fast.rules import Words
from jlink_fast.runtime.hashing import empty_table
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
    text: Text, index: Index, genes: Genes, words: Words, taxon: int, spans: np.ndarray, ends: np.ndarray
) -> np.ndarray:
    """Returns each document's taxa, by bit. `taxon` is the species that every gene must be of,
    or ANY_TAXON.
    """
    namings = find_namings(text, index, genes, words, taxon, spans)
    tally = np.empty(namings.taxa.shape[1], np.int64)
    survey_species(text, index.dictionary, genes, namings, ends, taxon, spans, tally)
    return namings.taxa


def weigh_genes(
    text: Text,
    index: Index,
    genes: Genes,
    spans: np.ndarray,
    options: np.ndarray,
    counters: np.ndarray,
    taxa: np.ndarray,
    ends: np.ndarray,
) -> np.ndarray:
    """Holds each candidate gene against its rivals and the text. Returns the pairs that interact."""
    compare_genes(genes, taxa, spans, options)
    stems = empty_table(2 * int(np.diff(text.starts).max()))
    work = Workspace(
        counters,
        ends,
        stems,
        np.zeros(HINTS, np.int32),
        np.zeros(len(options), FINDS),
        np.empty(MAX_LOCATIONS, LOCATION),
    )
    arguments = text, index.dictionary, genes.knowledge, spans, options, work
    return collect(consult_knowledge, PAIR, len(options), *arguments)

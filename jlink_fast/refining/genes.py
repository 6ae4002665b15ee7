"""The columns that name a gene: a gene's human orthologue, and the gene that a variant is said to be in."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from jlink_fast.lexicon.dictionary import ANY_TAXON
from jlink_fast.lexicon.readers.gene_ids import HUMAN
from jlink_fast.model.engine import Engine
from jlink_fast.refining.places import Sentences
from jlink_fast.refining.spans import Spans
from jlink_fast.results import DOCUMENT_ROW
from jlink_fast.runtime.arrays import is_new
from jlink_fast.runtime.hashing import MISSING, build_table, find_all, phrase_keys
from jlink_fast.runtime.strings import slice_strings

# What may stand between a gene and a variant that is said to be in it, in either order.
_NOUN = r"(?:gene|protein|mutation|variant|polymorphism|substitution|allele|mutant|genotype|SNP)s?"
_MARKS = r"[\s\pZ\p{Pd}:_*(\[]*"
_GENE_THEN_VARIANT = rf"(?i)^\)?(?:{_MARKS}{_NOUN})*{_MARKS}$"
_VARIANT_IN_GENE = r"(?i)^[^.;,]{0,60}\b(?:of|in|within)\s(?:the\s)?(?:\pL+\s)?$"
_VARIANT_THEN_GENE = rf"^{_MARKS}$"
_MAX_BYTES_BETWEEN = 80


class HumanGenes:
    def __init__(self, engine: Engine) -> None:
        concepts, orthologues = engine.index.dictionary.concepts, engine.grounds.genes.concepts["human"]
        others = np.flatnonzero((concepts["taxon"] != ANY_TAXON) & (concepts["taxon"] != HUMAN))
        # A ring of orthologues without a human gene has another species' in that place.
        others = others[concepts["taxon"][orthologues[others]] == HUMAN]
        self._table = build_table(concepts["key"][others], orthologues[others])
        self._ids = engine.index.concepts["concept_id"].chunk(0)

    def of(self, rows: pa.Table) -> pa.ChunkedArray:
        numbers = find_all(self._table, phrase_keys(rows["concept_id"]))
        orthologues = self._ids.take(pa.array(numbers, mask=numbers == MISSING))
        return pc.if_else(pc.equal(rows["taxon_id"], HUMAN), rows["concept_id"], orthologues)


def variant_genes(
    rows: pa.Table,
    gene_types: Sequence[str],
    variant_types: Sequence[str],
    sentences: Sentences,
    data: np.ndarray,
) -> pa.Array:
    """For each variant's row, the first of these that there is; and null for the other rows.

    1. The gene that the wording ties it to: "BRAF V600E", "the V600E mutation of BRAF".
    2. The nearest linked gene of its sentence.
    3. Its document's gene, if that has only one.
    """
    is_variant, is_gene = (
        np.array(pc.is_in(rows["type"], pa.array(types, pa.string())), np.bool_)
        for types in (variant_types, gene_types)
    )
    variants, genes = rows.filter(is_variant), rows.filter(is_gene)
    linked = genes.filter(genes["concept_id"].is_valid())
    single = linked.filter(linked["taxon_id"].is_valid())  # a family is no guess
    if not (len(variants) and len(linked)):
        return pa.nulls(len(rows), pa.string())
    guessed = pa.nulls(len(variants), pa.string())
    if len(single):
        guessed = pc.coalesce(_nearest_gene(variants, single, sentences), _only_gene(variants, single))
    # If the tied gene is unlinked, the variant stays without one, since any other would be wrong.
    tied = _tied_genes(variants, genes, sentences, data)
    ids = pc.if_else(tied != MISSING, _ids_at(genes, tied), guessed)
    return ids.take(pa.array(np.cumsum(is_variant) - 1, mask=~is_variant))


def _neighbours(variants: pa.Table, genes: pa.Table, sentences: Sentences) -> list[np.ndarray]:
    """The row of the gene before each variant in its sentence, and of the one after it; or MISSING."""
    after = np.searchsorted(Spans.in_bytes(genes).starts, Spans.in_bytes(variants).starts)
    own, theirs = sentences.of(variants), np.append(sentences.of(genes), MISSING)
    return [np.where(theirs[rows] == own, rows, MISSING) for rows in (after - 1, after)]


def _tied_genes(variants: pa.Table, genes: pa.Table, sentences: Sentences, data: np.ndarray) -> np.ndarray:
    own, theirs = Spans.in_bytes(variants), Spans.in_bytes(genes)
    before, after = _neighbours(variants, genes, sentences)

    def between(first: np.ndarray, last: np.ndarray, neighbours: np.ndarray) -> pa.Array:
        is_near = (neighbours != MISSING) & (last - first <= _MAX_BYTES_BETWEEN)
        texts = slice_strings(data, first, np.where(is_near, np.maximum(first, last), first))
        return pc.if_else(is_near, texts, None)

    lead, tail = (
        between(theirs.ends[before], own.starts, before),
        between(own.ends, theirs.starts[after], after),
    )
    wordings = (lead, _GENE_THEN_VARIANT), (tail, _VARIANT_IN_GENE), (tail, _VARIANT_THEN_GENE)
    fits = [np.array(pc.match_substring_regex(*wording).fill_null(False)) for wording in wordings]
    return np.select(fits, [before, after, after], MISSING)


def _nearest_gene(variants: pa.Table, genes: pa.Table, sentences: Sentences) -> pa.Array:
    own, theirs = Spans.in_bytes(variants), Spans.in_bytes(genes)
    before, after = _neighbours(variants, genes, sentences)
    is_after_nearer = theirs.starts[after] - own.ends < own.starts - theirs.ends[before]
    return _ids_at(
        genes, np.where((before == MISSING) | ((after != MISSING) & is_after_nearer), after, before)
    )


def _only_gene(variants: pa.Table, genes: pa.Table) -> pa.Array:
    documents, wanted = genes[DOCUMENT_ROW].to_numpy(), variants[DOCUMENT_ROW].to_numpy()
    # A document with one gene has one run of equal ids.
    runs = np.flatnonzero(is_new(documents, phrase_keys(genes["concept_id"])))
    first, end = (np.searchsorted(documents[runs], wanted, side) for side in ("left", "right"))
    return _ids_at(genes, np.where(end - first == 1, np.append(runs, MISSING)[first], MISSING))


def _ids_at(genes: pa.Table, rows: np.ndarray) -> pa.Array:
    return genes["concept_id"].combine_chunks().take(pa.array(rows, mask=rows == MISSING))

"""The same gene in other species, which the code calls its namesake."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from jlink_fast.kinds.genes.index import Genes
from jlink_fast.lattice.options import NAMESAKE, NO_CONCEPT
from jlink_fast.lattice.spans import Lattice
from jlink_fast.lexicon.dictionary import ANY_TAXON
from jlink_fast.lexicon.readers.gene_ids import HUMAN
from jlink_fast.runtime.arrays import is_new, rank_in_group
from jlink_fast.runtime.hashing import MISSING, ZERO, build_table, find_all, phrase_keys
from jlink_fast.runtime.jit import Record, helper, int64, is_either

ORTHOLOGUE = "orthologue"  # the kind of knowledge that gives a gene its group


def find_orthologues(
    concepts: pa.Table, taxa: np.ndarray, knowledge: pa.Table
) -> tuple[np.ndarray, np.ndarray]:
    """Rings of orthologues, with one gene of each species: each concept's successor, and its
    ring's human gene.

    Genes of a species without listed groups join the gene that has their symbol, in any case.
    """
    following, humans, genes = np.arange(len(taxa)), np.arange(len(taxa)), np.flatnonzero(taxa != ANY_TAXON)
    table, taxa = concepts.select(["concept_id", "name", "type"]).take(genes), taxa[genes]
    types = table["type"].to_numpy().astype(np.uint64)
    symbols = phrase_keys(pc.utf8_upper(table["name"])) + types
    listed = knowledge.filter(pc.equal(knowledge["kind"], ORTHOLOGUE))
    rows = (
        pc.index_in(table["concept_id"], listed["concept_id"].combine_chunks()).fill_null(MISSING).to_numpy()
    )
    groups = np.where(rows == MISSING, symbols, np.append(~phrase_keys(listed["value"]), ZERO)[rows] + types)
    human = np.flatnonzero(taxa == HUMAN)
    namesakes = find_all(build_table(symbols[human], human), symbols)
    joins = (namesakes != MISSING) & ~np.isin(taxa, taxa[rows != MISSING])
    groups[joins] = groups[namesakes[joins]]
    # Of a species' several genes in one group, that with the human symbol stands in the ring.
    has_other_symbol = (namesakes == MISSING) | (groups[namesakes] != groups)
    order = np.lexsort((has_other_symbol, taxa, groups))
    ring = order[is_new(groups[order], taxa[order])]
    members, ranks = genes[ring], rank_in_group(groups[ring])
    is_last = np.roll(ranks, -1) == 0
    following[members] = np.where(is_last, members[np.arange(len(members)) - ranks], np.roll(members, -1))
    heads = ring[np.argsort(taxa[ring] != HUMAN, kind="stable")]
    humans[members] = find_all(build_table(groups[heads], genes[heads]), groups[ring])
    # The others of a listed group are left out of its ring, but have its human gene too.
    others = np.flatnonzero((rows != MISSING) & (taxa != HUMAN))
    humans[genes[others]] = find_all(build_table(groups[heads], genes[heads]), groups[others])
    return following, humans


@helper
def same_gene(
    genes: Genes,
    lattice: Lattice,
    scores: np.ndarray,
    span: Record,
    option: Record,
    concept: int,
    taxon: int,
) -> int:
    """In another species: the gene of the same symbol, or else the span's best that it names."""
    if is_either(genes.concepts[concept].taxon, taxon, ANY_TAXON):
        return NO_CONCEPT
    own = genes.concepts[concept].ring_place
    place = genes.rings[own].following
    while place != own:
        if genes.rings[place].taxon == taxon:
            return int64(genes.rings[place].concept)
        place = genes.rings[place].following
    best, best_score = int64(NO_CONCEPT), -np.inf
    for number in range(span.first_option, span.end_option if option.bundle == MISSING else 0):
        rival = lattice.options[number]
        if rival.taxon == taxon and rival.way <= NAMESAKE and scores[number] > best_score:
            best, best_score = int64(rival.concept), scores[number]
    return best

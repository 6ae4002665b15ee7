"""What a model knows of its genes and species beyond their names, as the arrays that kernels read."""

from typing import NamedTuple

import numpy as np

from jlink_fast.kinds.genes.knowledge import Knowledge
from jlink_fast.runtime.jit import record
from jlink_fast.runtime.references import by_reference

PAPERS = "papers"  # the kind of knowledge that says in how many papers a gene is

# Of any concept; each field says for which kind it is filled in.
GENE_RECORD = record(
    taxon=np.int32,  # a gene's species; of a species, the taxon that its genes are listed under
    ring_place=np.int32,  # among `Genes.rings`; 0 if it has no orthologue
    human=np.int32,  # the human gene of its ring; or, if it has none, its first
    genus=np.uint32,  # of a species: the low bits of its genus's stem key
    facts=np.uint8,  # how much background knowledge there is of the ring, up to 255
    is_bystander=np.bool_,  # of a species
    is_family=np.bool_,
    fame=np.int8,  # the doublings of the number of papers on the ring; 0 if that is unknown
)
# A ring is a gene's orthologues. Its members lie together, so that going round it misses the cache once.
RING_MEMBER = record(concept=np.int32, taxon=np.int32, following=np.int32)

# What its document says of a span that may be a gene. The first ten are sets of species.
GENE_SPAN = record(
    near=np.int32,  # named just before it
    in_sentence=np.int32,
    document=np.int32,
    main=np.int32,  # named most often
    listed=np.int32,  # those that it is said to be of together, as in "in mouse and human"
    known=np.int32,  # those whose genes the model has
    subjects=np.int32,  # those that are no bystanders
    guests=np.int32,  # those with so few genes that the others in the text are their host's
    opening=np.int32,  # named in the first sentence
    latest=np.int32,  # named last before it
    sentence=np.int32,
    has_graft=np.bool_,  # the document grafts one species' cells into another
    has_cell_line=np.bool_,
    rodent_case=np.int8,  # how many of the document's gene symbols are written like "Sox2": few, some or most
    leaning=np.int8,  # how strongly its words speak of other species than humans, from 0 to MAX_LEANING
)
# Likewise of an option that is a gene. `consult_knowledge` fills these in.
GENE_OPTION = record(
    species=np.int32,  # its own, as a bit of the span's sets; 0 if the document does not name it
    location=np.int8,  # how exactly the text names its place on a chromosome
    location_distance=np.int8,  # in sentences
    ranks=(np.int8, 4),  # among its rivals by each kind of clue; 0 without any
)


class Species(NamedTuple):
    taxa: np.ndarray  # [document, bit]
    of_spans: np.ndarray  # GENE_SPAN


@by_reference
class Genes(NamedTuple):
    concepts: np.ndarray
    rings: np.ndarray
    known: np.ndarray  # a table of the pairs of a type and a taxon that it has genes of
    usual_taxa: np.ndarray  # those of the rules' that the model has genes of
    guest_taxa: np.ndarray  # viruses
    member_codes: np.ndarray  # the keys of their stems
    knowledge: Knowledge

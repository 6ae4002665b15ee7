"""NCBI's ids of genes and species."""

import re

from jlink_fast.errors import JLinkError
from jlink_fast.formats.common.identifiers import to_curie

HUMAN = 9606
FAMILY_PREFIX = "FPLX:"  # of a family or a complex, which has no species
MOUSE = 10090
_GENE_ID = re.compile(r"(?i:NCBIGene:)?([0-9]+)(?:\.0+)?")  # spreadsheets and pandas write 3569.0
_TAXON = re.compile(r"(?i:NCBITaxon:)?([0-9]{1,9})(?:\.0+)?")


def gene_curie(identifier: str) -> str | None:
    """The CURIE of an NCBI Gene id; None for anything else."""
    found = _GENE_ID.fullmatch(identifier)
    return to_curie(found[1], "Gene") if found else None


def parse_gene_id(cell: str, place: str) -> str:
    if curie := gene_curie(cell):
        return curie
    raise JLinkError(f"{place}: {cell[:40]!r} is not an NCBI Gene id; write a number, such as 3569")


def parse_taxon(cell: str, place: str) -> int:
    if found := _TAXON.fullmatch(cell):
        return int(found[1])
    raise JLinkError(f"{place}: {cell[:40]!r} is not an NCBI Taxonomy id; write a number, such as {HUMAN}")

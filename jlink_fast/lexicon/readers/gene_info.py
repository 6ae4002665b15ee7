"""NCBI Gene's `gene_info` files."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from itertools import chain

import pyarrow as pa

from jlink_fast.errors import JLinkError
from jlink_fast.formats.common.cells import heading_key
from jlink_fast.formats.common.tables import Table, is_comment
from jlink_fast.lexicon.listings import NCBI_GENE, PREFERRED
from jlink_fast.lexicon.readers.gene_ids import parse_gene_id, parse_taxon
from jlink_fast.lexicon.readers.merging import Concept, vocabulary_of

_COLUMNS = [
    "taxid", "geneid", "symbol", "locustag", "synonyms", "dbxrefs", "chromosome", "maplocation",
    "description", "typeofgene", "symbolfromnomenclatureauthority", "fullnamefromnomenclatureauthority",
    "nomenclaturestatus", "otherdesignations", "modificationdate",
]  # fmt: skip
_OFFICIAL_COLUMNS = ("description", "symbolfromnomenclatureauthority", "fullnamefromnomenclatureauthority")
_NAME_COLUMNS = ("synonyms", *_OFFICIAL_COLUMNS, "otherdesignations")
_ROW = re.compile(r"\d+\t\d+(\t[^\t]*){12}\t\d{8}(\t|$)")
_AUTHORITY_ID = re.compile(r"\b(?:HGNC|MGI):\d+")
_ENSEMBL_ID = re.compile(r"\bEnsembl:ENS[A-Z]*G\d{11}")
_PLACEHOLDER = re.compile(
    r"-?|(putative )?(uncharacterized|hypothetical|predicted|novel|unnamed)( (protein|gene|transcript))?"
    r"( product)?,?( (LOC)?\d+)?",
    re.IGNORECASE,
)
_QUALITY_NOTE = "LOW QUALITY PROTEIN: "


def is_gene_header(cells: list[str]) -> bool:
    return set(_COLUMNS[:3]).issubset(map(heading_key, cells))


def is_gene_info(table: Table) -> bool:
    """A file that `grep` has filtered has lost its header."""
    return is_gene_header(table.header[1]) or bool(_ROW.match("\t".join(table.header[1])))


def read_gene_info(table: Table, taxa: Collection[int] = ()) -> pa.Table:
    """With `taxa`, other species' genes are passed over."""
    genes = []
    mitochondrial: Counter[int | None] = Counter()
    has_header = is_gene_header(table.header[1])
    keys = list(map(heading_key, table.header[1])) if has_header else _COLUMNS
    width = max(position for position, key in enumerate(keys, 1) if key in _COLUMNS)
    for number, cells in table.rows if has_header else chain([table.header], table.rows):
        if is_comment(cells):
            continue
        place = table.place(number)
        row = {key: cell for key, cell in zip(keys, cells, strict=False) if cell != "-"}
        if len(cells) < width or not row.get("symbol"):
            raise JLinkError(f"{place}: a gene needs a symbol and {width} columns; download the file again")
        if taxa and parse_taxon(row.get("taxid", ""), place) not in taxa:
            continue
        if has_header and any(cells[len(keys) :]):
            raise JLinkError(f"{place}: more columns than the header has; download the file again")
        gene = Concept(
            parse_gene_id(row.get("geneid", ""), place),
            row["symbol"],
            _names_in(row, _NAME_COLUMNS),
            _AUTHORITY_ID.findall(row.get("dbxrefs", "")),
            tree_numbers=[row.get("typeofgene", "")],
            taxon_id=parse_taxon(row.get("taxid", ""), place),
            location=row.get("maplocation") or None,
            source=NCBI_GENE,
            synonym_statuses=dict.fromkeys(_names_in(row, _OFFICIAL_COLUMNS), PREFERRED),
            xrefs=_ENSEMBL_ID.findall(row.get("dbxrefs", "")),
        )
        if gene.name != "NEWENTRY" and row.get("typeofgene") != "biological-region":
            genes.append(gene)
            mitochondrial[gene.taxon_id] += row.get("chromosome") == "MT"
    if not (genes or taxa):
        raise JLinkError(f"{table.source}: no genes below the header; download the file again")
    # A species' file repeats its mitochondrial genes for each subspecies, such as the Neanderthals.
    sizes = Counter(gene.taxon_id for gene in genes)
    species = {taxon for taxon, size in sizes.items() if 2 * mitochondrial[taxon] <= size} or set(sizes)
    return vocabulary_of(gene for gene in genes if gene.taxon_id in species)


def _names_in(row: dict[str, str], columns: Iterable[str]) -> list[str]:
    return real_names(each for column in columns for each in row.get(column, "").split("|"))


def real_names(names: Iterable[str]) -> list[str]:
    """Without NCBI's stand-ins for a name, such as "uncharacterized LOC105"."""
    stripped = (name.strip().removeprefix(_QUALITY_NOTE) for name in names)
    return [name for name in stripped if not _PLACEHOLDER.fullmatch(name)]

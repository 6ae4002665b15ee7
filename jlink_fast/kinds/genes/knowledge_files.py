"""What is known of each gene: its GO terms, tissues and interaction partners."""

import logging
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import pyarrow as pa

from jlink_fast import schema
from jlink_fast.errors import JLinkError, UsageError
from jlink_fast.formats.common.cells import TITLE_LINES, Row, heading_key
from jlink_fast.formats.common.files import StrPath, display_name, open_input
from jlink_fast.formats.common.tables import Table, find_columns, is_comment, read_tables
from jlink_fast.lexicon.readers.gene_ids import HUMAN, gene_curie
from jlink_fast.lexicon.readers.retired import with_retired_ids

__all__ = ["KINDS", "knowledge_table", "read_knowledge", "with_retired_ids"]

logger = logging.getLogger(__name__)

KINDS = {"go": "GO term", "tissue": "tissue", "partner": "partner"}
# These say only that nothing is known.
GO_ROOTS = frozenset({"biological_process", "molecular_function", "cellular_component"})
# The kind that each published table holds, by its headings of gene and value.
_PUBLISHED = {
    ("geneids", "goname"): "go",
    ("geneid", "goterm"): "go",
    ("sourcecode", "targetcode"): "partner",
}
_GENE_HEADING = re.compile(r"(gene|protein)[1a]?|(gene|concept|entrez)?id|(gene)?symbol|source")
_TISSUE_ID = re.compile(r"\bBTO:\d+")


class _Layout(NamedTuple):
    kind: str | None  # None for a plain table, which may hold any
    first_rows: list[Row]  # those that the table reader took for a header or a title
    gene: int
    value: int


def read_knowledge(
    kind: str, path: StrPath, vocabulary: pa.Table, *, without_pmids: Collection[str] = ()
) -> pa.Table:
    """A `schema.KNOWLEDGE` table of the vocabulary's genes, without rows that cite only `without_pmids`."""
    if kind not in KINDS:
        raise UsageError(f"{kind!r} is no kind of knowledge; choose from {', '.join(KINDS)}")
    name = display_name(path)
    with open_input(path) as stream:
        tables, held_out = read_tables(stream, name, _likeness, _find_layout), frozenset(without_pmids)
        pairs = {pair for table, layout in tables for pair in _read_pairs(kind, table, layout, held_out)}
    concept_of = _concepts_by_name(vocabulary)
    genes = {gene for gene, _ in pairs} | ({partner for _, partner in pairs} if kind == "partner" else set())
    found = {gene: concept for gene in genes if (concept := concept_of.get(gene_curie(gene) or gene))}
    if unknown := genes - found.keys():
        if not found:
            raise JLinkError(
                f"{name}: none of its genes (such as {min(unknown)[:40]!r}) is in the vocabulary; "
                "put each gene's id or symbol in the first column, and check the species"
            )
        logger.warning(
            "%s: %d of its %d genes, such as %s, are not in the vocabulary and are left out",
            name,
            len(unknown),
            len(genes),
            min(unknown)[:40],
        )
    if kind != "partner":
        return knowledge_table((found[gene], kind, value) for gene, value in pairs if gene in found)
    partners = [(found[a], found[b]) for a, b in pairs if a in found and b in found and found[a] != found[b]]
    if not partners:
        raise JLinkError(f"{name}: no row pairs two genes of the vocabulary; check the partners' column")
    return knowledge_table(row for a, b in partners for row in ((a, kind, b), (b, kind, a)))


def knowledge_table(rows: Iterable[tuple[str, str, str]]) -> pa.Table:
    """From rows of concept id, kind and value."""
    kept = sorted({row for row in rows if not (row[1] == "go" and row[2] in GO_ROOTS)})
    return pa.table([[row[column] for row in kept] for column in range(3)], schema=schema.KNOWLEDGE)


def _read_pairs(
    kind: str, table: Table, layout: _Layout, without_pmids: frozenset[str]
) -> Iterator[tuple[str, str]]:
    if layout.kind not in (kind, None):
        raise JLinkError(
            f"{table.source}: this is a table of {KINDS[layout.kind]}s; give one of {KINDS[kind]}s"
        )
    table.require_values([layout.gene, layout.value])
    keys, is_empty = list(map(heading_key, table.header[1])) if layout.kind else [], True
    for number, cells in chain(layout.first_rows, table.rows):
        if is_comment(cells):
            continue
        is_empty = False
        cells = cells + [""] * (max(layout.gene, layout.value) + 1 - len(cells))
        if not (cells[layout.gene] and cells[layout.value]):
            raise JLinkError(
                f"{table.place(number)}: a row needs a gene and a {KINDS[kind]}; add what is missing"
            )
        if layout.kind is None and any(cells[2:]):
            raise JLinkError(
                f"{table.place(number)}: more than 2 columns; keep the gene and the {KINDS[kind]}, "
                "and quote a name that holds the delimiter"
            )
        row = dict(zip(keys, cells, strict=False))
        pmids = re.findall(r"\d+", row.get("pubmed", ""))
        if (pmids and without_pmids.issuperset(pmids)) or row.get("qualifier", "").startswith("NOT"):
            continue
        yield from ((gene.strip(), cells[layout.value]) for gene in cells[layout.gene].split("|"))
    if is_empty:
        raise JLinkError(f"{table.source}: the file has no rows; give a table of gene and {KINDS[kind]}")


def _likeness(cells: list[str]) -> int:
    is_plain = (
        len(cells) > 1 and not is_comment(cells) and bool(_GENE_HEADING.fullmatch(heading_key(cells[0])))
    )
    return 2 if any(find_columns(cells, keys) for keys in _PUBLISHED) else is_plain


def _find_layout(table: Table) -> _Layout:
    first = table.header[1]
    for keys, kind in _PUBLISHED.items():
        if columns := find_columns(first, keys):
            return _Layout(kind, [], *columns)
    if _likeness(first):  # more than a title above it is the first of two joined tables
        above = [row for row in table.above if not is_comment(row[1])]
        return _Layout(None, above if len(above) > TITLE_LINES else [], 0, 1)
    # The TISSUES database has no header: protein, symbol, BTO id, tissue, and the evidence.
    if _TISSUE_ID.search("".join(first[2:3])):
        return _Layout("tissue", [table.header], 1, 3)
    return _Layout(None, [table.header] if first else [], 0, 1)


def _concepts_by_name(vocabulary: pa.Table) -> dict[str, str]:
    """By id, other id, symbol, or a synonym of one gene alone. Of several species' genes, the human one."""
    columns = ("concept_id", "name", "synonyms", "alternative_ids", "taxon_id")
    genes = list(zip(*(vocabulary[column].to_pylist() for column in columns), strict=True))
    concept_of: dict[str, str] = {}
    for is_human in (False, True):
        group = [gene for gene in genes if (gene[-1] == HUMAN) == is_human]
        owners = defaultdict(list)
        for concept, _, synonyms, _, _ in group:
            for synonym in synonyms:
                owners[synonym].append(concept)
        concept_of |= {synonym: concepts[0] for synonym, concepts in owners.items() if len(concepts) == 1}
    # Later entries win.
    genes.sort(key=lambda gene: gene[-1] != HUMAN)
    concept_of |= {symbol: concept for concept, symbol, *_ in reversed(genes)}
    concept_of |= {other: concept for concept, _, _, others, _ in reversed(genes) for other in others}
    return concept_of | {concept: concept for concept, *_ in genes}

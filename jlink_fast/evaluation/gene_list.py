"""BioCreative II's gene lists: a row of PMID, gene id and names for each gene of an abstract."""

import re
from collections.abc import Iterator
from io import BufferedReader
from itertools import chain, dropwhile

from jlink_fast.errors import JLinkError
from jlink_fast.evaluation.mentions import GENE, Mention
from jlink_fast.formats.common.cells import TITLE_LINES
from jlink_fast.formats.common.tables import Table, find_columns, is_comment, read_tables
from jlink_fast.lexicon.readers.gene_ids import parse_gene_id

_HEADINGS = ("pmid", "geneid")
# A row's cells, joined by tabs. A PubTator annotation also starts with two numbers, but has a third.
_ROW = re.compile(r"[^\s|,;#]+\t(?i:NCBIGene:)?\d+(?:\.0)?($|\t(?!\d+\t))")


def read_gene_list(stream: BufferedReader, name: str) -> list[Mention] | None:
    """A mention without a span for each row. None if this is not a gene list."""
    tables = read_tables(stream, name, _likeness, _is_gene_list)
    lists = [list(_mentions(table)) for table, is_list in tables if is_list]
    return list(chain(*lists)) if lists else None


def _likeness(cells: list[str]) -> int:
    return 2 if find_columns(cells, _HEADINGS) else len(cells) > 1 and bool(_ROW.match("\t".join(cells)))


def _is_gene_list(table: Table) -> bool:
    above = ["|".join(cells) for _, cells in table.above if not is_comment(cells)]
    is_near_the_top = len(above) <= TITLE_LINES
    return _likeness(table.header[1]) + is_near_the_top >= 2 and not any("|t|" in line for line in above)


def _mentions(table: Table) -> Iterator[Mention]:
    rows, columns = table.rows, find_columns(table.header[1], _HEADINGS)
    if not columns:  # a line above that starts as the rows do is a faulty row, not a title
        faulty = dropwhile(lambda row: not (row[1][0].isdecimal() and row[1][1:]), table.above)
        rows = chain(faulty, [table.header], rows)
    document, gene = columns or (0, 1)
    table.require_values([document, gene])
    last = max(document, gene)
    for number, cells in rows:
        if is_comment(cells):
            continue
        if len(cells) <= last or not cells[document]:
            raise JLinkError(f"{table.place(number)}: a row needs a PMID and a gene id; add what is missing")
        text, gene_id = "".join(cells[last + 1 : last + 2]), parse_gene_id(cells[gene], table.place(number))
        yield Mention(cells[document].removesuffix(".0"), 0, 0, text, GENE, (gene_id,))

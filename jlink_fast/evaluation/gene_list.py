"""BioCreative II's gene lists: a row of PMID, gene id and names for each gene of an abstract."""

import re
from collections.abc import Iterator
from itertools import islice

from jlink_fast.errors import JLinkError
from jlink_fast.evaluation.mentions import GENE, Mention
from jlink_fast.vocab.readers.delimited import (
    HEAD_LINES,
    Header,
    Line,
    find_header,
    first_delimiter,
    is_content,
    rows_below,
)
from jlink_fast.vocab.readers.gene_ids import parse_gene_id

# A PubTator annotation also starts with two numbers, but has a third.
_ROW = re.compile(r'[" ]*[^\s|,;"]+[" ]*([\t,;])[" ]*(?i:NCBIGene:)?\d+[" ]*($|\1(?!\d+\1))')


def read_gene_list(lines: Iterator[Line], name: str) -> list[Mention] | None:
    """A mention without a span for each row. None if this is not a gene list."""
    head = list(islice(lines, HEAD_LINES))
    first = next((line for _, line in head if is_content(line)), "")
    if header := find_header(head, ("pmid", "geneid")):
        document, gene = header.keys.index("pmid"), header.keys.index("geneid")
    elif _ROW.match(first):
        header, document, gene = Header(0, first_delimiter(first) or "\t", []), 0, 1
    else:
        return None
    mentions = []
    last = max(document, gene)
    for number, cells in rows_below(header, head, lines, name):
        place = f"{name}, line {number}"
        if len(cells) <= last or not cells[document]:
            raise JLinkError(f"{place}: a row needs a PMID and a gene id; add what is missing")
        text = "".join(cells[last + 1 : last + 2])
        mentions.append(Mention(cells[document], 0, 0, text, GENE, (parse_gene_id(cells[gene], place),)))
    return mentions

"""Reading results back, in any format that we write."""

import codecs
from io import BufferedReader
from itertools import zip_longest

import pyarrow as pa

from jlink_fast.corpus import AnnotatedDocument
from jlink_fast.errors import JLinkError
from jlink_fast.formats.common.cells import heading_key
from jlink_fast.formats.common.detection import is_bioc_json, is_workbook
from jlink_fast.formats.common.files import StrPath, display_name, format_suffix, open_input
from jlink_fast.formats.common.tables import Table, find_columns, read_tables
from jlink_fast.formats.corpora.reading import parse_corpus
from jlink_fast.formats.writers import delimited, jsonl, parquet

_TABLE_READERS = {
    ".parquet": parquet.read_mentions,
    ".jsonl": jsonl.read_mentions,
    ".tsv": delimited.read_mentions,
    ".csv": delimited.read_mentions,
}
# The content decides before the name does, because piped output can be saved under any name.
_OPENINGS = {
    b"par1\x15": ".parquet",
    b'{"': ".jsonl",
    b"doc_id\t": ".tsv",
    b"doc_id": ".csv",
    b'"doc_id"': ".csv",
}


def read_predictions(path: StrPath) -> pa.Table | list[AnnotatedDocument]:
    """A table of mentions or, from PubTator and BioC, annotated documents."""
    name = display_name(path)
    with open_input(path) as stream:
        head = stream.peek().removeprefix(codecs.BOM_UTF8).lstrip()
        if head.startswith(b"<!doctype html>"):
            raise JLinkError(f"{name}: a report is for reading; annotate into a table, PubTator or BioC")
        suffix = next(
            (end for start, end in _OPENINGS.items() if head.lower().startswith(start)), format_suffix(path)
        )
        if is_workbook(head, path):
            return _read_workbook(stream, name)
        if suffix not in _TABLE_READERS or is_bioc_json(head):
            return parse_corpus(stream, name)
        data = pa.BufferReader(stream.read())
    try:
        return _TABLE_READERS[suffix](data)
    except (pa.ArrowException, OSError) as error:
        raise _damaged(name, suffix, str(error).partition("\n")[0]) from error


def _damaged(name: str, suffix: str, reason: str) -> JLinkError:
    return JLinkError(
        f"{name}: not a whole {suffix} file of mentions ({reason}); write it again with 'annotate'"
    )


def _read_workbook(stream: BufferedReader, name: str) -> pa.Table:
    def is_header(cells: list[str]) -> bool:
        return bool(find_columns(cells, ("docid", "startchar")))

    def keys_of(table: Table) -> list[str]:
        if not is_header(table.header[1]):
            raise _damaged(table.source, ".xlsx", "no header has doc_id and start_char")
        return list(map(heading_key, table.header[1]))

    sheets = []
    try:
        for table, keys in read_tables(stream, name, is_header, keys_of):
            columns = zip_longest(keys, *(cells for _, cells in table.rows), fillvalue="")
            cells = pa.table([pa.array(each[1:], pa.string()) for each in columns][: len(keys)], keys)
            sheets.append(delimited.mentions_of_cells(cells, is_escaped=False))
        return pa.concat_tables(sheets)
    except pa.ArrowException as error:
        raise _damaged(name, ".xlsx", str(error).partition("\n")[0]) from error

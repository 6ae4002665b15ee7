"""Vocabulary files: CTD's tables, and a plain table of id, name and synonyms."""

import csv
import logging
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from jlink_fast import schema
from jlink_fast.errors import JLinkError
from jlink_fast.formats.files import StrPath, display_name, numbered_lines, open_input
from jlink_fast.formats.identifiers import to_curie

logger = logging.getLogger(__name__)

# The headings of each field, as `_heading_key` spells them.
_HEADINGS = {
    "concept_id": ("id", "conceptid", "diseaseid", "chemicalid"),
    "name": ("name", "conceptname", "diseasename", "chemicalname"),
    "synonyms": ("synonyms", "synonym", "meshsynonyms", "ctdcuratedsynonyms"),
    "alternative_ids": ("alternativeids", "altdiseaseids", "laterid"),
    "parent_ids": ("parentids", "mappedtoids"),
    "tree_numbers": ("treenumbers",),
}
_FIELD_OF_HEADING = {heading: field for field, headings in _HEADINGS.items() for heading in headings}
_CTD_HEADINGS = {"diseaseid", "chemicalid"}
_LINES_BEFORE_HEADER = 100  # CTD's notice takes about 30
_DELIMITER = re.compile("[\t,;]")
_QUOTED_CELL = re.compile(r' *"((?:[^"]|"")*)" *')
_ID_SHAPE = re.compile(r"\S*[\d:]\S*")
_HEADER_REMEDY = "start the table with a header of id, name and synonyms"

_Line = tuple[int, str]


class _Layout(NamedTuple):
    delimiter: str
    fields: list[str | None]  # of each column; None where it is not used
    header: list[str] | None
    first_line: int


def read_vocabulary(path: StrPath, entity_type: str = "") -> pa.Table:
    """A row for each concept, in the file's order. For a gene `entity_type`, bare numbers are NCBI ids."""
    name = display_name(path)
    with open_input(path) as stream:
        lines = numbered_lines(stream, name)
        head = list(islice(lines, _LINES_BEFORE_HEADER))
        layout = _find_header(head, name) or _layout_without_header(head, name)
        cells = _read_cells(chain(head[layout.first_line - 1 :], lines), layout, name)
    if not cells:
        raise JLinkError(f"{name}: no concepts below the header; add rows of id, name and synonyms")
    width = len(layout.fields)
    columns: dict[str, list[pa.Array]] = {field: [] for field in _HEADINGS}
    for position, field in enumerate(layout.fields):
        if field:
            columns[field].append(pc.utf8_trim_whitespace(pa.array(cells[position::width], pa.string())))
    return _merge_concepts(columns, entity_type)


def read_vocabularies(paths: Sequence[StrPath], entity_type: str) -> pa.Table:
    return merge_vocabularies([read_vocabulary(path, entity_type) for path in paths])


def merge_vocabularies(tables: Sequence[pa.Table]) -> pa.Table:
    """A concept keeps the preferred name of the first table that has it, and gains the others' names."""
    if len(tables) == 1:
        return tables[0]
    joined = pa.concat_tables(tables)
    columns = {
        name: [(pc.binary_join(column, "|") if pa.types.is_list(column.type) else column).combine_chunks()]
        for name, column in zip(joined.column_names, joined.columns, strict=True)
    }
    return _merge_concepts(columns, "")


def _heading_key(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading).lower()


def _find_header(head: list[_Line], name: str) -> _Layout | None:
    for number, line in head:
        if not (delimiter := _first_delimiter(line)):
            continue
        header = [heading.strip(' "') for heading in line.split(delimiter)]
        keys = [_heading_key(heading) for heading in header]
        fields = [_FIELD_OF_HEADING.get(key) for key in keys]
        if "concept_id" not in fields or "name" not in fields:
            continue
        if fields.count("concept_id") > 1 or fields.count("name") > 1:
            raise JLinkError(f"{name}, line {number}: several columns of ids or of names; keep one of each")
        unused = [heading for heading, field in zip(header, fields, strict=True) if heading and not field]
        if unused and _CTD_HEADINGS.isdisjoint(keys):
            logger.warning("%s: only id, name and synonyms are read, not %s", name, ", ".join(unused))
        # A row above the header is a title, unless it is a concept: then two tables have been joined.
        for above, text in head[: number - 1]:
            first, _, rest = text.partition(delimiter)
            if re.fullmatch(r"\w+:\w+|[CD]\d{6,}", first) and rest.strip(delimiter + " "):
                raise JLinkError(
                    f"{name}, line {above}: a concept above the header; move the header to the top"
                )
        return _Layout(delimiter, fields, header, number + 1)
    return None


def _layout_without_header(head: list[_Line], name: str) -> _Layout:
    for number, line in head:
        if line.strip('\t,;" ') and not line.startswith("#"):
            if delimiter := _first_delimiter(line):
                return _Layout(delimiter, ["concept_id", "name", "synonyms"], None, number)
            raise JLinkError(f"{name}, line {number}: not a TSV or CSV vocabulary; {_HEADER_REMEDY}")
    raise JLinkError(f"{name}: the file has no concepts; give a CTD file or a table of id, name and synonyms")


def _first_delimiter(line: str) -> str | None:
    if "\t" in line:
        return "\t"
    found = _DELIMITER.search(line)
    return found[0] if found else None


def _split_rows(lines: Iterator[_Line], layout: _Layout, name: str) -> Iterator[tuple[int, list[str]]]:
    if layout.delimiter == "\t":
        # CTD never quotes and has quotation marks in its text, so only a wholly quoted cell is unquoted.
        for number, line in lines:
            row = line.split("\t")
            yield number, [_unquote(cell) for cell in row] if '"' in line else row
        return
    rows = csv.reader(
        (line.rstrip() + "\n" for _, line in lines),
        delimiter=layout.delimiter,
        skipinitialspace=True,
        strict=True,
    )
    number = layout.first_line
    try:
        for row in rows:
            yield number, row
            number = layout.first_line + rows.line_num
    except csv.Error as error:
        raise JLinkError(
            f"{name}, line {number}: malformed CSV ({error}); check its quotation marks"
        ) from error


def _unquote(cell: str) -> str:
    quoted = _QUOTED_CELL.fullmatch(cell)
    return quoted[1].replace('""', '"') if quoted else cell


def _read_cells(lines: Iterator[_Line], layout: _Layout, name: str) -> list[str]:
    """The cells of every concept's row in one flat list, each row padded to the table's width."""
    width = len(layout.fields)
    id_column, name_column = layout.fields.index("concept_id"), layout.fields.index("name")
    cells: list[str] = []
    for number, row in _split_rows(lines, layout, name):
        row += [""] * (width - len(row))
        concept_id = row[id_column].strip()
        if row[0].startswith("#") and (id_column == 0 or not _ID_SHAPE.fullmatch(concept_id)):
            continue
        if not (concept_id and row[name_column].strip()):
            if "".join(row).strip():
                raise JLinkError(
                    f"{name}, line {number}: a concept needs an id and a name; add what is missing"
                )
            continue
        if layout.header is None:
            if not _ID_SHAPE.fullmatch(concept_id):
                raise JLinkError(
                    f"{name}, line {number}: {concept_id[:40]!r} is not plainly an id; {_HEADER_REMEDY}"
                )
        elif concept_id == layout.header[id_column]:  # joined files repeat their header
            continue
        if len(row) > width and "".join(row[width:]).strip():
            raise JLinkError(
                f"{name}, line {number}: more than {width} columns; "
                f"join synonyms by '|', and quote a name that holds {layout.delimiter!r}"
            )
        cells += row[:width]
    return cells


def _merge_concepts(columns: dict[str, list[pa.Array]], entity_type: str) -> pa.Table:
    """Joins the rows of each id. Its first name is the preferred one, and any other is a synonym."""
    ids = _to_curies(columns["concept_id"][0], entity_type).dictionary_encode()
    concept_of_row = ids.indices.to_numpy()
    row_names = columns["name"][0]
    names = row_names.take(np.unique(concept_of_row, return_index=True)[1])
    table = {"concept_id": ids.dictionary, "name": names}
    for field in ("synonyms", "alternative_ids", "parent_ids", "tree_numbers"):
        parts = [_split_items(column, concept_of_row) for column in columns[field]]
        if field == "synonyms":
            parts.insert(0, pa.table({"concept": concept_of_row, "item": row_names}))
        items = pa.concat_tables(parts or [_split_items(row_names[:0], concept_of_row)]).combine_chunks()
        if field == "synonyms":
            items = items.filter(pc.not_equal(items["item"], names.take(items["concept"])))
        elif field.endswith("_ids"):
            items = items.set_column(1, "item", _to_curies(items["item"], entity_type))
        table[field] = _distinct_lists(items, len(names))
    return pa.table(table, schema=schema.VOCABULARY)


def _to_curies(ids: pa.Array | pa.ChunkedArray, entity_type: str) -> pa.Array:
    distinct = ids.unique()
    curies = pa.array([to_curie(identifier, entity_type) for identifier in distinct.to_pylist()], pa.string())
    return curies.take(pc.index_in(ids, distinct))


def _split_items(column: pa.Array, concept_of_row: np.ndarray) -> pa.Table:
    lists = pc.split_pattern(column, "|")
    items = pc.utf8_trim_whitespace(lists.flatten())
    concepts = concept_of_row[pc.list_parent_indices(lists).to_numpy()]
    return pa.table({"concept": concepts, "item": items}).filter(pc.not_equal(items, ""))


def _distinct_lists(items: pa.Table, concept_count: int) -> pa.ListArray:
    """Each concept's distinct items, in the order of their first appearance."""
    concepts = items["concept"].to_numpy().astype(np.int64)
    values = items["item"].combine_chunks()
    pairs = concepts << 32 | values.dictionary_encode().indices.to_numpy()
    kept = np.unique(pairs, return_index=True)[1]
    kept = kept[np.lexsort((kept, concepts[kept]))]
    offsets = np.searchsorted(concepts[kept], np.arange(concept_count + 1)).astype(np.int32)
    return pa.ListArray.from_arrays(offsets, values.take(kept))

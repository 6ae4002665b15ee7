"""CTD's tables, and a plain table of id, name and synonyms."""

import logging
import re
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc

from jlink_fast import schema
from jlink_fast.errors import JLinkError
from jlink_fast.formats.common.cells import heading_key
from jlink_fast.formats.common.identifiers import to_curie
from jlink_fast.formats.common.tables import Table, is_comment
from jlink_fast.lexicon.readers.gene_ids import parse_taxon
from jlink_fast.lexicon.readers.merging import LIST_FIELDS, SINGLE_FIELDS, merge_rows

logger = logging.getLogger(__name__)

# The headings of each field, as `heading_key` spells them.
_HEADINGS = {
    "concept_id": ("id", "conceptid", "diseaseid", "chemicalid"),
    "name": ("name", "conceptname", "diseasename", "chemicalname"),
    "synonyms": ("synonyms", "synonym", "meshsynonyms", "ctdcuratedsynonyms"),
    "alternative_ids": ("alternativeids", "altdiseaseids", "laterid"),
    "parent_ids": ("parentids", "mappedtoids"),
    "tree_numbers": ("treenumbers",),
    "taxon_id": ("taxonid", "taxid"),
    "location": ("location", "maplocation"),
}
_FIELD_OF_HEADING = {heading: field for field, headings in _HEADINGS.items() for heading in headings}
_CTD_HEADINGS = {"diseaseid", "chemicalid"}
_ID_SHAPE = re.compile(r"\S*[\d:]\S*")
_HEADER_REMEDY = "start the table with a header of id, name and synonyms"


_Fields = list[str | None]  # of each column; None where it is not used


def is_header(cells: list[str]) -> bool:
    return {"concept_id", "name"}.issubset(_fields_of(cells))


def _fields_of(header: list[str]) -> _Fields:
    return [_FIELD_OF_HEADING.get(heading_key(heading)) for heading in header]


def find_fields(table: Table) -> _Fields:
    number, header = table.header
    if not header:
        raise JLinkError(
            f"{table.source}: the file has no concepts; give a CTD file or a table of id, name and synonyms"
        )
    if not is_header(header):
        if len(header) == 1:
            raise JLinkError(f"{table.place(number)}: not a TSV or CSV vocabulary; {_HEADER_REMEDY}")
        _check_id(header[0], table.place(number))
        return ["concept_id", "name", "synonyms"]
    fields = _fields_of(header)
    if repeated := [field for field in SINGLE_FIELDS if fields.count(field) > 1]:
        raise JLinkError(f"{table.place(number)}: several columns for {repeated[0]}; keep one")
    unused = [heading for heading, field in zip(header, fields, strict=True) if heading and not field]
    if unused and _CTD_HEADINGS.isdisjoint(map(heading_key, header)):
        logger.warning("%s: these columns are not read: %s", table.source, ", ".join(unused))
    # A row above the header is a title, unless it is a concept: then two tables have been joined.
    for above, (first, *rest) in table.above:
        if re.fullmatch(r"\w+:\w+|[CD]\d{6,}", first) and any(rest):
            raise JLinkError(f"{table.place(above)}: a concept above the header; move the header to the top")
    return fields


def read_concepts(source: Table, fields: _Fields, entity_type: str) -> pa.Table:
    source.require_values(column for column, field in enumerate(fields) if field)
    cells = _read_cells(source, fields)
    if not cells:
        raise JLinkError(f"{source.source}: no concepts below the header; add rows of id, name and synonyms")
    width = len(fields)
    table = {field.name: pa.nulls(len(cells) // width, field.type) for field in schema.VOCABULARY}
    for field in map(schema.VOCABULARY.field, _HEADINGS):
        columns = [
            pa.array(cells[position::width], pa.string())
            for position in range(width)
            if fields[position] == field.name
        ] or [pa.repeat("", len(cells) // width)]
        if field.name in LIST_FIELDS:
            lists = pc.split_pattern(pc.binary_join_element_wise(*columns, "|"), "|")
            items = pc.utf8_trim_whitespace(lists.values)
            items = _to_curies(items, entity_type) if field.name.endswith("_ids") else items
            table[field.name] = pa.ListArray.from_arrays(lists.offsets, items)
        else:
            table[field.name] = pc.if_else(pc.equal(columns[0], ""), None, columns[0]).cast(field.type)
    table["concept_id"] = _to_curies(table["concept_id"], entity_type)
    return merge_rows(pa.table(table, schema=schema.VOCABULARY))


def _check_id(cell: str, place: str) -> None:
    if not _ID_SHAPE.fullmatch(cell):
        raise JLinkError(f"{place}: {cell[:40]!r} is not plainly an id; {_HEADER_REMEDY}")


def _read_cells(table: Table, fields: _Fields) -> list[str]:
    """The cells of every concept's row in one flat list, each row padded to the table's width."""
    width, has_header = len(fields), is_header(table.header[1])
    id_column, name_column = fields.index("concept_id"), fields.index("name")
    taxon_column = fields.index("taxon_id") if "taxon_id" in fields else None
    cells: list[str] = []
    for number, row in table.rows if has_header else chain([table.header], table.rows):
        row = row + [""] * (width - len(row))
        if is_comment(row) and (id_column == 0 or not _ID_SHAPE.fullmatch(row[id_column])):
            continue
        if not (row[id_column] and row[name_column]):
            raise JLinkError(f"{table.place(number)}: a concept needs an id and a name; add what is missing")
        if not has_header:
            _check_id(row[id_column], table.place(number))
        elif row[id_column] == table.header[1][id_column]:  # the header of a joined file
            continue
        if any(row[width:]):
            raise JLinkError(
                f"{table.place(number)}: more than {width} columns; "
                "join synonyms by '|', and quote a name that holds the delimiter"
            )
        if taxon_column is not None and row[taxon_column]:
            row[taxon_column] = str(parse_taxon(row[taxon_column], table.place(number)))
        cells += row[:width]
    return cells


def _to_curies(ids: pa.Array, entity_type: str) -> pa.Array:
    distinct = ids.unique()
    # Spreadsheets and pandas write the gene 3569 as 3569.0.
    numbers_are_genes = to_curie("1", entity_type) != "1"
    spelled = pc.replace_substring_regex(distinct, r"^(\d+)\.0+$", r"\1") if numbers_are_genes else distinct
    curies = pa.array([to_curie(identifier, entity_type) for identifier in spelled.to_pylist()], pa.string())
    return curies.take(pc.index_in(ids, distinct))

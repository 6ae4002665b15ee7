"""Reading vocabularies in any format, which their content tells."""

import codecs
import os
from collections.abc import Sequence
from io import BufferedReader

import pyarrow as pa

from jlink_fast.errors import JLinkError
from jlink_fast.formats.common.cells import HEAD_LINES, Line
from jlink_fast.formats.common.detection import open_as_utf8
from jlink_fast.formats.common.files import StrPath, display_name, numbered_lines
from jlink_fast.formats.common.tables import Table, read_tables
from jlink_fast.lexicon.readers.gene_info import is_gene_header, is_gene_info, read_gene_info
from jlink_fast.lexicon.readers.merging import merge_vocabularies
from jlink_fast.lexicon.readers.mesh_types import MeshRecord, mesh_vocabulary
from jlink_fast.lexicon.readers.mesh_xml import read_mesh_records
from jlink_fast.lexicon.readers.obo import is_obo, read_obo
from jlink_fast.lexicon.readers.table import find_fields, is_header, read_concepts
from jlink_fast.lexicon.readers.taxonomy import is_taxonomy_dump, read_taxonomy


def read_vocabulary(path: StrPath, entity_type: str = "", encoding: str | None = None) -> pa.Table:
    """A row for each concept, in the file's order. For a gene `entity_type`, bare numbers are NCBI ids."""
    return read_vocabularies([path], entity_type, encoding)


def read_vocabularies(paths: Sequence[StrPath], entity_type: str, encoding: str | None = None) -> pa.Table:
    contents = [_read_file(path, entity_type, encoding) for path in paths]
    tables = [content for content in contents if not isinstance(content, list)]
    # MeSH's files are read as one: a supplementary record has the type of its descriptors.
    if mesh_files := [number for number, content in enumerate(contents) if isinstance(content, list)]:
        mesh = mesh_vocabulary([record for number in mesh_files for record in contents[number]], entity_type)
        if not len(mesh):
            name = display_name(paths[mesh_files[0]])
            raise JLinkError(
                f"{name}: none of its MeSH records is a {entity_type}; check the type and the file"
            )
        tables.insert(mesh_files[0], mesh)
    return merge_vocabularies(tables)


def split_prefixes(path: StrPath) -> tuple[StrPath, list[str]]:
    """The file and the id prefixes in `efo.obo#EFO,MONDO`. A file's own name may hold "#" too."""
    file, _, prefixes = os.fspath(path).rpartition("#")
    if os.path.lexists(path) or not (file and os.path.lexists(file)):
        return path, []
    return file, [prefix.strip() for prefix in prefixes.split(",") if prefix.strip()]


def starts_xml(stream: BufferedReader) -> bool:
    """If so, the stream is moved up to the markup, since XML allows nothing before its declaration."""
    opening = stream.peek()
    content = opening.removeprefix(codecs.BOM_UTF8).lstrip()
    if content.startswith(b"<"):
        stream.read(len(opening) - len(content))
    return content.startswith(b"<")


def first_lines(stream: BufferedReader) -> list[Line]:
    """They stay unread."""
    content = stream.peek().removeprefix(codecs.BOM_UTF8).lstrip()
    return list(enumerate(content.decode(errors="replace").splitlines()[:HEAD_LINES], 1))


def _read_file(path: StrPath, entity_type: str, encoding: str | None) -> pa.Table | list[MeshRecord]:
    path, prefixes = split_prefixes(path)
    name = display_name(path)
    with open_as_utf8(path, encoding) as stream:
        if not prefixes and starts_xml(stream):
            return read_mesh_records(stream, name)
        head = first_lines(stream)
        if is_obo(head):
            return read_obo(numbered_lines(stream, name), name, prefixes)
        if prefixes:
            raise JLinkError(
                f"{name}: only an OBO file has prefixes to choose; leave out '#' and what follows"
            )
        if is_taxonomy_dump(head):
            return read_taxonomy(numbered_lines(stream, name), name)
        tables = read_tables(stream, name, lambda row: is_header(row) or is_gene_header(row), _layout)
        return merge_vocabularies(
            [
                read_gene_info(table) if fields is None else read_concepts(table, fields, entity_type)
                for table, fields in tables
            ]
        )


def _layout(table: Table) -> list[str | None] | None:
    return None if is_gene_info(table) else find_fields(table)

"""Reading the makers' files. Their content tells which is which."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from jlink_fast.errors import JLinkError
from jlink_fast.formats.common.files import StrPath, display_name, numbered_lines, open_input
from jlink_fast.formats.common.tables import Table, read_tables
from jlink_fast.lexicon.listings import CELLOSAURUS
from jlink_fast.lexicon.readers.gene_info import is_gene_header, is_gene_info, read_gene_info
from jlink_fast.lexicon.readers.merging import Concept, concepts_of
from jlink_fast.lexicon.readers.mesh_types import MeshRecord
from jlink_fast.lexicon.readers.mesh_xml import read_mesh_records
from jlink_fast.lexicon.readers.obo import is_obo, read_obo
from jlink_fast.lexicon.readers.retired import read_retired_ids, retired_columns
from jlink_fast.lexicon.readers.vocabularies import first_lines, starts_xml

# A maker is known by the prefix of its ids.
MESH_IDS, GENE_IDS, CELL_LINE_IDS = "MESH", "NCBIGene", CELLOSAURUS


@dataclass
class Releases:
    mesh: list[MeshRecord] = field(default_factory=list)
    genes: list[Concept] = field(default_factory=list)
    cell_lines: list[Concept] = field(default_factory=list)
    successors: dict[str, str] = field(default_factory=dict)  # of retired genes
    files: dict[str, list[str]] = field(default_factory=dict)  # the names, by maker

    def read(self, path: StrPath, makers: Collection[str], taxa: Collection[int]) -> None:
        """`makers` and `taxa` are those that the model has."""
        name = display_name(path)

        def note(maker: str) -> None:
            if maker not in makers:
                raise JLinkError(f"{name}: the model has no {maker} ids to refresh; add a type with --vocab")
            self.files.setdefault(maker, []).append(Path(name).name)

        with open_input(path) as stream:
            if starts_xml(stream):
                note(MESH_IDS)
                self.mesh += read_mesh_records(stream, name)
            elif is_obo(first_lines(stream)):
                terms = list(concepts_of(read_obo(numbered_lines(stream, name), name)))
                if terms[0].source != CELLOSAURUS:
                    raise _unknown_file(name)
                note(CELL_LINE_IDS)
                self.cell_lines += terms
            else:
                table, is_history = next(read_tables(stream, name, _is_ncbi_header, _is_history))
                note(GENE_IDS)
                if is_history:
                    self.successors |= read_retired_ids(path, taxa)
                else:
                    self.genes += _genes(table, taxa)


def _is_ncbi_header(cells: list[str]) -> bool:
    return is_gene_header(cells) or bool(retired_columns(cells))


def _is_history(table: Table) -> bool:
    if not (is_gene_info(table) or retired_columns(table.header[1])):
        raise _unknown_file(table.source)
    return not is_gene_info(table)


def _genes(table: Table, taxa: Collection[int]) -> Iterable[Concept]:
    if not len(genes := read_gene_info(table, taxa)):
        raise JLinkError(f"{table.source}: has no gene of the model's species; add another with --vocab")
    return concepts_of(genes)


def _unknown_file(name: str) -> JLinkError:
    return JLinkError(
        f"{name}: not MeSH's XML, NCBI's gene_info or gene_history, or Cellosaurus's OBO; "
        "give other names with --vocab"
    )

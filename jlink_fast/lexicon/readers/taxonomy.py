"""NCBI Taxonomy's `names.dmp`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

import pyarrow as pa

from jlink_fast.errors import JLinkError
from jlink_fast.formats.common.cells import Line
from jlink_fast.lexicon.listings import NCBI_TAXONOMY
from jlink_fast.lexicon.readers.merging import Concept, vocabulary_of

SCIENTIFIC_NAME = "scientific name"
# The other classes are no names of the taxon: authorities, type material, misspellings, what it includes.
_NAME_CLASSES = frozenset({SCIENTIFIC_NAME, "synonym", "equivalent name", "common name", "acronym"})
# The taxon, the name, a variant of the name that no other taxon has, and the name's class.
_ROW = re.compile(r"([0-9]+)\t\|\t([^\t]+)\t\|\t[^\t]*\t\|\t([a-z][a-z -]*)\t\|\s*")
_ANY_DUMP = re.compile(r"[0-9]+\t\|(\t|$)")


def taxon_curie(taxon: int) -> str:
    return f"NCBITaxon:{taxon}"


def is_taxonomy_dump(head: list[Line]) -> bool:
    """True for the dump's other files too, so that `read_taxonomy` can say which one is needed."""
    return bool(_ANY_DUMP.match(next((line for _, line in head if line.strip()), "")))


def read_taxonomy(lines: Iterable[Line], name: str) -> pa.Table:
    names: dict[int, list[str]] = defaultdict(list)
    for taxon, text, name_class in taxon_names(lines, name):
        names[taxon].insert(0 if name_class == SCIENTIFIC_NAME else len(names[taxon]), text)
    if not names:
        raise JLinkError(f"{name}: no row has a scientific or common name; give the whole of names.dmp")
    return vocabulary_of(
        Concept(taxon_curie(taxon), first, rest, source=NCBI_TAXONOMY)
        for taxon, (first, *rest) in names.items()
    )


def taxon_names(lines: Iterable[Line], name: str) -> Iterator[tuple[int, str, str]]:
    """Taxon, name and class. GenBank's choice among the names of a class counts as that class."""
    for number, line in lines:
        if row := _ROW.fullmatch(line):
            if (name_class := row[3].removeprefix("genbank ")) in _NAME_CLASSES:
                yield int(row[1]), row[2], name_class
        elif line.strip():
            raise JLinkError(
                f"{name}, line {number}: not a row of NCBI Taxonomy's names.dmp; give that file, whole"
            )

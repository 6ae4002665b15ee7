"""Ids that are given in place of names: the model's own, and those of other databases."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from jlink_fast.lexicon.index import Index
from jlink_fast.model.linking import CANDIDATE, listed_candidates
from jlink_fast.schema import XREF_PREFIXES

_UNIPROT = r"[OPQ]\d[A-Z\d]{3}\d|[A-NR-Z]\d(?:[A-Z][A-Z\d]{2}\d){1,2}"
# An accession whose form tells its database needs no prefix. The groups leave out a version or an isoform.
# The spellings with "@" are those of PubTator3's search.
_ACCESSIONS = {
    "UNIPROT:": rf"(?:UNIPROT(?:KB)?[: ] ?)?({_UNIPROT})(?:-\d+)?",
    "ENSEMBL:": r"(?:ENSEMBL[: ] ?)?(ENS[A-Z]+\d{11})(?:\.\d+)?",
    "MESH:": r"(?:@DISEASE_|@CHEMICAL_)?(?:MESH[: ] ?)?([CD]\d{6}(?:\d{3})?)",
    "CELLOSAURUS:CVCL_": r"(?:RRID: ?|@CELLLINE_|CELLOSAURUS: ?)?CVCL[_:](\w{4})",
    "NCBIGENE:": r"(?:(?:NCBI ?GENE|GENE ?ID|ENTREZ(?: ?GENE)?)[: ] ?|GENE: ?|@GENE_)(\d+)",
    "NCBITAXON:": r"(?:(?:NCBI ?TAXON|TAX(?:ON|ID)?|SPECIES): ?|NCBITAXON_|@SPECIES_)(\d+)",
    "HGNC:": r"(?:HGNC[: ] ?)+(\d+)",
    "OMIM:": r"O?MIM[: ] ?#?(\d+)",
    "MONDO:": r"MONDO[:_ ] ?(\d+)",
    "CHEBI:": r"CHEBI[:_ ] ?(\d+)",
    "UNII:": r"UNII[-: ] ?([A-Z\d]{10})",
}
_SPELLINGS = [(prefix, re.compile(pattern, re.ASCII)) for prefix, pattern in _ACCESSIONS.items()]
_SIGN_OF_AN_ID = re.compile(r"[\d:_]")
_BARE_UNII = re.compile(r"[A-Z0-9]{10}")
# "C18:1" and "poly(I:C)" are names.
_CURIE = re.compile(r"[A-Z][A-Z_.]+: ?[A-Z_]*\d[\w.-]*", re.ASCII)
_ANY_CURIE = re.compile(r"\w+:\S+", re.ASCII)
# Names that look like ids: P2RY12 has the form of UniProt's, and zebrafish have genes such as zgc:1234.
_MAY_BE_A_NAME = re.compile(r"[A-Za-z0-9-]+|[a-z]{2,3}:\S+")


class Ids(NamedTuple):
    """By name."""

    curies: dict[int, str]  # in capitals, of the names that have that form
    is_no_name: np.ndarray  # so it is not looked up as one
    may_be_one: np.ndarray  # so it must be a listed name, if it is no known id


def read_ids(names: pa.Array) -> Ids:
    """A like spelling says nothing of an id or of a number, so neither is ever matched by one."""
    ids = Ids({}, np.zeros(len(names), np.bool_), np.zeros(len(names), np.bool_))
    for number, name in enumerate(names.to_pylist()):
        name = (name or "").strip()
        if not any(map(str.isalpha, name)):
            ids.is_no_name[number] = True
        elif _SIGN_OF_AN_ID.search(name) and _ANY_CURIE.match(
            curie := _as_curie(name.upper()).replace(": ", ":", 1)
        ):
            ids.curies[number] = curie
            ids.may_be_one[number] = is_id = curie.startswith("UNII:") or bool(_CURIE.fullmatch(curie))
            ids.is_no_name[number] = is_id and not _MAY_BE_A_NAME.fullmatch(name)
    return ids


def _as_curie(name: str) -> str:
    for prefix, pattern in _SPELLINGS:
        if found := pattern.fullmatch(name):
            return prefix + found[1]
    return f"UNII:{name}" if _BARE_UNII.fullmatch(name) and _has_check_character(name) else name


def _has_check_character(code: str) -> bool:
    """A UNII ends in the sum of its other characters, as digits in base 36. A word does so only by chance."""
    return not code.isalpha() and sum(int(each, 36) for each in code[:-1]) % 36 == int(code[-1], 36)


def find_identified(
    index: Index, curies: dict[int, str], types: np.ndarray, read_xrefs: Callable[[], pa.Table]
) -> np.ndarray:
    """The CANDIDATE of each name that is an id. An id of several concepts gives them all."""
    if not curies:
        return np.empty(0, CANDIDATE)
    questions = pa.table({"name": list(curies), "id": list(curies.values())})
    concept_types, others = index.dictionary.concepts["type"], index.concepts["alternative_ids"]
    ids = index.concepts["concept_id"].chunks + pc.list_flatten(others).chunks
    concepts = np.concatenate([np.arange(len(concept_types)), pc.list_parent_indices(others).to_numpy()])
    prefixes = tuple(prefix.upper() for prefix in XREF_PREFIXES.values())
    if any(curie.startswith(prefixes) for curie in curies.values()):
        xrefs = read_xrefs()
        xrefs = xrefs.filter(pc.is_in(pc.utf8_upper(xrefs["xref"]), questions["id"].combine_chunks()))
        held = pa.table(
            {"concept_id": index.concepts["concept_id"], "concept": np.arange(len(concept_types))}
        )
        xrefs = held.join(xrefs, "concept_id", join_type="inner").sort_by("concept")
        ids, concepts = ids + xrefs["xref"].chunks, np.append(concepts, xrefs["concept"].to_numpy())
    ids = pc.utf8_upper(pa.chunked_array(ids, pa.string()))
    known = pa.table({"id": ids, "concept": concepts, "row": np.arange(len(concepts))})
    known = known.filter(pc.is_in(known["id"], questions["id"].combine_chunks()))
    found = questions.join(known, "id", join_type="inner").sort_by(
        [("name", "ascending"), ("row", "ascending")]
    )
    # A gene's HGNC id is both an alternative id and a cross-reference.
    found = found.group_by(["name", "concept"], use_threads=False).aggregate([("row", "min")])
    name, concept, row = (found[column].to_numpy() for column in ("name", "concept", "row_min"))
    # A concept's own id outranks the same id as another's alternative.
    is_own, is_wanted = row < len(concept_types), np.isin(concept_types[concept], types)
    kept = is_wanted & (is_own | ~np.isin(name, name[is_own & is_wanted]))
    return listed_candidates(name[kept], concept_types[concept[kept]], concept[kept])

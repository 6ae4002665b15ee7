"""A model's concepts as users name them: listed, looked up by id, and gathered below an ancestor."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from jlink_fast import schema
from jlink_fast.errors import UsageError
from jlink_fast.formats.common.identifiers import to_curie
from jlink_fast.model.compiled import read_vocabulary_of
from jlink_fast.model.settings import read_settings
from jlink_fast.model.store import Model
from jlink_fast.refining.xrefs import XREF_COLUMNS, XrefColumns, list_xrefs, xrefs_by_concept
from jlink_fast.rules import GENE, SPECIES, VARIANT

CONCEPTS = pa.schema(
    [
        ("id", pa.string()),
        ("name", pa.string()),
        ("type", pa.string()),
        ("synonyms", pa.list_(pa.string())),
        ("parents", pa.list_(pa.string())),
        ("xrefs", pa.list_(pa.string())),
    ]
)
# What a row of mentions says of its concept.
LINK_COLUMNS = ["type", "concept_id", "concept_name", "taxon_id"]

_READ = (*schema.FIRST_VOCABULARY_COLUMNS, "action_ids")

# `to_curie` tells by a type's name what a bare id means, and users name their types as they like.
_USUAL_NAME_OF_KIND = {GENE: "Gene", SPECIES: "Species", VARIANT: "Variant"}
_VARIANT_ID = re.compile(r"(?:dbSNP:(?=rs[0-9]+$)|HGVS:(?=[cgmnpr]\.\S*[0-9]))(\S+)")


class Catalogue:
    """Reads each type's vocabulary when it is first needed."""

    def __init__(self, model: Model) -> None:
        self._model, (self.rules, self.kinds) = model, read_settings(model)
        self._vocabularies: dict[str, pa.Table] = {}

    def _vocabulary(self, entity_type: str) -> pa.Table:
        if entity_type not in self._vocabularies:
            number = list(self.kinds).index(entity_type)
            self._vocabularies[entity_type] = read_vocabulary_of(self._model, number, _READ).combine_chunks()
        return self._vocabularies[entity_type]

    @cached_property
    def xrefs(self) -> pa.Table:
        """Columns: concept_id, xref. They are read only for a run that needs them."""
        vocabularies = (read_vocabulary_of(self._model, n, XREF_COLUMNS) for n in range(len(self.kinds)))
        return list_xrefs(pa.concat_tables(vocabularies))

    def xref_columns(self, columns: Iterable[str]) -> XrefColumns | None:
        """None if none of the columns is another database's id."""
        wanted = [name for name in columns if name in schema.XREF_PREFIXES]
        return XrefColumns(self.xrefs, wanted) if wanted else None

    def listing(self, types: Iterable[str], ids: pa.Array | None) -> pa.Table:
        """The types' concepts, or those of them that are among `ids`."""
        tables = [CONCEPTS.empty_table()]
        for name in types:
            own = self._vocabulary(name)
            own = own if ids is None else own.filter(pc.is_in(own["concept_id"], ids))
            columns = own["concept_id"], own["name"], pa.repeat(name, len(own)), own["synonyms"]
            xrefs = xrefs_by_concept(self.xrefs, own["concept_id"])
            tables.append(pa.table([*columns, own["parent_ids"], xrefs], schema=CONCEPTS))
        return pa.concat_tables(tables)

    def find(self, ids: Sequence[str], types: Iterable[str]) -> list[list[dict]]:
        """For each id, the LINK_COLUMNS of its concept in each of the types that has one.

        An id may lack its prefix, be an old one that the vocabulary lists for a current concept, or be
        another database's.
        """
        found: list[list[dict]] = [[] for _ in ids]
        for name in types if ids else ():
            usual_name = _USUAL_NAME_OF_KIND.get(self.kinds[name], name)
            curies = [to_curie(each, usual_name) for each in ids]
            for concepts, concept in zip(found, self._concepts_of(curies, name), strict=True):
                concepts += [{"type": name, **concept}] if concept else []
        return found

    def _concepts_of(self, curies: list[str], entity_type: str) -> list[dict | None]:
        if self.kinds[entity_type] == VARIANT:  # which has no list, so that any id of the right form will do
            return [
                spelled and {"concept_id": spelled[0], "concept_name": spelled[1], "taxon_id": None}
                for spelled in map(_VARIANT_ID.fullmatch, curies)
            ]
        own, wanted = self._vocabulary(entity_type), pa.array(curies, pa.string())
        old_ids = own["alternative_ids"]
        successors = pc.list_parent_indices(old_ids).take(pc.index_in(wanted, pc.list_flatten(old_ids)))
        rows = pc.coalesce(pc.index_in(wanted, own["concept_id"]).cast(pa.int64()), successors)
        if any(curie.startswith(tuple(schema.XREF_PREFIXES.values())) for curie in curies):
            matched = self.xrefs["concept_id"].take(pc.index_in(wanted, self.xrefs["xref"]))
            rows = pc.coalesce(rows, pc.index_in(matched, own["concept_id"]).cast(pa.int64()))
        concepts = own.select(["concept_id", "name", "taxon_id"]).rename_columns(LINK_COLUMNS[1:]).take(rows)
        return [concept if concept["concept_id"] else None for concept in concepts.to_pylist()]

    def could_have(self, concept_id: str, types: Iterable[str]) -> bool:
        """Whether an id lies among a vocabulary's own, as that of a concept which was left out does."""
        curie = to_curie(concept_id)
        form = f"^{re.sub('[0-9]', '[0-9]', re.escape(curie))}$"
        for name in types:
            ids = self._vocabulary(name)["concept_id"]
            alike = pc.min_max(ids.filter(pc.match_substring_regex(ids, form))).as_py()
            if alike["min"] and alike["min"] < curie < alike["max"]:
                return True
        return False

    def under(self, ancestors: Sequence[str]) -> tuple[pa.Array, list[str]]:
        """The ids of the ancestors and of every concept below one, and the ancestors' types."""
        ids, types = set[str](), set[str]()
        for given, concepts in zip(ancestors, self.find(ancestors, self.kinds), strict=True):
            meanings = sorted({concept["concept_id"] for concept in concepts})
            if not meanings:
                raise UsageError(
                    f"the model has no concept {given!r}; give an id as 'jlink-fast link' or "
                    "'jlink-fast concepts' prints it, such as MESH:D008175"
                )
            if len(meanings) > 1:
                raise UsageError(f"{given!r} may be {' or '.join(meanings)}; give the id with its prefix")
            ids.update(meanings)
            types.update(concept["type"] for concept in concepts)
        own_types = [name for name in self.kinds if name in types]
        roots = pa.array(sorted(ids), pa.string())
        below = (_descendants(self._vocabulary(name), roots) for name in own_types)
        return pa.concat_arrays([roots, *below]).unique(), own_types


def checked_ancestors(under: str | Iterable[str] | None) -> list[str] | None:
    if under is None:
        return None
    ids = list(under) if isinstance(under, Iterable) and not isinstance(under, str) else [under]
    if not (ids and all(isinstance(each, str) for each in ids)):
        raise UsageError(f"under is {under!r}; give one id or more, as in under=['MESH:D008175']")
    return [each.strip() for each in ids]


def _descendants(vocabulary: pa.Table, roots: pa.Array) -> pa.Array:
    """By tree numbers and by parents, as a vocabulary may have either. A cycle of parents does no harm.

    A drug is also below its pharmacological actions. What is below the drug may act otherwise, so it is not.
    """
    ids, trees, parents = vocabulary["concept_id"], vocabulary["tree_numbers"], vocabulary["parent_ids"]
    is_below = np.array(pc.is_in(ids, roots))
    numbers, owners = pc.list_flatten(trees), np.array(pc.list_parent_indices(trees), np.int64)
    for number in pc.list_flatten(trees.filter(is_below)).to_pylist():
        is_below[owners[np.array(pc.starts_with(numbers, f"{number}."))]] = True
    children = np.array(pc.list_parent_indices(parents), np.int64)
    parent_rows = np.array(pc.index_in(pc.list_flatten(parents), ids).fill_null(-1), np.int64)
    children, parent_rows = children[parent_rows >= 0], parent_rows[parent_rows >= 0]
    while len(reached := children[is_below[parent_rows] & ~is_below[children]]):
        is_below[reached] = True
    actions = vocabulary["action_ids"]
    is_wanted = np.array(pc.is_in(pc.list_flatten(actions), ids.filter(is_below).combine_chunks()), np.bool_)
    is_below[np.array(pc.list_parent_indices(actions), np.int64)[is_wanted]] = True
    return ids.filter(is_below).combine_chunks()

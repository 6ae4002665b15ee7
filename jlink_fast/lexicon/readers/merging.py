"""One row for each concept, however many rows and files name it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from types import MappingProxyType
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from jlink_fast import schema
from jlink_fast.lexicon import listings
from jlink_fast.lexicon.listings import LISTINGS, SYNONYM, distinct_items, list_synonyms, with_synonyms

LIST_FIELDS = tuple(field.name for field in schema.VOCABULARY if pa.types.is_list(field.type))
SINGLE_FIELDS = tuple(name for name in schema.VOCABULARY.names if name not in LIST_FIELDS)


class Concept(NamedTuple):
    """A row of `schema.VOCABULARY`."""

    concept_id: str
    name: str
    synonyms: Sequence[str] = ()
    alternative_ids: Sequence[str] = ()
    parent_ids: Sequence[str] = ()
    tree_numbers: Sequence[str] = ()
    taxon_id: int | None = None
    location: str | None = None
    source: str | None = None
    # By synonym. One that is left out has the concept's source, and is a plain synonym.
    synonym_sources: Mapping[str, str | None] = MappingProxyType({})
    synonym_statuses: Mapping[str, str] = MappingProxyType({})
    xrefs: Sequence[str] = ()
    action_ids: Sequence[str] = ()


def vocabulary_of(concepts: Iterable[Concept]) -> pa.Table:
    rows = list(concepts)
    columns = {field: [getattr(each, field) for each in rows] for field in Concept._fields}
    columns["synonym_sources"] = [
        [each.synonym_sources.get(name, each.source) for name in each.synonyms] for each in rows
    ]
    columns["synonym_statuses"] = [
        [each.synonym_statuses.get(name, SYNONYM) for name in each.synonyms] for each in rows
    ]
    return merge_rows(pa.table(columns, schema=schema.VOCABULARY))


def concepts_of(vocabulary: pa.Table) -> Iterator[Concept]:
    columns = {field: _as_python(vocabulary[field].combine_chunks()) for field in Concept._fields}
    for field in ("synonym_sources", "synonym_statuses"):
        columns[field] = list(map(dict, map(zip, columns["synonyms"], columns[field])))
    return map(Concept, *columns.values())


def _as_python(column: pa.Array) -> list:
    """Several times as fast as `to_pylist`. A null list is empty."""
    if not pa.types.is_list(column.type):
        return column.to_pylist()
    items = column.flatten().dictionary_encode(null_encoding="encode")
    values = np.array(items.dictionary.to_pylist(), object)[items.indices.to_numpy()].tolist()
    ends = np.cumsum(pc.list_value_length(column).fill_null(0)).tolist()
    return [values[start:end] for start, end in pairwise([0, *ends])]


def merge_vocabularies(tables: Sequence[pa.Table]) -> pa.Table:
    """A concept keeps the preferred name of the first table that has it, and gains the others' names."""
    return tables[0] if len(tables) == 1 else merge_rows(pa.concat_tables(tables))


def merge_rows(rows: pa.Table) -> pa.Table:
    """Joins the rows of each id. Its first name, species and location win, and other names are synonyms."""
    ids = rows["concept_id"].combine_chunks().dictionary_encode()
    concept_of_row, count = ids.indices.to_numpy().astype(np.int64), len(ids.dictionary)
    table = {
        field: _first_values(rows[field].combine_chunks(), concept_of_row, count) for field in SINGLE_FIELDS
    }
    for field in LIST_FIELDS:
        table[field] = (
            pa.nulls(count, rows[field].type)
            if field in listings.COLUMNS.values()
            else _joined_lists(rows[field].combine_chunks(), concept_of_row, count)
        )
    names = pa.table(
        [concept_of_row, rows["name"], rows["source"], pa.repeat(SYNONYM, len(rows))], schema=LISTINGS
    )
    synonyms = list_synonyms(rows)
    synonyms = synonyms.set_column(0, "concept", [concept_of_row[synonyms["concept"].to_numpy()]])
    return with_synonyms(pa.table(table, schema=schema.VOCABULARY), pa.concat_tables([names, synonyms]))


def _first_values(column: pa.Array, concept_of_row: np.ndarray, concept_count: int) -> pa.Array:
    """Each concept's first value that is not null."""
    filled = np.flatnonzero(column.is_valid().to_numpy(zero_copy_only=False))
    first = np.full(concept_count, len(column))
    np.minimum.at(first, concept_of_row[filled], filled)
    return column.take(pa.array(first, mask=first == len(column)))


def _joined_lists(lists: pa.ListArray, concept_of_row: np.ndarray, concept_count: int) -> pa.ListArray:
    concepts = concept_of_row[pc.list_parent_indices(lists).to_numpy()]
    items = pa.table({"concept": concepts, "item": lists.flatten()}).filter(pc.not_equal(lists.flatten(), ""))
    offsets, kept = distinct_items(items["concept"].to_numpy(), items["item"], concept_count)
    return pa.ListArray.from_arrays(offsets, items["item"].take(kept).combine_chunks())

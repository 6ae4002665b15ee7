"""A row for each document: its own columns, and then the concepts of each type."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from jlink_fast.errors import UsageError
from jlink_fast.formats.common.options import NO_OPTIONS, ReadOptions
from jlink_fast.formats.common.values import common_schema, conformed
from jlink_fast.formats.documents.in_memory import parts_of
from jlink_fast.formats.documents.inputs import Reading
from jlink_fast.formats.documents.with_columns import Part, reading_with_columns

# Gives each batch with its mentions, and the row of each mention's document.
Annotate = Callable[[Iterator[pa.RecordBatch]], Iterable[tuple[pa.RecordBatch, pa.Table, np.ndarray]]]

_SOURCES = {"names": "concept_name_min", "ids": "concept_id"}


def columns_with_concepts(own: pa.Schema, types: list[str]) -> pa.Schema:
    """The type `CellLine` gives `cell_line_names` and `cell_line_ids`."""
    for entity_type in types:
        stem = re.sub(r"\W+|(?<=[a-z]{2})(?=[A-Z][a-z])", "_", entity_type).lower()
        for name in (f"{stem}_{ending}" for ending in _SOURCES):
            if name in own.names:
                raise UsageError(f"there is a column {name!r} already; rename it, or leave that type out")
            own = own.append(pa.field(name, pa.list_(pa.string())))
    return own


def with_concepts(own: pa.Table, mentions: pa.Table, document_rows: np.ndarray, types: list[str]) -> pa.Table:
    """Each document's distinct linked concepts: the most mentioned first, and of equals the earlier."""
    places = {"row": document_rows, "place": np.arange(len(mentions))}
    linked = pa.table(places | {name: mentions[name] for name in ("type", "concept_id", "concept_name")})
    concepts = (
        linked.filter(linked["concept_id"].is_valid())
        .group_by(["row", "type", "concept_id"], use_threads=False)
        .aggregate([("concept_name", "min"), ("place", "count"), ("place", "min")])
        .sort_by([("row", "ascending"), ("place_count", "descending"), ("place_min", "ascending")])
    )
    lists = []
    for entity_type in types:
        of_type = concepts.filter(pc.equal(concepts["type"], entity_type))
        offsets = np.searchsorted(of_type["row"].to_numpy(), np.arange(len(own) + 1)).astype(np.int32)
        lists += [
            pa.ListArray.from_arrays(offsets, of_type[each].combine_chunks()) for each in _SOURCES.values()
        ]
    return pa.Table.from_arrays([*own.columns, *lists], schema=columns_with_concepts(own.schema, types))


def rows_of_parts(parts: Iterable[Part], annotate: Annotate, types: list[str]) -> Iterator[pa.Table]:
    waiting: deque[pa.Table] = deque()  # the threads read ahead

    def batches() -> Iterator[pa.RecordBatch]:
        for documents, own in parts:
            waiting.append(own)
            yield documents

    for _, mentions, document_rows in annotate(batches()):
        yield with_concepts(waiting.popleft(), mentions, document_rows, types)


def table_of_documents(
    documents: Any, options: ReadOptions, annotate: Annotate, types: list[str]
) -> pa.Table:
    """From whatever `pipe` takes. The files of `read` are read afresh, with all their columns."""
    if isinstance(documents, Reading) and not documents.has_begun and options == NO_OPTIONS:
        with reading_with_columns(documents.inputs) as (own, parts):
            tables = list(rows_of_parts(parts, annotate, types))
    else:
        tables = list(rows_of_parts(parts_of(documents, options, keeps_columns=True), annotate, types))
        schemas = [
            each.select(range(each.num_columns - len(_SOURCES) * len(types))).schema for each in tables
        ]
        own = common_schema(schemas or [pa.schema({"doc_id": pa.string()})])
    columns = columns_with_concepts(own, types)
    return pa.concat_tables([conformed(table, columns) for table in tables] or [columns.empty_table()])

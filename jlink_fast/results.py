"""What the engines find, as rows of the result table."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from jlink_fast.model.added import AddedEngine
from jlink_fast.model.engine import Engine, Found
from jlink_fast.runtime.columns import (
    Strings,
    number_column,
    numbers_of,
    string_column,
    strings_of,
    text_column,
)
from jlink_fast.runtime.records import taken
from jlink_fast.runtime.strings import slice_strings
from jlink_fast.text.batch import Batch

# Columns that the stages share, and that users do not get.
DOCUMENT_ROW, FIRST_TOKEN, LAST_TOKEN, START_BYTE, END_BYTE = _INNER_COLUMNS = (
    "document_row",
    "first",
    "last",
    "start",
    "end",
)


class Part(NamedTuple):
    """An engine, with the names of its types and whether each is wanted."""

    engine: Engine | AddedEngine
    types: pa.Array
    is_wanted: np.ndarray
    # By concept. The taxa end in one more 0, which stands for null, for NO_CONCEPT.
    ids: Strings
    names: Strings
    taxa: np.ndarray

    def concept_columns(self, types: np.ndarray, concepts: np.ndarray) -> dict[str, pa.Array]:
        taxa = self.taxa.take(concepts)
        return {
            "type": string_column(strings_of(self.types), types),
            "concept_id": string_column(self.ids, concepts),
            "concept_name": string_column(self.names, concepts),
            "taxon_id": number_column(taxa, taxa != 0),
        }


def part_of(engine: Engine | AddedEngine, types: list[str], wanted: list[str]) -> Part:
    table = engine.index.concepts
    ids, names = (strings_of(table[name].chunk(0)) for name in ("concept_id", "name"))
    zero = np.zeros(1, np.int32)
    taxa = np.append(numbers_of(table["taxon_id"].chunk(0).fill_null(number_column(zero)[0])), zero)
    return Part(engine, text_column(types).cast(pa.string()), np.isin(types, wanted), ids, names, taxa)


def tabulate(part: Part, found: Found, batch: Batch, min_score: float) -> tuple[pa.Table, np.ndarray]:
    """The wanted rows, and which of the found ones they are."""
    scores, is_kept = found.scores.astype(np.float32), part.is_wanted.take(found.types)
    if min_score:
        is_kept &= scores >= min_score
    if len(batch.labels[0]):
        is_kept &= ~in_label(found.documents, found.extents, batch)
    dictionary, variant_ids = part.engine.index.dictionary, None
    if found.names is not None and np.count_nonzero(
        dictionary.types["is_variant"].take(found.types) & is_kept
    ):
        from jlink_fast.kinds.variants.naming import read_variants  # its patterns take time to compile

        variant_ids, is_refused = read_variants(
            batch.text, dictionary, found.extents, found.types, found.names
        )
        is_kept &= ~is_refused
    (kept,) = is_kept.nonzero()
    columns = {
        **span_columns(found.documents.take(kept), taken(found.extents, kept), batch),
        **part.concept_columns(found.types.take(kept), found.concepts.take(kept)),
        "score": number_column(scores.take(kept)),
    }
    if variant_ids is not None:
        ids = variant_ids.filter(is_kept)
        columns["concept_id"] = pc.coalesce(columns["concept_id"], ids)
        columns["concept_name"] = pc.coalesce(columns["concept_name"], variant_names(ids))
    return pa.Table.from_arrays(list(columns.values()), list(columns)), is_kept


def span_columns(rows: np.ndarray, extents: np.ndarray, batch: Batch) -> dict[str, pa.Array]:
    """`rows` has the row of each extent's document."""
    versions = batch.documents.column("version")
    return {
        DOCUMENT_ROW: number_column(rows.astype(np.int64)),
        **{name: number_column(extents[name]) for name in _INNER_COLUMNS[1:]},
        "doc_id": string_column(strings_of(batch.documents.column("doc_id")), rows),
        "version": versions.take(rows)
        if versions.null_count < len(versions)
        else pa.nulls(len(rows), versions.type),
        **{name: number_column(extents[name]) for name in ("start_char", "end_char")},
        "text": slice_strings(batch.data, extents["start"], extents["end"], pa.string()),
    }


def variant_names(ids: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(ids, "^[^:]*:", "")


def sorted_rows(table: pa.Table) -> pa.Table:
    keys = (DOCUMENT_ROW, "start_char", "end_char", "type", "concept_id")
    return table.sort_by([(key, "ascending") for key in keys])


def with_columns(rows: pa.Table, columns: dict[str, pa.Array | np.ndarray]) -> pa.Table:
    """Replaces the columns that the table has, and appends the others."""
    return pa.table(dict(zip(rows.column_names, rows.columns, strict=True)) | columns)


def in_label(documents: np.ndarray, extents: np.ndarray, batch: Batch) -> np.ndarray:
    """Which mentions overlap a section label. A place is its document's row, then its offset."""
    label_rows, *edges = batch.labels
    starts, ends = (np.sort((label_rows << 32) + characters) for characters in edges)
    rows = documents.astype(np.int64) << 32
    begun = np.searchsorted(starts, rows + extents["end_char"])
    return begun > np.searchsorted(ends, rows + extents["start_char"], side="right")

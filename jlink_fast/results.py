"""What the engines find, as rows of the result table."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from jlink_fast.lattice.options import NO_CONCEPT
from jlink_fast.model.added import AddedEngine
from jlink_fast.model.engine import Engine, Found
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

    def concept_columns(self, types: np.ndarray, concepts: np.ndarray) -> dict[str, pa.Array]:
        table, rows = self.engine.index.concepts, pa.array(concepts, mask=concepts == NO_CONCEPT)
        sources = {"concept_id": "concept_id", "concept_name": "name", "taxon_id": "taxon_id"}
        return {"type": self.types.take(types)} | {
            name: table[own].chunk(0).take(rows) for name, own in sources.items()
        }


def tabulate(part: Part, found: Found, batch: Batch, min_score: float) -> tuple[pa.Table, np.ndarray]:
    """The wanted rows, and which of the found ones they are."""
    scores = found.scores.astype(np.float32)
    kept = part.is_wanted[found.types] & (scores >= min_score)
    kept &= ~in_label(found.documents, found.extents, batch)
    dictionary, variant_ids = part.engine.index.dictionary, None
    if found.names is not None and dictionary.types["is_variant"][found.types[kept]].any():
        from jlink_fast.kinds.variants.naming import read_variants  # its patterns take time to compile

        variant_ids, is_refused = read_variants(
            batch.text, dictionary, found.extents, found.types, found.names
        )
        kept &= ~is_refused
    columns = {
        **span_columns(found.documents[kept], taken(found.extents, np.flatnonzero(kept)), batch),
        **part.concept_columns(found.types[kept], found.concepts[kept]),
        "score": scores[kept],
    }
    if variant_ids is not None:
        ids = variant_ids.filter(kept)
        columns["concept_id"] = pc.coalesce(columns["concept_id"], ids)
        columns["concept_name"] = pc.coalesce(columns["concept_name"], variant_names(ids))
    return pa.table(columns), kept


def span_columns(rows: np.ndarray, extents: np.ndarray, batch: Batch) -> dict[str, pa.Array]:
    """`rows` has the row of each extent's document."""
    return {
        DOCUMENT_ROW: rows.astype(np.int64),
        **{name: extents[name] for name in _INNER_COLUMNS[1:]},
        "doc_id": batch.documents["doc_id"].take(rows),
        "version": batch.documents["version"].take(rows),
        "start_char": extents["start_char"],
        "end_char": extents["end_char"],
        "text": slice_strings(batch.data, extents["start"], extents["end"]).cast(pa.string()),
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
    if not len(label_rows):
        return np.zeros(len(documents), np.bool_)
    starts, ends = (np.sort((label_rows << 32) + characters) for characters in edges)
    rows = documents.astype(np.int64) << 32
    begun = np.searchsorted(starts, rows + extents["end_char"])
    return begun > np.searchsorted(ends, rows + extents["start_char"], side="right")

"""Relations as a column of their documents, and back."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from jlink_fast import schema


def with_relations(
    documents: pa.RecordBatch, relations: pa.Table, document_rows: np.ndarray
) -> pa.RecordBatch:
    order, fields = np.argsort(document_rows, kind="stable"), list(schema.RELATED.type.value_type)
    offsets = np.searchsorted(document_rows[order], np.arange(len(documents) + 1)).astype(np.int32)
    columns = [relations[field.name].cast(field.type).take(order).combine_chunks() for field in fields]
    rows = pa.StructArray.from_arrays(columns, fields=fields)
    return documents.append_column(schema.RELATED, pa.ListArray.from_arrays(offsets, rows))


def relations_of(documents: pa.RecordBatch) -> tuple[pa.Table, np.ndarray]:
    """The relations, and the row of each one's document."""
    lists = documents[schema.RELATED.name]
    rows = pc.list_parent_indices(lists).to_numpy()
    keys = [documents[name].take(rows) for name in ("doc_id", "version")]
    return pa.table([*keys, *lists.flatten().flatten()], schema.RELATIONS), rows

"""Whatever a caller passes as texts, as batches of documents."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain, pairwise
from numbers import Integral
from typing import Any
from uuid import UUID

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from jlink_fast import schema
from jlink_fast.errors import UsageError
from jlink_fast.formats.common.document import BATCH_CHARACTERS, BATCH_DOCUMENTS, titles_of
from jlink_fast.formats.common.limits import DOCUMENT_BYTES, over_limit
from jlink_fast.formats.common.options import NO_OPTIONS, ReadOptions
from jlink_fast.formats.common.values import is_text
from jlink_fast.formats.documents.frames import is_table
from jlink_fast.runtime.columns import text_column

# Python's share of a slice's time does not grow with its size, but its arrays take 40 bytes for each of
# these.
_SLICE_BYTES = 3 << 20
_MIN_SHARED_BYTES = 1 << 17  # less is not worth another thread
_DOCUMENT_OVERHEAD, _FEW_DOCUMENTS = 32, 1000
_TEXTS_AT_ONCE = 2000
_TEXT_PLACE = schema.DOCUMENTS.get_field_index("text")
# A caller's texts may pass 2 GB together.
_COLUMNS = schema.DOCUMENTS.set(schema.DOCUMENTS.get_field_index("text"), pa.field("text", pa.large_string()))
_TEXTS_REMEDY = "pass a string, a list of strings, a string column, a DataFrame, or jlink_fast.read(path)"


def documents_of(texts: Any, ids: Any = None, first_position: int = 0) -> pa.RecordBatch:
    """Without `ids`, a document is named by its position."""
    if isinstance(texts, str):
        texts, ids = [texts], [ids] if isinstance(ids, str | Integral | UUID) else ids
    column = _text_column(texts)
    if ids is None and (first_position, len(column)) == (0, 1):
        return _ONE_DOCUMENT.set_column(_TEXT_PLACE, "text", column)
    return _with_ids(
        column, _id_column(np.arange(first_position, first_position + len(column)) if ids is None else ids)
    )


def _with_ids(texts: pa.Array, ids: pa.Array) -> pa.RecordBatch:
    if len(ids) != len(texts):
        raise UsageError(f"{len(ids)} ids for {len(texts)} texts; give one id for each text")
    columns = {field.name: pa.nulls(len(texts), field.type) for field in schema.DOCUMENTS}
    return pa.record_batch(columns | {"doc_id": ids, "text": texts})


_ONE_DOCUMENT = _with_ids(pa.nulls(1), text_column(["0"]).cast(pa.string()))


def batches_of_texts(texts: Any, ids: Any, options: ReadOptions = NO_OPTIONS) -> Iterator[pa.RecordBatch]:
    """At least one batch. A long list is converted a part at a time, while earlier parts are annotated."""
    is_list = isinstance(texts, list | tuple)
    first = texts[0] if is_list and texts else texts
    has_tables = not isinstance(first, str) and is_table(first)
    if has_tables and ids is not None:
        raise UsageError("a table has its ids in a column; name it with id_column=, and leave out ids")
    if has_tables or options != NO_OPTIONS or (isinstance(texts, Iterator) and ids is None):
        yield from batches_of(texts, options)
        yield documents_of([])
    elif not is_list or len(texts) <= _TEXTS_AT_ONCE:
        yield documents_of(texts, ids)
    else:
        id_column = documents_of(pa.nulls(len(texts)), ids)["doc_id"]
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            yield documents_of(
                texts[start : start + _TEXTS_AT_ONCE], id_column[start : start + _TEXTS_AT_ONCE]
            )


def batches_of(items: Any, options: ReadOptions = NO_OPTIONS) -> Iterator[pa.RecordBatch]:
    """From a table, or from an iterable of tables, of strings or of (id, text) pairs."""
    return (documents for documents, _ in parts_of(items, options, keeps_columns=False))


def parts_of(
    items: Any, options: ReadOptions, keeps_columns: bool
) -> Iterator[tuple[pa.RecordBatch, pa.Table]]:
    """Each batch with the table that it is from, which has all its columns if `keeps_columns`."""
    from jlink_fast.formats.documents.frame_rows import FrameRows

    is_whole = is_table(items) and not isinstance(items, pa.RecordBatch)
    rows, position = FrameRows(options, keeps_columns), 0
    for group in _grouped(_iterable(items)):
        if isinstance(group, list):
            if options != NO_OPTIONS:
                raise UsageError(
                    "only a table has a text_column or an id_column; pass one, or leave them out"
                )
            pairs = [item if isinstance(item, tuple) else (n, item) for n, item in enumerate(group, position)]
            batch = documents_of([text for _, text in pairs], [doc_id for doc_id, _ in pairs])
            yield batch, pa.table({"doc_id": batch["doc_id"]})
            position += len(batch)
            continue
        for table in rows.tables(group):
            size = BATCH_DOCUMENTS if is_whole else max(len(table), 1)
            for own in (table.slice(first, size) for first in range(0, max(len(table), 1), size)):
                batch = _documents_of_columns(rows.columns_of(own), position)
                if keeps_columns and isinstance(group, pa.RecordBatch) and _is_from_read(group):
                    own = pa.table({"doc_id": batch["doc_id"], "title": titles_of(batch)})
                if len(batch) or keeps_columns or not is_whole:
                    yield batch, own
                position += len(batch)
    rows.finish()


def _iterable(items: Any) -> Iterable[Any]:
    if isinstance(items, str) or is_table(items):
        return [items]
    if isinstance(items, pa.Array | pa.ChunkedArray):
        return chain.from_iterable(
            items[n : n + BATCH_DOCUMENTS].to_pylist() for n in range(0, len(items), BATCH_DOCUMENTS)
        )
    if not isinstance(items, Iterable):
        raise UsageError(f"a {type(items).__name__} is no stream of documents; {_TEXTS_REMEDY}")
    return items.items() if isinstance(items, Mapping) else items


def _is_from_read(batch: pa.RecordBatch) -> bool:
    return batch.column_names in (schema.DOCUMENTS.names, schema.FULL_TEXTS.names)


def slices_of(batch: pa.RecordBatch, threads: int = 1) -> Iterable[tuple[int, int]]:
    """Splits a batch into ranges of rows of about equal size, one for each thread if it is large enough."""
    if 0 < len(batch) < _FEW_DOCUMENTS and batch["text"].get_total_buffer_size() < min(
        _MIN_SHARED_BYTES, DOCUMENT_BYTES
    ):
        return [(0, len(batch))]
    sizes = pc.binary_length(batch["text"]).fill_null(0).to_numpy().astype(np.int64)
    if sizes.max(initial=0) > DOCUMENT_BYTES:
        raise over_limit(f"document {batch['doc_id'][sizes.argmax()]}", "its text", DOCUMENT_BYTES)
    ends = np.cumsum(sizes + _DOCUMENT_OVERHEAD)
    total = int(ends.max(initial=0)) + 1
    count = max(-(-total // _SLICE_BYTES), min(threads, total // _MIN_SHARED_BYTES))
    slice_numbers = ends * count // total
    return pairwise([*np.flatnonzero(np.diff(slice_numbers, prepend=-1)).tolist(), len(batch)])


def _grouped(items: Iterable[Any]) -> Iterator[Any]:
    """Yields tables unchanged, and gathers consecutive single texts into lists."""
    pending: list[Any] = []
    characters = 0
    for item in items:
        is_single = isinstance(item, str | tuple) or not is_table(item)
        if is_single:
            if isinstance(item, tuple) and len(item) != 2:
                raise UsageError(f"a tuple of {len(item)} items is no document; give (id, text)")
            pending.append(item)
            text = item[1] if isinstance(item, tuple) else item
            characters += len(text) if isinstance(text, str) else 0
        if pending and (not is_single or len(pending) == BATCH_DOCUMENTS or characters >= BATCH_CHARACTERS):
            yield pending
            pending, characters = [], 0
        if not is_single:
            yield item
    if pending:
        yield pending


def _documents_of_columns(columns: dict[str, Any], first_position: int) -> pa.RecordBatch:
    """A column of another type than `read` gives is the caller's own, and is passed over like any other."""
    batch = documents_of(columns["text"], columns.get("doc_id"), first_position)
    for name in {"version", "title_end", "labels"}.intersection(columns):
        with suppress(pa.ArrowException):
            column = _as_arrow(columns[name].cast(schema.DOCUMENTS.field(name).type))
            batch = batch.set_column(schema.DOCUMENTS.get_field_index(name), name, column)
    if (passages := columns.get(schema.PASSAGES.name)) is not None and _are_passages(passages.type):
        with suppress(pa.ArrowException):
            batch = batch.append_column(schema.PASSAGES, _as_arrow(passages.cast(schema.PASSAGES.type)))
    return batch


def _are_passages(kind: pa.DataType) -> bool:
    item = getattr(kind, "value_type", kind)
    return pa.types.is_struct(item) and {field.name for field in item} == {"start_char", "section"}


def _as_arrow(values: Any) -> pa.Array:
    if isinstance(values, str | bytes | dict | set) or is_table(values):
        raise TypeError(f"got {type(values).__name__}")
    if hasattr(values, "to_arrow"):  # Polars
        values = values.to_arrow()
    if not isinstance(values, pa.Array | pa.ChunkedArray):
        values = pa.array(values, from_pandas=True)
    if pa.types.is_dictionary(values.type):
        values = values.cast(pa.dictionary(pa.int64(), pa.large_string())).cast(pa.large_string())
    if is_text(values.type):
        values = values.cast(pa.large_string())  # before joining chunks, which may pass 2 GB
    return values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values


def _text_column(texts: Any) -> pa.Array:
    try:
        if isinstance(texts, list) and len(texts) == 1 and isinstance(texts[0], str):
            return text_column(texts)
        column = _as_arrow(texts)
        if column.null_count == len(column):
            return pa.nulls(len(column), pa.large_string())
        if not is_text(column.type):
            raise TypeError(f"got {column.type} values")
        if not isinstance(texts, list | tuple):  # whose strings Arrow has just encoded
            column.validate(full=True)  # the kernels rely on valid UTF-8
    except UnicodeError as error:
        raise UsageError("a text holds a lone surrogate, which is not Unicode; decode it strictly") from error
    except (TypeError, OverflowError, pa.ArrowException) as error:
        raise UsageError(f"the texts are not valid strings ({error}); {_TEXTS_REMEDY}") from error
    return column


def _ids_as_arrow(ids: Any) -> pa.Array:
    """Arrow has no type for huge or mixed ids, and would cast a UUID to its raw bytes."""
    ids = list(ids) if isinstance(ids, Iterator) else ids
    with suppress(OverflowError, pa.ArrowException):
        if not isinstance((column := _as_arrow(ids)).type, pa.BaseExtensionType):
            return column
        ids = column.to_pylist()
    return _as_arrow([str(each) if isinstance(each, Integral | UUID) else each for each in ids])


def _id_column(ids: Any) -> pa.Array:
    try:
        column = _ids_as_arrow(ids)
        if pa.types.is_floating(column.type):  # pandas turns PMIDs into these
            column = column.cast(pa.int64())
        column = column.cast(pa.string())
    except UnicodeError as error:
        raise UsageError("an id holds a lone surrogate, which is not Unicode; decode it strictly") from error
    except (TypeError, ValueError, OverflowError, pa.ArrowException) as error:
        raise UsageError(
            f"the ids are not strings or whole numbers ({error}); give a list of those"
        ) from error
    if column.null_count:
        raise UsageError("an id is missing; give every text an id, or leave the ids out")
    return column

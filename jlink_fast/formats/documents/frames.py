"""A caller's DataFrame, LazyFrame, Arrow table or dataset, as Arrow tables. No library is imported for it."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import pyarrow as pa

from jlink_fast.errors import UsageError
from jlink_fast.formats.common.document import BATCH_DOCUMENTS
from jlink_fast.formats.common.values import column_of

Chooser = Callable[[list[str]], list[str]]  # from a table's headings to those that are wanted


def is_table(value: Any) -> bool:
    """The class is asked, because a LazyFrame's `columns` runs its query."""
    kind = type(value)
    return hasattr(kind, "columns") or hasattr(kind, "to_batches") or kind is pa.RecordBatchReader


def tables_of(frame: Any, choose: Chooser = list) -> Iterator[pa.Table]:
    """The chosen columns, in one table or more. The other columns are not touched, and may hold anything."""

    def chosen(headings: list[str]) -> list[str]:
        names = choose(headings)
        for name in names:
            if headings.count(name) > 1:
                raise UsageError(f"several columns are called {name!r}; keep one")
        return names

    try:
        if isinstance(frame, pa.Table | pa.RecordBatch):
            yield pa.table(frame).select(chosen(frame.column_names))
        elif hasattr(frame, "iloc"):
            yield _of_pandas(frame, chosen)
        elif hasattr(frame, "get_column"):
            yield _of_polars(frame.select(chosen(frame.columns)))
        elif hasattr(frame, "collect_batches"):  # a LazyFrame
            frame = frame.select(chosen(frame.collect_schema().names()))
            yield _of_polars(frame.clear().collect())
            yield from map(_of_polars, frame.collect_batches(chunk_size=BATCH_DOCUMENTS))
        else:
            reader = _as_reader(frame, chosen)
            names = chosen(reader.schema.names)
            yield reader.schema.empty_table().select(names)
            yield from (pa.table(batch).select(names) for batch in reader)
    except UnicodeError as error:
        raise UsageError("a cell holds a lone surrogate, which is not Unicode; decode it strictly") from error


def _as_reader(frame: Any, chosen: Chooser) -> pa.RecordBatchReader:
    if hasattr(frame, "scanner"):  # an Arrow dataset
        frame = frame.scanner(columns=chosen(frame.schema.names), batch_size=BATCH_DOCUMENTS)
    if hasattr(frame, "to_reader"):
        return frame.to_reader()
    if hasattr(frame, "__arrow_c_stream__"):
        return pa.RecordBatchReader.from_stream(frame)
    raise UsageError(
        f"a {type(frame).__module__}.{type(frame).__name__} cannot be read; pass a pandas or Polars "
        "DataFrame or an Arrow table or dataset, or use annotate_spark or annotate_ray"
    )


def _of_pandas(frame: Any, chosen: Chooser) -> pa.Table:
    """An index with a name counts as a column."""
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(levels) if levels else frame
    frame = frame.set_axis(list(map(str, frame.columns)), axis=1)
    names = chosen(list(frame.columns))
    table = pa.table({name: _pandas_column(frame[name]) for name in names})
    with suppress(pa.ArrowException, TypeError):  # by these notes `to_pandas` restores types such as Int64
        notes = pa.Schema.from_pandas(frame[names].iloc[:0], preserve_index=False).metadata
        table = table.replace_schema_metadata(notes)
    return table


def _pandas_column(series: Any) -> pa.Array | pa.ChunkedArray:
    if series.dtype != object:
        with suppress(pa.ArrowException, TypeError):
            return pa.array(series)
    return column_of(
        [None if is_null else value for value, is_null in zip(series, series.isna(), strict=True)]
    )


def _of_polars(frame: Any) -> pa.Table:
    table = frame.to_arrow()
    for place, series in enumerate(frame.get_columns()):
        if series.dtype.is_object():  # of which Arrow would get the addresses
            table = table.set_column(place, series.name, column_of(series.to_list()))
    return table

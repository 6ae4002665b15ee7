"""Tables of documents, one a row: CSV, TSV, workbooks, JSON Lines and Parquet."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BufferedReader, BytesIO
from pathlib import Path
from typing import Any

import pyarrow as pa

from jlink_fast.errors import JLinkError
from jlink_fast.formats.common import limits
from jlink_fast.formats.common.cells import TITLE_LINES
from jlink_fast.formats.common.detection import result_containers
from jlink_fast.formats.common.document import BadRecord, Record
from jlink_fast.formats.common.files import StrPath
from jlink_fast.formats.common.headings import count_known
from jlink_fast.formats.common.json_objects import read_objects
from jlink_fast.formats.common.options import ReadOptions
from jlink_fast.formats.common.tables import Table, read_tables
from jlink_fast.formats.documents.own_cells import OwnCells
from jlink_fast.formats.documents.rows import Rows

logger = logging.getLogger(__name__)

_EMBASE_FIELDS = ("TITLE", "AUTHOR NAMES", "SOURCE", "ABSTRACT")
_MOST_PARQUET_ROWS = 64  # that are unpacked at a time
_MOST_PARQUET_COMPRESSION = 1000


def read_table(
    stream: BufferedReader, name: str, prefix: str, options: ReadOptions, own: OwnCells | None
) -> Iterator[Record]:
    rows = Rows(name, prefix, options)

    def check_header(table: Table) -> list[str]:
        number, headings = table.header
        if not headings:
            raise JLinkError(f"{name}: the table is empty; give a header and a row for each document")
        width = sum(map(bool, headings))
        rows_above = [own for own, cells in table.above if sum(map(bool, cells)) >= width]
        if len(rows_above) > TITLE_LINES:
            raise JLinkError(
                f"{table.place(rows_above[0])}: rows above the header on {table.unit} {number}; "
                "move the header to the top"
            )
        rows.set_headings(headings, table.place(number))
        return headings

    for table, headings in read_tables(stream, name, lambda row: count_known(row, options), check_header):
        table.require_values(map(headings.index, [*rows.columns.texts, *rows.columns.ids[:1]]))
        if own:
            own.set_header(headings, has_types=table.unit != "line")
            for cell in table.without_value.values():
                logger.warning(
                    "%s, cell %s: its formula has no value, so it is left empty", table.source, cell
                )
        least_width = 1 + max(map(headings.index, [*rows.columns.texts, *rows.columns.ids[:1]]))
        named_width = max(position for position, heading in enumerate(headings, 1) if heading)
        widest = 0  # some tools end each row with a delimiter, but not the header
        for number, cells, values in table.records:
            if headings[0] == "TITLE" and cells[0] in _EMBASE_FIELDS:
                raise JLinkError(
                    f"{table.place(number)}: each row is one field of a record; "
                    "export the references as RIS, or as CSV with the fields by column"
                )
            widest = widest or max(len(cells), len(headings))
            may_be_split = len(cells) > widest and least_width < named_width
            # Only a delimiter can put a cell in the wrong column, and a workbook has none.
            if table.unit == "line" and (
                len(cells) < least_width or any(cells[named_width:]) or may_be_split
            ):
                yield BadRecord(
                    f"{table.place(number)}: the header has {named_width} cells and this row {len(cells)}; "
                    f"put quotation marks around a text that holds the delimiter or a line break"
                )
            else:
                if own:
                    own.add_cells(values)
                yield rows.record(dict(zip(headings, cells, strict=False)), table.place(number))
    rows.finish()


def read_json_lines(
    stream: BufferedReader, name: str, prefix: str, options: ReadOptions, own: OwnCells | None
) -> Iterator[Record]:
    containers = result_containers(stream.peek())
    rows = Rows(name, prefix, options, has_markup=bool(containers))
    headings: dict[str, None] = {}
    with suppress(JLinkError):  # the opening may end inside an object
        for _, row in read_objects(BytesIO(stream.peek()), name, containers):
            headings |= dict.fromkeys(row)
    for count, (place, row) in enumerate(read_objects(stream, name, containers)):
        # An object may leave out the keys that it has no value for.
        new = [key for key in row.keys() - headings.keys() if not count or count_known([key], options)]
        if new or not count:
            headings |= dict.fromkeys(sorted(new))
            rows.set_headings(list(headings), place)
        if own:
            own.add_object(row)
        yield rows.record(row, place)
    rows.finish()


def read_parquet(
    path: StrPath, name: str, prefix: str, options: ReadOptions, own: OwnCells | None
) -> Iterator[Record]:
    rows = Rows(name, prefix, options)
    with _open_parquet(path, name) as file:
        for number, row in enumerate(_parquet_rows(file, name, rows, own), 1):
            yield rows.record(row, f"{name}, row {number}")
    rows.finish()


def parquet_schema(path: StrPath, name: str) -> pa.Schema:
    with _open_parquet(path, name) as file:
        columns = file.schema_arrow
    for heading in columns.names:
        if columns.names.count(heading) > 1:
            raise JLinkError(f"{name}: several columns are called {heading!r}; keep one")
    return columns


@contextmanager
def _open_parquet(path: StrPath, name: str) -> Iterator[Any]:
    import pyarrow.parquet as pq

    try:
        with Path(path).open("rb") as stored:
            yield pq.ParquetFile(stored, page_checksum_verification=True)
    except (pa.ArrowException, OSError, ValueError) as error:
        reason = " ".join(str(error).split())[:200]
        raise JLinkError(
            f"{name}: not a whole Parquet file ({reason}); copy it again, and do not gzip it"
        ) from error


def _parquet_rows(file: Any, name: str, rows: Rows, own: OwnCells | None) -> Iterator[dict[str, Any]]:
    rows.set_headings(file.schema_arrow.names, name)
    for number in range(file.num_row_groups):
        group = file.metadata.row_group(number)
        if group.total_byte_size > max(group.num_rows, 1) * limits.RECORD_BYTES:
            raise limits.over_limit(name, "a row", limits.RECORD_BYTES)
        stored_size = sum(group.column(each).total_compressed_size for each in range(group.num_columns))
        if group.total_byte_size > max(limits.RECORD_BYTES, _MOST_PARQUET_COMPRESSION * stored_size):
            raise limits.over_limit(name, "a tightly packed group of rows", limits.RECORD_BYTES)
        # Every row may repeat one stored value, which may be as large as the group.
        count = max(1, min(_MOST_PARQUET_ROWS, limits.RECORD_BYTES // (group.total_byte_size + 1)))
        for batch in file.iter_batches(
            count, [number], None if own else rows.columns.names, use_threads=False
        ):
            if own:
                own.add_stored(pa.table(batch))
            yield from batch.select(rows.columns.names).to_pylist()

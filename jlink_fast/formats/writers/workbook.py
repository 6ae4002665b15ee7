"""Tables as an Excel workbook, in which every text stays text."""

import datetime
import math
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any, BinaryIO

import pyarrow as pa
import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from jlink_fast import schema
from jlink_fast.atomic import scratch_folder
from jlink_fast.errors import JLinkError
from jlink_fast.formats.common.values import as_text, decoded, is_number, spelled
from jlink_fast.formats.writers.writer import TableWriter

# What Excel holds.
MOST_ROWS, _MOST_COLUMNS, _MOST_CHARACTERS, _MOST_DIGITS = 1_048_575, 16_384, 32_767, 15
_FIRST_YEAR = 1900

_CELL_FORMATS = {
    str: "@",  # so that a text stays one when its cell is edited
    int: "0",  # or a long number would be shown as 1.2E+11
    datetime.date: "yyyy-mm-dd",
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.time: "hh:mm:ss",
}
_ROWS_FOR_WIDTHS, _WIDEST, _FILTER_BUTTON = 100, 60, 4
_REMEDY = "write .csv or .parquet instead"


class WorkbookWriter(TableWriter):
    """The rows wait in a temporary file, so memory does not grow with them."""

    is_binary = True

    def __init__(self, stream: BinaryIO, columns: pa.Schema = schema.MENTIONS) -> None:
        super().__init__(stream, columns)
        if len(columns) > _MOST_COLUMNS:
            raise JLinkError(f"a workbook holds {_MOST_COLUMNS:,} columns, and there are more; {_REMEDY}")
        self._resources = ExitStack()
        scratch = self._resources.enter_context(scratch_folder(Path(tempfile.gettempdir())))
        scratch.chmod(0o700)
        self._book = xlsxwriter.Workbook(
            stream, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        )
        self._book.set_properties({"created": datetime.datetime(2000, 1, 1)})  # the same rows, the same bytes
        self._sheet = self._book.add_worksheet()
        self._resources.callback(self._sheet.row_data_fh.close)  # which only a finished workbook does itself
        self._formats = {
            kind: self._book.add_format({"num_format": own}) for kind, own in _CELL_FORMATS.items()
        }
        self._widths, self._count = [len(name) + _FILTER_BUTTON for name in columns.names], 0
        bold = self._book.add_format({"bold": True})
        for column, name in enumerate(columns.names):
            self._write_text(column, name, bold)

    def write_rows(self, rows: pa.Table) -> None:
        if self._count + len(rows) > MOST_ROWS:
            raise JLinkError(
                f"a workbook holds {MOST_ROWS:,} rows, and there are more; {_REMEDY}, or keep fewer rows"
            )
        for batch in rows.to_batches(1000):
            for row in zip(*map(_values, batch.columns), strict=True):
                self._count += 1
                for column, value in enumerate(row):
                    if value is not None and value != "" and value == value:  # NaN is pandas' null
                        self._write_cell(column, value)

    def finish(self) -> None:
        for column, width in enumerate(self._widths):
            self._sheet.set_column(column, column, min(width, _WIDEST))
        self._sheet.freeze_panes(1, 0)
        self._sheet.autofilter(0, 0, self._count, len(self.columns) - 1)
        self._sheet.ignore_errors({"number_stored_as_text": f"A1:XFD{MOST_ROWS + 1}"})
        try:
            self._book.close()
        except FileCreateError as error:
            raise error.args[0] from None

    def close(self) -> None:
        self._resources.close()

    def _write_cell(self, column: int, value: Any) -> None:
        if self._count <= _ROWS_FOR_WIDTHS:
            self._widths[column] = max(self._widths[column], len(str(value)) + 1)
        if _fits_a_typed_cell(value):
            self._sheet.write(self._count, column, value, self._formats.get(type(value)))
        else:
            self._write_text(column, spelled(value) or "", self._formats[str])

    def _write_text(self, column: int, text: str, format: Any) -> None:
        if len(text.encode("utf-16-le")) > 2 * _MOST_CHARACTERS:  # Excel counts an emoji as two
            raise JLinkError(
                f"row {self._count + 1}, column {self.columns.names[column][:40]!r}: a workbook's cell holds "
                f"{_MOST_CHARACTERS:,} characters, and this text is longer; {_REMEDY}"
            )
        self._sheet.write_string(self._count, column, text, format)


def _values(column: pa.Array) -> list[Any]:
    column = decoded(column)
    kind = column.type
    if kind == pa.float32():  # through its digits, or 0.9 would be 0.899999976
        column = column.cast(pa.string()).cast(pa.float64())
    elif getattr(kind, "unit", None) == "ns" and pa.types.is_timestamp(kind):  # which Python's times lack
        column = column.cast(pa.timestamp("us", kind.tz), safe=False)
    elif not (is_number(kind) or pa.types.is_temporal(kind) or kind == pa.bool_()):
        column = as_text(column)
    return list(column.to_pylist())


def _fits_a_typed_cell(value: Any) -> bool:
    """Any other value is written as text, as Excel would round it or lose its time zone."""
    if isinstance(value, str | datetime.timedelta):
        return False
    if isinstance(value, float):
        return math.isfinite(value)
    if isinstance(value, datetime.date | datetime.time):
        return getattr(value, "year", _FIRST_YEAR) >= _FIRST_YEAR and not getattr(value, "tzinfo", None)
    return sum(map(str.isdigit, str(value))) <= _MOST_DIGITS

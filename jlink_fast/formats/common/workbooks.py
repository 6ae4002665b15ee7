"""The cells of Excel and OpenDocument workbooks."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any, BinaryIO

from lxml import etree
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from jlink_fast.errors import JLinkError
from jlink_fast.formats.common import limits
from jlink_fast.formats.common.cells import StoredRow
from jlink_fast.formats.common.sheet_survey import survey

_DAMAGE = (
    CalamineError,
    zipfile.BadZipFile,
    zlib.error,
    etree.LxmlError,
    EOFError,
    KeyError,
    RuntimeError,
    ValueError,
)


def read_sheets(stream: BinaryIO, name: str) -> Iterator[tuple[str, Iterator[StoredRow], dict[int, str]]]:
    """The place and the filled rows of each visible sheet, and by column a cell that has no value."""
    content = io.BytesIO(stream.read(limits.WORKBOOK_BYTES + 1))
    try:
        without_value = _checked(content, name)
        content.seek(0)
        workbook = CalamineWorkbook.from_filelike(content)
        for each in workbook.sheets_metadata:
            if (
                each.visible == SheetVisibleEnum.Visible
                and (sheet := workbook.get_sheet_by_name(each.name)).start
            ):
                rows = _filled_rows(sheet.iter_rows(), sheet.start[1])
                yield f"{name}, sheet {each.name!r}", rows, without_value.get(each.name, {})
    except _DAMAGE as error:
        reason = " ".join(str(error).split())[:200]
        raise JLinkError(
            f"{name}: not a whole workbook ({reason}); save it again as .xlsx or .csv"
        ) from error


def _checked(content: io.BytesIO, name: str) -> dict[str, dict[int, str]]:
    if not content.getvalue().startswith(b"PK"):  # .xls, whose sheets are small
        if len(content.getvalue()) > limits.WORKBOOK_BYTES:
            raise limits.over_limit(name, "the workbook", limits.WORKBOOK_BYTES)
        return {}
    with zipfile.ZipFile(content) as archive:
        if sum(member.file_size for member in archive.infolist()) > limits.WORKBOOK_BYTES:
            raise limits.over_limit(name, "the unpacked workbook", limits.WORKBOOK_BYTES)
        if "xl/workbook.bin" in archive.namelist():
            raise JLinkError(f"{name}: a binary workbook is not read; save it as .xlsx or .csv")
        return survey(archive, name)


def _filled_rows(rows: Iterator[list[Any]], columns_before: int) -> Iterator[StoredRow]:
    for number, row in enumerate(rows, 1):
        if row.count("") < len(row):
            values = [""] * columns_before + list(map(_value, row))
            if any(cells := [str(value).strip() for value in values]):
                yield number, cells, values


def _value(cell: Any) -> Any:
    """A spreadsheet holds every number as a float."""
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell

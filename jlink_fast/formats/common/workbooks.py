"""The cells of Excel and OpenDocument workbooks."""

import io
import zipfile
from collections.abc import Iterator
from typing import Any, BinaryIO

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from jlink_fast.errors import JLinkError
from jlink_fast.formats.common import limits
from jlink_fast.formats.common.cells import Row


def read_sheets(stream: BinaryIO, name: str) -> Iterator[tuple[str, Iterator[Row]]]:
    """The place and the filled rows of each visible sheet that has any."""
    content = io.BytesIO(stream.read(limits.WORKBOOK_BYTES + 1))
    try:
        if _unpacked_size(content) > limits.WORKBOOK_BYTES:
            raise limits.over_limit(name, "the unpacked workbook", limits.WORKBOOK_BYTES)
        content.seek(0)
        workbook = CalamineWorkbook.from_filelike(content)
        for sheet in workbook.sheets_metadata:
            if sheet.visible == SheetVisibleEnum.Visible:
                values = workbook.get_sheet_by_name(sheet.name).to_python(skip_empty_area=False)
                spelled = enumerate(([_spell(cell) for cell in row] for row in values), 1)
                if rows := [(number, cells) for number, cells in spelled if any(cells)]:
                    yield f"{name}, sheet {sheet.name!r}", iter(rows)
    except (CalamineError, zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        reason = " ".join(str(error).split())[:200]
        raise JLinkError(
            f"{name}: not a whole workbook ({reason}); save it again as .xlsx or .csv"
        ) from error


def _unpacked_size(content: io.BytesIO) -> int:
    if not zipfile.is_zipfile(content):
        return len(content.getvalue())
    with zipfile.ZipFile(content) as archive:
        return sum(member.file_size for member in archive.infolist())


def _spell(cell: Any) -> str:
    """A spreadsheet holds every number as a float."""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell).strip()

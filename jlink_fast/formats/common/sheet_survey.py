"""What the workbook library does not tell: the memory that a sheet will take, and which cells have no value.

The library fills the whole rectangle around a sheet's cells, and copies a shared text for each of its cells.
"""

from collections.abc import Iterator
from functools import lru_cache, reduce
from itertools import groupby
from typing import Any, NamedTuple
from zipfile import ZipFile

from lxml import etree

from jlink_fast.errors import JLinkError
from jlink_fast.formats.common import limits

_LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"


class _Cell(NamedTuple):
    """A filled cell, or the last of a run of equal ones. Rows and columns count from 1."""

    row: int
    column: int
    copies: int
    characters: int
    has_value: bool = True


def survey(archive: ZipFile, name: str) -> dict[str, dict[int, str]]:
    """Refuses a sheet that is over a limit. For each other, the first cell without a value in each column."""
    sheets = _open_document_sheets(archive) if "content.xml" in archive.namelist() else _excel_sheets(archive)
    without_value: dict[str, dict[int, str]] = {}
    characters = 0
    for sheet, cells in sheets:
        own = without_value[sheet] = {}
        height = width = filled = 0
        for row, column, copies, length, has_value in cells:
            height, width, filled = max(height, row), max(width, column), filled + copies
            characters += copies * max(length, limits.LEAST_COST)
            if not has_value:
                own.setdefault(column - 1, _address(row, column))
        if characters > limits.WORKBOOK_BYTES:
            raise limits.over_limit(name, "the unpacked workbook", limits.WORKBOOK_BYTES)
        if height * width > (most := limits.SHEET_CELLS + limits.CELLS_PER_FILLED_CELL * filled):
            raise JLinkError(
                f"{name}, sheet {sheet!r}: it reaches to {_address(height, width)}, over the limit of "
                f"{most:,} cells for its {filled:,} filled ones; delete the stray cells, and save it again"
            )
    return without_value


def _excel_sheets(archive: ZipFile) -> Iterator[tuple[str, Iterator[_Cell]]]:
    members = {member.lower().replace("\\", "/").removeprefix("xl/"): member for member in archive.namelist()}

    def elements(path: str, tag: str) -> Iterator[Any]:
        return _elements(archive, members[path.lower().removeprefix("/").removeprefix("xl/")], tag)

    shared = elements("sharedStrings.xml", "si") if "sharedstrings.xml" in members else ()
    lengths = {str(number): _length(text) for number, text in enumerate(shared)}
    paths = {
        each.get("Id"): each.get("Target", "") for each in elements("_rels/workbook.xml.rels", "Relationship")
    }
    for sheet in elements("workbook.xml", "sheet"):
        if sheet.get("state", "visible") == "visible":
            yield sheet.get("name"), _excel_cells(elements(paths[_attribute(sheet, "id")], "row"), lengths)


def _excel_cells(rows: Iterator[Any], shared_lengths: dict[str, int]) -> Iterator[_Cell]:
    row = 0
    for element in rows:
        row, column = int(element.get("r", row + 1)), 0
        for cell in element:
            letters = (address := cell.get("r", "")).rstrip("0123456789")
            row, column = (int(address[len(letters) :]), _column(letters)) if address else (row, column + 1)
            if parts := cell[:]:  # a formula, a value, or both
                kind, value, has_value = cell.get("t"), parts[-1].text, True
                if parts[0].tag.endswith("}f") and kind != "inlineStr":
                    value = cell.findtext("{*}v")
                    has_value = bool(value) or (kind == "str" and value is not None)
                is_failed = kind == "e" and value != "#N/A"
                length = shared_lengths.get(value or "", 0) if kind == "s" else 0
                yield _Cell(row, column, 1, length, has_value and not is_failed)


def _open_document_sheets(archive: ZipFile) -> Iterator[tuple[str, Iterator[_Cell]]]:
    for sheet, rows in groupby(_elements(archive, "content.xml", "table-row"), _sheet_of):
        yield sheet, _open_document_cells(rows)


def _sheet_of(row: Any) -> str:
    return "".join(_attribute(table, "name") for table in row.iterancestors("{*}table"))


def _open_document_cells(rows: Iterator[Any]) -> Iterator[_Cell]:
    row = 0
    for element in rows:
        down = int(_attribute(element, "number-rows-repeated") or 1)
        row, column = row + down, 0
        for cell in element:
            across = int(_attribute(cell, "number-columns-repeated") or 1)
            column += across
            if _attribute(cell, "value-type"):
                yield _Cell(row, column, down * across, _length(cell))


def _elements(archive: ZipFile, member: str, tag: str) -> Iterator[Any]:
    """Each is dropped when the next is read."""
    with archive.open(member) as stream:
        for _, element in etree.iterparse(stream, tag=f"{{*}}{tag}", resolve_entities=False):
            yield element
            while element.getprevious() is not None:
                del element.getparent()[0]


def _attribute(element: Any, name: str) -> str:
    """In whichever namespace."""
    return next((value for key, value in element.items() if key.endswith(f"}}{name}")), "")


def _length(element: Any) -> int:
    return sum(map(len, element.itertext()))


@lru_cache(limits.COLUMNS)
def _column(letters: str) -> int:
    return reduce(lambda number, each: number * len(_LETTERS) + _LETTERS.index(each) + 1, letters.upper(), 0)


def _address(row: int, column: int) -> str:
    letters = ""
    while column:
        column, last = divmod(column - 1, len(_LETTERS))
        letters = _LETTERS[last] + letters
    return f"{letters}{row}"

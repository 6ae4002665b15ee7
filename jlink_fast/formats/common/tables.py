"""The one reader of tables with a header, in CSV, TSV or a workbook, whatever their rows mean."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from io import BufferedReader
from itertools import chain, islice
from typing import NamedTuple, TypeVar

from jlink_fast.errors import JLinkError
from jlink_fast.formats.common import limits
from jlink_fast.formats.common.cells import HEAD_LINES, Line, Row, StoredRow, heading_key, split_cells
from jlink_fast.formats.common.detection import is_workbook
from jlink_fast.formats.common.files import numbered_lines
from jlink_fast.formats.common.headings import is_web_of_science

logger = logging.getLogger(__name__)

_NO_DELIMITER = "\0"  # the delimiter for a table of one column, as no text contains it
_LONGEST_HEADER = 1 << 18  # characters
# NCBI's header until 2016: headings joined by spaces, above tab-separated rows.
_OLD_NCBI_HEADER = re.compile(r'[" ]*#Format: ([\w ]+)', re.IGNORECASE)

Likeness = Callable[[list[str]], int]  # how much a row looks like the header; 0 for not at all
Layout = TypeVar("Layout")


class Table(NamedTuple):
    """Its cells are stripped, and it has no empty row."""

    source: str  # the file, with the sheet if it is a workbook
    unit: str  # what the rows' numbers count: "line" or "row"
    above: list[Row]  # a title, comments, or rows that are out of place
    header: Row  # if no row looks like one, the first that is no comment; without cells if there is none
    records: Iterator[StoredRow]
    without_value: Mapping[int, str] = {}  # by column, a workbook's cell whose formula gave no value

    @property
    def rows(self) -> Iterator[Row]:
        return ((number, cells) for number, cells, _ in self.records)

    def place(self, number: int) -> str:
        return f"{self.source}, {self.unit} {number}"

    def require_values(self, columns: Iterable[int]) -> None:
        for cell in filter(None, map(self.without_value.get, columns)):
            raise JLinkError(
                f"{self.source}, cell {cell}: its formula has failed or was never calculated; "
                "open the workbook in a spreadsheet, check the cell, and save it again"
            )


def read_tables(
    stream: BufferedReader, name: str, likeness: Likeness, layout_of: Callable[[Table], Layout]
) -> Iterator[tuple[Table, Layout]]:
    """A file's table, or a workbook's, each with its layout.

    `layout_of` refuses a table that is not of the wanted kind. A workbook may have such sheets beside others.
    """
    if not is_workbook(stream.peek(), name):
        table = _of_lines(numbered_lines(stream, name), name, likeness)
        yield table, layout_of(table)
        return
    from jlink_fast.formats.common.workbooks import read_sheets

    refusals, has_table = [], False
    for source, rows, without_value in read_sheets(stream, name):
        first = list(islice(rows, HEAD_LINES))
        if not (head := [(number, cells) for number, cells, _ in first]):
            continue
        at = max(range(len(head)), key=lambda row: (likeness(head[row][1]), not is_comment(head[row][1])))
        below = _filled(chain(first[at + 1 :], rows), head[at][1])
        table = Table(source, "row", head[:at], head[at], below, without_value)
        try:
            layout = layout_of(table)
        except JLinkError as error:
            refusals.append(error)
            continue
        has_table = True
        yield table, layout
    if not has_table:
        raise (
            refusals[0] if refusals else JLinkError(f"{name}: the workbook is empty; give a header and rows")
        )
    for refusal in refusals:
        logger.warning("A sheet is passed over: %s", refusal)


def find_columns(cells: list[str], keys: Sequence[str]) -> list[int]:
    """The place of each heading, as `heading_key` spells it. Empty unless the row has them all."""
    own = list(map(heading_key, cells))
    return list(map(own.index, keys)) if set(keys) <= set(own) else []


def is_comment(cells: list[str]) -> bool:
    return cells[0].startswith("#")


def _of_lines(lines: Iterator[Line], name: str, likeness: Likeness) -> Table:
    head, size = [], 0
    for number, line in islice(lines, HEAD_LINES):
        old = _OLD_NCBI_HEADER.match(line)
        head.append((number, "\t".join(old[1].split()) if old else line))
        if (size := size + len(line)) > limits.RECORD_BYTES:
            break
    number, delimiter, headings = _find_header(head, likeness)
    above = [(own, cells) for own, line in head[: number - 1] if any(cells := _lone_row(line, delimiter))]
    # Web of Science quotes nothing, and its rows are wider than its header.
    width = limits.RECORD_BYTES if is_web_of_science(headings) else len(headings)
    rows = split_cells(chain(head[number:], lines), delimiter, name, width)
    if _has_row_names(head[number - 1 :], delimiter, len(headings)):
        rows = ((own, cells[1:] if len(cells) > len(headings) else cells) for own, cells in rows)
    records = ((own, [cell.strip() for cell in cells], cells) for own, cells in rows)
    return Table(name, "line", above, (number, headings), _filled(records, headings))


def _find_header(head: list[Line], likeness: Likeness) -> tuple[int, str, list[str]]:
    """The line that is most like a header: its number, its delimiter and its cells."""
    readings = [
        (likeness(cells), -number, len(cells), delimiter, cells)
        for number, line in head
        if len(line) <= _LONGEST_HEADER
        for delimiter in (_NO_DELIMITER, "\t", ",", ";", "|")
        if (delimiter in line or delimiter == _NO_DELIMITER) and any(cells := _lone_row(line, delimiter))
    ]
    if readings and (best := max(readings, key=lambda reading: reading[:3]))[0]:
        return -best[1], best[3], best[4]
    for number, line in head:
        if line.lstrip('\t,;" ')[:1] not in ("", "#"):
            delimiter = "\t" if "\t" in line else (re.search("[,;]", line) or [_NO_DELIMITER])[0]
            return number, delimiter, _lone_row(line, delimiter) or line[:_LONGEST_HEADER].split(delimiter)
    return len(head), _NO_DELIMITER, []


def _lone_row(line: str, delimiter: str) -> list[str]:
    with suppress(JLinkError):
        return [cell.strip() for cell in next(split_cells([(1, line)], delimiter, ""))[1]]
    return []


def _has_row_names(head: list[Line], delimiter: str, width: int) -> bool:
    """R's `write.table` quotes its headings, and starts each row with a quoted name that has no heading."""
    if len(head) < 2 or not all(line.startswith('"') for _, line in head[:2]):
        return False
    rows: list[list[str]] = []
    with suppress(JLinkError):  # the head may end inside a cell
        rows.extend(cells for _, cells in split_cells(head[1:], delimiter, "") if any(cells))
    names = [cells[0] for cells in rows]
    if {len(cells) for cells in rows[:-1] or rows} != {width + 1} or len(set(names)) < len(names):
        return False
    # Other tools end each row of a CSV file with a delimiter, which also makes it one cell wider.
    return any(cells[-1] for cells in rows) or (delimiter == "\t" and all(map(str.isdecimal, names)))


def _filled(records: Iterable[StoredRow], headings: list[str]) -> Iterator[StoredRow]:
    return (
        each for each in records if any(each[1]) and each[1] != headings
    )  # joined files repeat their header

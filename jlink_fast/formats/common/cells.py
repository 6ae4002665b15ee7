"""The cells of CSV and TSV lines.

Python's `csv` will not do: its limit on a cell's size is the whole process's, and it either refuses a space
after a closing quotation mark or silently drops marks that are text.
"""

import logging
import re
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any

from jlink_fast.errors import JLinkError
from jlink_fast.formats.common import limits

logger = logging.getLogger(__name__)

Line = tuple[int, str]
Row = tuple[int, list[str]]
StoredRow = tuple[int, list[str], list[Any]]  # also with the values as stored: typed, and not stripped

HEAD_LINES = 100  # how many lines are searched for a header; CTD's notice takes about 30
TITLE_LINES = 3  # the most lines that are skipped in a file without a header
_OPENING_MARK = re.compile(' *+"')
_UP_TO_CLOSING_MARK = re.compile('((?:[^"]++|"")*+)(" *+)?')


def heading_key(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading).lower()


def split_cells(lines: Iterable[Line], delimiter: str, name: str, width: int = 0) -> Iterator[Row]:
    """Each row with the number of its first line. A quoted cell may take several lines.

    `width` is the header's, if that is known. It helps to tell which of a TSV file's marks are text.
    """
    rest = _Lines(lines)
    for number, line in rest:
        if '"' in line:
            cells = _cells(line, rest, delimiter, name, number, width)
        else:
            cells = line.split(delimiter, limits.COLUMNS)
        if len(cells) > limits.COLUMNS:
            raise JLinkError(
                f"{name}, line {number}: the row is over the limit of {limits.COLUMNS:,} cells; shorten it"
            )
        yield number, cells


class _Lines:
    """Lines that can be put back after a look ahead."""

    def __init__(self, lines: Iterable[Line]) -> None:
        self._lines, self.put_back = iter(lines), deque[Line]()

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> Line:
        return self.put_back.popleft() if self.put_back else next(self._lines)


def _cells(line: str, rest: _Lines, delimiter: str, name: str, number: int, width: int) -> list[str]:
    cells: list[str] = []
    start, size, place = 0, len(line), f"{name}, line {number}"
    while start <= len(line) and len(cells) <= limits.COLUMNS:
        if opening := _OPENING_MARK.match(line, start):
            pieces, taken, last, end = [], [], line, opening.end()
            while (quoted := _UP_TO_CLOSING_MARK.match(last, end)) and not quoted[2]:
                if (following := next(rest, None)) is None:
                    break
                pieces.append(quoted[1])
                taken.append(following)
                last, end = following[1], 0
                if (size := size + limits.cost_of_line(last)) > limits.RECORD_BYTES:
                    raise limits.over_limit(place, "the row", limits.RECORD_BYTES)
            assert quoted
            cell, end = "\n".join([*pieces, quoted[1]]), quoted.end()
            is_cell = bool(quoted[2]) and last[end : end + 1] in ("", delimiter)
            if delimiter != "\t" and not is_cell:
                reason = "text follows a closing quotation mark" if quoted[2] else "a quoted cell never ends"
                raise JLinkError(f"{place}: malformed CSV ({reason}); check its quotation marks")
            # Most tools do not quote TSV cells, so there two marks of the text can pair up by chance.
            if is_cell and delimiter == "\t" and "\t" in cell and width:
                if not taken:
                    is_cell = len(cells) + 1 + last.count("\t", end) >= width
                elif _are_rows([line, *(text for _, text in taken)], len(cells)):
                    is_cell = False
                    logger.warning(
                        "%s: the quotation marks here and on line %d are read as text, as each line is a "
                        "whole row; if they enclose one cell, save the table as CSV",
                        *(place, taken[-1][0]),
                    )
            if is_cell:
                cells.append(cell.replace('""', '"'))
                line, start = last, end + 1
                continue
            rest.put_back.extendleft(reversed(taken))
        end = line.find(delimiter, start)
        end = len(line) if end < 0 else end
        cells.append(line[start:end])
        start = end + 1
    return cells


def _are_rows(lines: list[str], column: int) -> bool:
    """Whether each line of a quoted cell is as wide as the row that it starts in, and not just indented."""
    is_indented = all(line[:1] in ("", "\t") for line in lines[1:])
    quotes_all = column and lines[0].startswith('"')
    is_wide = all(line.count("\t") >= max(column, 1) for line in lines if line.strip())
    return is_wide and not (is_indented or quotes_all)

"""Reading a table of corrections, as people and spreadsheets save it."""

import csv
import os
import re
from pathlib import Path
from typing import NamedTuple

from jlink_fast.errors import JLinkError, UsageError
from jlink_fast.formats.common.cells import heading_key
from jlink_fast.formats.common.detection import open_as_utf8
from jlink_fast.formats.common.files import StrPath, display_name
from jlink_fast.formats.common.tables import Table, is_comment, read_tables

LINK, BLOCK = "link", "block"
# As `heading_key` spells them. Other columns, such as a note, are the user's own.
_HEADINGS = (("action",), ("text",), ("type",), ("conceptid", "id"))
_HEADER_REMEDY = "start the table with a header of action, text, type and concept_id"


class Correction(NamedTuple):
    """A row of the file. A cell that is not filled in is an empty string."""

    line: int
    action: str
    text: str
    type: str
    concept_id: str


class Corrections(NamedTuple):
    source: str  # the file, for messages
    rows: tuple[Correction, ...]

    def place(self, number: int) -> str:
        return f"{self.source}, line {self.rows[number].line}"

    def reason(self, number: int) -> str:
        """As `place`, without the folders, which differ from one machine to the next."""
        return f"{Path(self.source).name}, line {self.rows[number].line}"


def read_corrections(path: StrPath, encoding: str | None = None) -> Corrections:
    """Checks all that can be checked without a model."""
    if not isinstance(path, str | os.PathLike):
        raise UsageError(f"corrections is {path!r}; give the path of one table")
    name = display_name(path)
    rows: list[Correction] = []
    with open_as_utf8(path, encoding) as stream:
        for table, columns in read_tables(stream, name, _is_header, _columns):
            table.require_values(columns)
            rows += (
                _correction(table, number, cells, columns)
                for number, cells in table.rows
                if not is_comment(cells) or cells[columns[0] : columns[0] + 1] in ([LINK], [BLOCK])
            )
    return Corrections(name, tuple(rows))


def save_corrections(corrections: Corrections, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows(row[1:] for row in (Correction._fields, *corrections.rows))


def _is_header(cells: list[str]) -> bool:
    return "action" in map(heading_key, cells)


def _columns(table: Table) -> list[int]:
    if not _is_header(table.header[1]):
        raise JLinkError(f"{table.source}: not a table of corrections; {_HEADER_REMEDY}")
    for number, cells in table.above:
        if cells[0].lower() in (LINK, BLOCK):
            raise JLinkError(f"{table.place(number)}: a row above the header; move the header to the top")
    columns, keys = [], list(map(heading_key, table.header[1]))
    for spellings in _HEADINGS:
        key = next((each for each in spellings if each in keys), None)
        if key is None or keys.count(key) > 1:
            fault = "a column is missing" if key is None else f"several columns for {key}"
            raise JLinkError(f"{table.place(table.header[0])}: {fault}; {_HEADER_REMEDY}")
        columns.append(keys.index(key))
    return columns


def _correction(table: Table, line: int, cells: list[str], columns: list[int]) -> Correction:
    place, width = table.place(line), len(table.header[1])
    if any(cells[width:]):
        raise JLinkError(f"{place}: more than {width} columns; quote a text that holds the delimiter")
    action, text, entity_type, concept_id = (
        cells[column] if column < len(cells) else "" for column in columns
    )
    action = action.lower()
    if action not in (LINK, BLOCK):
        raise JLinkError(f"{place}: {action[:40]!r} is no action; write {LINK} or {BLOCK}")
    if action == LINK and not (text and concept_id):
        raise JLinkError(f"{place}: a link needs a text and a concept_id; add what is missing")
    if not (text or concept_id):
        raise JLinkError(f"{place}: a block needs a text or a concept_id; to drop a whole type, use --types")
    # Spreadsheets and pandas write the gene 3569 as 3569.0.
    return Correction(line, action, text, entity_type, re.sub(r"^(\d+)\.0+$", r"\1", concept_id))

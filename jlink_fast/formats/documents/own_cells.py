"""All the cells of a table's rows, which a row for each document gives back."""

from typing import Any

import pyarrow as pa

from jlink_fast.errors import JLinkError
from jlink_fast.formats.common.values import column_of, with_numbers

UNNAMED = "Unnamed: "


class OwnCells:
    """A reader adds each row before it yields that row's document."""

    def __init__(self) -> None:
        self.names: dict[str, None] = {}
        self.size = 0  # in characters, of the rows that wait
        self._rows: list[dict[str, Any]] = []
        self._stored: pa.Table | None = None
        self._header: list[str] = []
        self._has_types = True

    def set_header(self, headings: list[str], has_types: bool) -> None:
        """A column without a heading, or with an earlier one's, is named as pandas names it."""
        header: dict[str, None] = {}
        for place, heading in enumerate(headings):
            name, repeats = heading or f"{UNNAMED}{place}", 0
            while name in header or (repeats and name in headings):
                repeats += 1
                name = f"{heading}.{repeats}"
            header[name] = None
        self._header, self._has_types = list(header), has_types
        self.names |= header

    def add_cells(self, cells: list[Any]) -> None:
        self.add_object({name: cell for name, cell in zip(self._header, cells, strict=False) if cell != ""})

    def add_object(self, row: dict[str, Any]) -> None:
        self.names |= dict.fromkeys(row)
        self._rows.append(row)
        self.size += sum(len(str(value)) for value in row.values())

    def add_stored(self, rows: pa.Table) -> None:
        """Rows of Parquet, which may be ahead of the documents."""
        self._stored = rows if self._stored is None else pa.concat_tables([self._stored, rows])
        self.size += rows.nbytes

    def take(self, count: int) -> pa.Table:
        """The rows of the `count` documents that were read since the last call."""
        self.size = 0
        if self._stored is not None:
            taken, self._stored = self._stored[:count], self._stored[count:]
            return taken
        rows, self._rows, columns = self._rows, [], {}
        try:
            for name in self.names:
                column = column_of([row.get(name) for row in rows])
                columns[name] = column if self._has_types else with_numbers(column)
            return pa.table(columns)
        except UnicodeError as error:
            raise JLinkError(f"the column {name[:40]!r} has half of a surrogate pair; mend it") from error

"""Tables as TSV and CSV, in which a spreadsheet takes every text for text."""

import re
from typing import BinaryIO, ClassVar

import pyarrow as pa
import pyarrow.compute as pc

from jlink_fast import schema
from jlink_fast.formats.common.cells import heading_key
from jlink_fast.formats.common.values import as_text, is_number
from jlink_fast.formats.writers.columns import escape_where, join_rows
from jlink_fast.formats.writers.writer import TableWriter

_HEADER_BYTES = 1 << 12
_HEADER = re.compile(rb"^(?=.*start.?char).*doc.?id.*", re.IGNORECASE | re.MULTILINE)
# Cells that a spreadsheet would run as formulae. Those that already start with apostrophes match too,
# so that our escaping can be undone.
_FORMULA = r"[' \t\n\f\r]*[=+@-]"
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?")


class TsvWriter(TableWriter):
    delimiter: ClassVar[str] = "\t"
    # A spreadsheet may also split cells at commas and semicolons, which must not lay a formula bare.
    needs_quotes: ClassVar[str] = rf'["\t\r\n]|[,;]{_FORMULA}'

    def __init__(self, stream: BinaryIO, columns: pa.Schema = schema.MENTIONS) -> None:
        super().__init__(stream, columns)
        # The header is delayed, so that a run that fails at once does not look like an empty result.
        self._header = (self.delimiter.join(map(self.cell, self.columns.names)) + "\n").encode()

    def write_rows(self, rows: pa.Table) -> None:
        # Arrow's own writer quotes every string or none, and neither suits `cut` and `grep`.
        pieces = []
        for name in self.columns.names:
            pieces += [self._cells(rows[name]).fill_null(""), self.delimiter]
        self.stream.write(self._header + join_rows([*pieces[:-1], "\n"]))
        self._header = b""

    def finish(self) -> None:
        self.stream.write(self._header)

    @classmethod
    def cell(cls, text: str) -> str:
        """A spreadsheet takes a cell that starts with an apostrophe for text."""
        text = f"'{text}" if re.match(_FORMULA, text) and not _NEGATIVE_NUMBER.fullmatch(text) else text
        return '"' + text.replace('"', '""') + '"' if re.search(cls.needs_quotes, text) else text

    def _cells(self, column: pa.ChunkedArray) -> pa.Array:
        if is_number(column.type):
            return as_text(column)
        return escape_where(as_text(column), f"^{_FORMULA}|{self.needs_quotes}", self.cell)


class CsvWriter(TsvWriter):
    delimiter = ","
    needs_quotes = r'[",;\t\r\n]'


def read_mentions(data: pa.NativeFile) -> pa.Table:
    """Also reads what a spreadsheet makes of our file: a title, padded cells, another case, empty rows."""
    import pyarrow.csv

    header = _HEADER.search(data.read(_HEADER_BYTES))
    if header is None:
        raise pa.ArrowInvalid("no header in UTF-8 has doc_id and start_char")
    line = header[0].decode(errors="replace")
    delimiter = max("\t,;", key=line.count)
    names = [heading_key(heading) for heading in line.split(delimiter)]
    data.seek(header.start())
    cells = pyarrow.csv.read_csv(
        pa.BufferReader(data.read_buffer()),
        read_options=pyarrow.csv.ReadOptions(column_names=names, use_threads=False),
        parse_options=pyarrow.csv.ParseOptions(delimiter=delimiter, newlines_in_values=True),
        # No word is read as null, because "NA" is a mention of sodium or noradrenaline.
        convert_options=pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
    )
    return mentions_of_cells(cells.slice(1))


def mentions_of_cells(cells: pa.Table, is_escaped: bool = True) -> pa.Table:
    """From columns of text, which are named as `heading_key` spells them."""
    filled = pc.binary_join_element_wise(*cells.columns, "")
    cells = cells.filter(pc.not_equal(pc.utf8_trim_whitespace(filled), ""))
    columns = {}
    for field in (*schema.MENTIONS, *map(schema.RELATIONS.field, ("subject_id", "relation", "object_id"))):
        if cells.column_names.count(key := heading_key(field.name)) == 1:
            values = cells[key] if field.name == "text" else pc.utf8_trim_whitespace(cells[key])
            if pa.types.is_integer(field.type):  # pandas writes a column with a gap as 9606.0
                values = pc.replace_substring_regex(values, r"\.0$", "")
            if is_escaped:
                values = pc.replace_substring_regex(values, f"^'({_FORMULA})", r"\1", max_replacements=1)
            if field.name == "score":  # a decimal comma comes with the semicolons
                values = pc.replace_substring(values, ",", ".")
            columns[field.name] = pc.if_else(pc.equal(values, ""), None, values).cast(field.type)
    return pa.table(columns)

"""The documents of a caller's tables, whose headings mean what they mean in a file."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import pyarrow as pa

from jlink_fast import schema
from jlink_fast.errors import JLinkError, UsageError
from jlink_fast.formats.common.document import Document
from jlink_fast.formats.common.headings import Columns, choose_columns
from jlink_fast.formats.common.options import ReadOptions
from jlink_fast.formats.documents.frames import tables_of
from jlink_fast.formats.documents.passages import with_passages_as_column
from jlink_fast.formats.documents.rows import Rows

_NAME = "the table"


class FrameRows:
    def __init__(self, options: ReadOptions, keeps_columns: bool) -> None:
        self._options, self._keeps_columns = options, keeps_columns
        self._rows = Rows(_NAME, "row", options, text_option="text_column")
        self._columns, self._has_rows = self._rows.columns, False

    def tables(self, frame: Any) -> Iterator[pa.Table]:
        return tables_of(with_passages_as_column(frame), self._wanted)

    def columns_of(self, table: pa.Table) -> dict[str, Any]:
        """Those of `schema.FULL_TEXTS` that the latest of `tables`, or a slice of it, gives."""
        columns = {}
        if self._columns.texts == ["text"]:
            columns = {name: table[name] for name in schema.FULL_TEXTS.names if name in table.column_names}
            columns.pop("doc_id", None)
        if not self._is_plain:
            documents = list(self._documents(table))
            columns.setdefault("text", [each.text for each in documents])
            columns.setdefault("title_end", pa.array([each.title_end for each in documents], pa.int32()))
        if self._columns.ids:
            columns["doc_id"] = table["doc_id"] if self._is_plain else [each.doc_id for each in documents]
        return columns

    def finish(self) -> None:
        if self._has_rows:
            self._rows.finish()

    @property
    def _is_plain(self) -> bool:
        """Whether the table has documents' own columns, so that no row need pass through Python."""
        return self._columns.texts == ["text"] and self._columns.ids[:1] in ([], ["doc_id"])

    def _wanted(self, headings: list[str]) -> list[str]:
        self._columns = self._choose(headings)
        if not self._is_plain:
            self._rows.set_columns(self._columns, headings)
        used = {*self._columns.names, *(schema.FULL_TEXTS.names if self._columns.texts == ["text"] else ())}
        return [name for name in headings if self._keeps_columns or name in used]

    def _choose(self, headings: list[str]) -> Columns:
        """A column called `text` is read alone if it holds the title already, or if others leave a doubt."""
        options = self._options
        if "text" in headings and not options.text_columns:
            with suppress(JLinkError):
                if "title_end" not in headings:
                    return choose_columns(headings, options, _NAME)
            options = options._replace(text_columns=["text"])
        try:
            return choose_columns(headings, options, _NAME)
        except JLinkError as error:
            raise _in_pythons_words(str(error)) from None

    def _documents(self, table: pa.Table) -> Iterator[Document]:
        for row in table.select(self._columns.names).to_pylist():
            record = self._rows.record(row, f"{_NAME}, row {self._rows.count + 1}")
            if not isinstance(record, Document):
                raise _in_pythons_words(record.message)
            self._has_rows = True
            yield record


def _in_pythons_words(message: str) -> UsageError:
    return UsageError(message.replace("--text-column", "text_column=").replace("--id-column", "id_column="))

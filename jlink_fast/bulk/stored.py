"""Reading chosen documents of a part, each with its mentions."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
import pyarrow as pa

from jlink_fast import schema
from jlink_fast.bulk import current, names
from jlink_fast.bulk.catalog import Entry
from jlink_fast.bulk.parts import CITATIONS, REFERENCE, Part, PartFiles, masked, open_part
from jlink_fast.errors import JLinkError
from jlink_fast.formats.common.document import BATCH_DOCUMENTS

Batch = tuple[pa.RecordBatch, pa.Table, np.ndarray]  # documents, mentions, and each mention's document
Progress = Callable[[str, int, int], None]

DOCUMENTS = pa.schema(
    [*schema.DOCUMENTS, CITATIONS.field("year"), CITATIONS.field("source_file"), *REFERENCE, schema.RELATED]
)


class StoredPart:
    def __init__(self, files: PartFiles, entries: list[Entry]) -> None:
        self._files, self.entries = files, entries
        self.is_nlm = names.nlm_stem(entries[0].name) is not None
        self.is_current = np.zeros(entries[0].part_records, bool)
        self.versions: pa.Array | None = None  # of every row, if they are not the stored ones

    def history(self) -> pa.Table:
        with self._open() as part:
            return part.citations.read(current.COLUMNS)

    def batches(self, is_wanted: np.ndarray, mention_columns: pa.Schema, more: list[str]) -> Iterator[Batch]:
        """`more` names the documents' long columns to read, such as "text". The others are null."""
        wanted_rows = np.flatnonzero(is_wanted)
        names = ["doc_id", "version", "title_end", "year", "source_file", *more]
        with self._open() as part:
            owners = part.owners(self.entries)
            has_owner = (owners >= 0) & is_wanted[owners]
            document_rows = (np.cumsum(is_wanted) - 1)[owners[has_owner]]
            mention_batches = masked(part.mentions.iter_batches(columns=mention_columns.names), has_owner)
            size = BATCH_DOCUMENTS * (1 if "text" in more else 32)
            pending, first = mention_columns.empty_table(), 0
            # Both tables are in the inputs' order, so they are read side by side.
            for citations in masked(part.citations.iter_batches(size, columns=names), is_wanted):
                start, end = np.searchsorted(document_rows, [first, first + len(citations)])
                while len(pending) < end - start:
                    pending = pa.concat_tables([pending, pa.table(next(mention_batches))])
                mentions, rows = pending[: end - start], document_rows[start:end] - first
                columns = {name: citations[name] for name in names}
                if self.versions is not None:
                    columns["version"] = self.versions.take(wanted_rows[first : first + len(citations)])
                    place = mention_columns.get_field_index("version")
                    mentions = mentions.set_column(place, "version", columns["version"].take(rows))
                arrays = [columns.get(each.name, pa.nulls(len(citations), each.type)) for each in DOCUMENTS]
                yield pa.record_batch(arrays, DOCUMENTS), mentions, rows
                pending, first = pending[end - start :], first + len(citations)

    @contextmanager
    def _open(self) -> Iterator[Part]:
        replaced = JLinkError(f"{self._files.citations}: replaced during the export; export again")
        if not self._files.citations.exists():
            raise replaced
        with open_part(self._files) as part:
            if part.mark != self.entries[0].mark:
                raise replaced
            yield part

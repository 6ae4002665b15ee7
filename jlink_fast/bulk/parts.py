"""A part: the two Parquet files that hold the mentions and the records of one or more inputs."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from jlink_fast import schema
from jlink_fast.bulk import seals
from jlink_fast.bulk.catalog import DETAILS, Entry
from jlink_fast.errors import JLinkError
from jlink_fast.formats.common.document import CITATION, titles_of
from jlink_fast.formats.writers.parquet import ParquetWriter

_SOURCE_FILE = pa.field("source_file", pa.string())
CITATIONS = pa.schema(
    [
        ("doc_id", pa.string()),
        ("version", pa.int16()),
        ("source_file", pa.string()),
        ("deleted", pa.bool_()),
        ("year", pa.int16()),
        ("title_end", pa.int32()),
    ]
)
REFERENCE = [CITATION.field(name) for name in ("title", "journal", "doi")]
_MARK_KEY = "jlink_fast.origin"


class PartFiles(NamedTuple):
    mentions: Path
    citations: Path


class PartWriter:
    def __init__(self, mentions: ParquetWriter, citations: ParquetWriter) -> None:
        self._mentions, self._citations = mentions, citations

    def write(
        self, records: pa.RecordBatch, sources: pa.Array, mentions: pa.Table, document_rows: np.ndarray
    ) -> None:
        """`sources` is the `source_file` of each record."""
        citations = pa.table(records).append_column("title", titles_of(records))
        for writer, rows in (
            (self._mentions, mentions.append_column("source_file", sources.take(document_rows))),
            (self._citations, citations.append_column("source_file", sources)),
        ):
            writer.write_rows(rows.select(writer.columns.names).cast(writer.columns))


def files_in(folder: Path) -> PartFiles:
    return PartFiles(*(folder / table for table in PartFiles._fields))


@contextmanager
def writing_part(
    files: PartFiles, mark: str, citation_columns: pa.Schema, columns: pa.Schema = schema.MENTIONS
) -> Iterator[PartWriter]:
    """`mark` goes into both footers. It shows that the files belong together, and to their entries."""
    with (
        _writing(files.mentions, columns.append(_SOURCE_FILE), mark) as mentions,
        _writing(files.citations, citation_columns, mark) as citations,
    ):
        yield PartWriter(mentions, citations)


@contextmanager
def _writing(path: Path, columns: pa.Schema, mark: str) -> Iterator[ParquetWriter]:
    with path.open("wb") as stream, ParquetWriter(stream, columns) as writer:
        yield writer
        writer.add_metadata(_MARK_KEY, mark)
        writer.add_metadata(seals.KEY, seals.BLANK)
    seals.seal(path)


def copy_rows(source: Path, mask: np.ndarray, target: Path, mark: str) -> None:
    with pq.ParquetFile(source) as file, _writing(target, file.schema_arrow, mark) as writer:
        for batch in masked(file.iter_batches(), mask):
            writer.write_rows(pa.table(batch))


def drop_mentions_of_repeats(files: PartFiles, mention_counts: np.ndarray, mark: str) -> None:
    """If NLM's file has a citation twice, only the last keeps its mentions: no column tells the two apart."""
    with pq.ParquetFile(files.citations) as part:
        keys = _keys_of_documents(part)
    is_kept = _last_rows(keys, keys) == np.arange(len(keys))
    if mention_counts[~is_kept].any():
        whole = files.mentions.replace(files.mentions.with_suffix(".repeats"))
        copy_rows(whole, np.repeat(is_kept, mention_counts), files.mentions, mark)


def masked(batches: Iterable[pa.RecordBatch], mask: np.ndarray) -> Iterator[pa.RecordBatch]:
    first = 0
    for batch in batches:
        yield batch.filter(mask[first : first + len(batch)])
        first += len(batch)


def keys_of(rows: pa.Table) -> pa.ChunkedArray:
    """`doc_id` and `version` as one string."""
    return pc.binary_join_element_wise(rows["doc_id"], rows["version"].cast(pa.string()).fill_null(""), " ")


def _keys_of_documents(citations: pq.ParquetFile) -> pa.ChunkedArray:
    rows = citations.read(["doc_id", "version", "deleted"], use_threads=False)
    return pc.if_else(rows["deleted"], None, keys_of(rows))


def _last_rows(wanted: pa.ChunkedArray, keys: pa.ChunkedArray) -> np.ndarray:
    return np.asarray(len(keys) - 1 - pc.index_in(wanted, keys[::-1]).to_numpy(), np.int64)


class Part(NamedTuple):
    mentions: pq.ParquetFile
    citations: pq.ParquetFile
    mark: str

    def owners(self, entries: list[Entry]) -> np.ndarray:
        """The row of each mention's document in the citations, or -1 if it is of none of the entries."""
        if entries[0].details is None:  # then the part has no other input
            keys = keys_of(self.mentions.read(["doc_id", "version"]))
            return _last_rows(keys, _keys_of_documents(self.citations))
        owners = np.full(self.mentions.metadata.num_rows, -1)
        for entry in entries:
            counts = np.frombuffer(entry.details or b"", DETAILS)["mentions"]
            own = np.repeat(np.arange(entry.records) + entry.first_record, counts)
            owners[entry.first_mention : entry.first_mention + len(own)] = own
        return owners


@contextmanager
def open_part(files: PartFiles) -> Iterator[Part]:
    with (
        _reading(files),
        pq.ParquetFile(files.mentions, page_checksum_verification=True) as mentions,
        pq.ParquetFile(files.citations, page_checksum_verification=True) as citations,
    ):
        marks = {file.metadata.metadata[_MARK_KEY.encode()].decode() for file in (mentions, citations)}
        if len(marks) > 1:
            raise damaged(files)
        yield Part(mentions, citations, marks.pop())


def is_sound(files: PartFiles, mark: str) -> bool:
    """Checks every byte of both files."""
    try:
        with open_part(files) as part:
            return part.mark == mark and all(map(seals.is_intact, files))
    except JLinkError:
        return False


@contextmanager
def _reading(files: PartFiles) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, KeyError, TypeError, pa.ArrowException) as error:
        raise damaged(files) from error


def damaged(files: PartFiles) -> JLinkError:
    fault = "damaged, or its mentions are" if files.citations.exists() else "missing"
    return JLinkError(f"{files.citations}: {fault}; run annotate again to redo it")

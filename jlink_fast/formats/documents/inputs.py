"""From files, folders and standard input to batches of documents."""

import io
import logging
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import pyarrow as pa

from jlink_fast import schema
from jlink_fast.errors import JLinkError, UsageError
from jlink_fast.formats.common import limits
from jlink_fast.formats.common.detection import INPUT_FORMATS, detect_format, is_tar, open_as_utf8
from jlink_fast.formats.common.document import BadRecord, Document, Record, to_batches
from jlink_fast.formats.common.files import STANDARD_STREAM, StrPath, display_name, is_stream
from jlink_fast.formats.common.options import NO_OPTIONS, ReadOptions, read_options
from jlink_fast.formats.documents import text
from jlink_fast.formats.documents.folders import document_files, is_litter, older_versions
from jlink_fast.formats.documents.passages import with_passages_as_metadata

if TYPE_CHECKING:
    from jlink_fast.formats.documents.own_cells import OwnCells

logger = logging.getLogger(__name__)

# Each has `read_records`, and is imported when a file needs it.
_MODULES = {
    "pubmed": "documents.pubmed",
    "medline": "documents.medline",
    "abstracts": "documents.abstract_text",
    "jats": "documents.jats",
    "bioc": "corpora.bioc",
    "pubtator": "corpora.pubtator",
}
_TAGGED_FORMATS = ("ris", "wos")
_JSON_FORMATS = ("bioc", "jsonl")
_SURROGATE = re.compile("[\ud800-\udfff]")  # JSON can encode a lone surrogate
_MOST_BYTES_PER_CHARACTER = 4


class InputFile(NamedTuple):
    path: StrPath
    name: str  # within the folder that was given; the document's id, if the file is plain text
    format: str | None  # None if it is to be detected on reading
    size: int | None = None  # stored bytes; None for a pipe, and until the file is inspected
    options: ReadOptions = NO_OPTIONS
    own_cells: "OwnCells | None" = None  # is given every cell of a table


class Reading(Iterator[pa.RecordBatch]):
    """The batches of `read`. It knows its files, for a caller that needs more of them than the texts."""

    def __init__(self, inputs: list[InputFile], batches: Iterator[pa.RecordBatch]) -> None:
        self.inputs, self._batches, self.has_begun = inputs, batches, False

    def __next__(self) -> pa.RecordBatch:
        self.has_begun = True
        return next(self._batches)


def read(
    source: StrPath,
    *,
    format: str | None = None,
    encoding: str | None = None,
    text_column: str | list[str] | None = None,
    id_column: str | None = None,
    passages: bool = False,
) -> Iterator[pa.RecordBatch]:
    """Streams the documents of a file, a folder or "-" (standard input), gzipped or not.

    The batches have `doc_id`, `version`, `text`, `title_end` and `labels`. `format` is "pubmed", "medline",
    "abstracts", "ris", "wos", "jats", "bioc", "pubtator", "csv", "tsv", "excel", "jsonl", "parquet" or
    "text"; without it, each file's content and name decide. `encoding` is that of text files other than XML,
    UTF-8 by default. `text_column` (one, or several to join) and `id_column` are for tables whose headings
    leave a doubt. `passages` adds a column of that name with a full text's paragraphs and sections, which
    are otherwise in the batches' metadata, where a DataFrame does not keep them.

    >>> for batch in jlink_fast.read("data/example.xml"):
    ...     print(batch["doc_id"].to_pylist())
    ['999999901', '999999902', '999999903']
    """
    inputs = find_inputs([source], format, read_options(encoding, text_column, id_column))
    batches = read_inputs(inputs, needs_passages=passages)
    return Reading(inputs, batches if passages else map(with_passages_as_metadata, batches))


def find_inputs(
    sources: Iterable[StrPath], format: str | None = None, options: ReadOptions = NO_OPTIONS
) -> list[InputFile]:
    """Lists the files to read, and refuses any that is missing or of another format before work starts."""
    return [inspect_input(file) for file in list_inputs(sources, format, options)]


def list_inputs(
    sources: Iterable[StrPath],
    format: str | None = None,
    options: ReadOptions = NO_OPTIONS,
    *,
    without: Path | None = None,
) -> list[InputFile]:
    """Lists the files without opening any. `without` is a subfolder to skip."""
    if format is not None and format not in INPUT_FORMATS:
        raise UsageError(f"{format!r} is no input format; choose {', '.join(INPUT_FORMATS)}")
    inputs = []
    for source in sources:
        if source == STANDARD_STREAM:
            inputs.append(InputFile(source, "stdin", format))
        elif not os.fspath(source):
            raise UsageError("an input's name is empty; name a file or a folder")
        elif Path(source).is_dir():
            paths = document_files(Path(source), without and without.resolve())
            if not paths:
                raise JLinkError(f"{source}: the folder has no document files; check the path")
            inputs += (InputFile(path, _valid(path.relative_to(source).as_posix()), format) for path in paths)
        elif not os.path.lexists(source):
            raise JLinkError(f"{source}: no such file; check the path")
        else:
            inputs.append(InputFile(source, _valid(Path(source).name), format))
    if older := older_versions(file.path for file in inputs):
        logger.info("Older versions of PMC's articles passed over: %d", len(older))
    # A shell's `*` also matches litter.
    inputs = [file for file in inputs if not is_litter(file.path)] or inputs
    return [file._replace(options=options) for file in inputs if file.path not in older]


def inspect_input(file: InputFile) -> InputFile:
    """Fills in the file's format and size, unless it is a pipe."""
    if is_stream(file.path):
        return file
    with _opened(file, None) as (_, format):
        return file._replace(format=format, size=Path(file.path).stat().st_size)


def read_inputs(
    inputs: Sequence[InputFile], on_read: Callable[[int], None] | None = None, needs_passages: bool = False
) -> Iterator[pa.RecordBatch]:
    return to_batches(
        read_documents(inputs, on_read),
        schema.FULL_TEXTS if needs_passages or any(map(may_have_passages, inputs)) else schema.DOCUMENTS,
    )


def may_have_passages(file: InputFile) -> bool:
    return file.format in ("jats", "bioc", None)  # a pipe's format is not known yet


def read_records(file: InputFile, on_read: Callable[[int], None] | None = None) -> Iterator[Record]:
    with _opened(file, on_read) as (stream, format):
        name = display_name(file.path)
        for record in _records(stream, format, file, on_read):
            yield _within_limit(_whole_characters(record, name) if format in _JSON_FORMATS else record, name)


@contextmanager
def _opened(
    file: InputFile, on_read: Callable[[int], None] | None
) -> Iterator[tuple[io.BufferedReader, str]]:
    """The file's bytes, as UTF-8 if the user has named another encoding, and its format."""
    with open_as_utf8(file.path, file.options.encoding, on_read) as stream:
        yield stream, file.format or detect_format(stream.peek(), file.path, file.options)


def _records(
    stream: io.BufferedReader, format: str, file: InputFile, on_read: Callable[[int], None] | None
) -> Iterator[Record]:
    name = display_name(file.path)
    if is_tar(stream.peek()):
        from jlink_fast.formats.documents.packages import read_members

        for member, own_format, own_name in read_members(stream, name):
            for record in _reader_of(own_format)(member, own_name):
                yield _whole_characters(record, own_name)
    elif format == "text":
        yield text.read_document(stream, name, file.name)
    elif format in _MODULES:
        yield from _reader_of(format)(stream, name)
    elif format in _TAGGED_FORMATS:
        from jlink_fast.formats.documents.tagged import read_tagged

        yield from read_tagged(stream, name, file.name, format)
    else:
        from jlink_fast.formats.documents import tables

        if format == "jsonl":
            yield from tables.read_json_lines(stream, name, file.name, file.options, file.own_cells)
        elif format != "parquet":
            yield from tables.read_table(stream, name, file.name, file.options, file.own_cells)
        elif is_stream(file.path):
            raise JLinkError(f"{name}: Parquet cannot be read from a pipe; name the file")
        else:
            yield from tables.read_parquet(file.path, name, file.name, file.options, file.own_cells)
            if on_read and file.size:
                on_read(max(file.size - len(stream.peek()), 0))


def _reader_of(format: str) -> Callable[[io.BufferedReader, str], Iterator[Record]]:
    return import_module(f"jlink_fast.formats.{_MODULES[format]}").read_records


def _whole_characters(record: Record, name: str) -> Record:
    if isinstance(record, Document) and _SURROGATE.search(
        f"{record.doc_id}{record.text}{record.journal}{record.doi}"
    ):
        return BadRecord(
            f"{name}: document {record.doc_id[:40]!r} has half of a surrogate pair; mend or remove it"
        )
    return record


def _within_limit(record: Record, name: str) -> Record:
    if (
        isinstance(record, Document)
        and record.text
        and len(record.text) * _MOST_BYTES_PER_CHARACTER > limits.DOCUMENT_BYTES
        and len(record.text.encode()) > limits.DOCUMENT_BYTES
    ):
        return BadRecord(str(limits.over_limit(name, f"document {record.doc_id}", limits.DOCUMENT_BYTES)))
    return record


def read_documents(
    inputs: Sequence[InputFile], on_read: Callable[[int], None] | None
) -> Iterator[Document | pa.RecordBatch]:
    """Stops at the first bad record. `on_read` is told each count of stored bytes read."""
    for record in (each for file in inputs for each in read_records(file, on_read)):
        if isinstance(record, BadRecord):
            raise JLinkError(record.message)
        if not (isinstance(record, Document) and record.deleted):
            yield record


def _valid(name: str) -> str:
    return os.fsencode(name).decode(errors="backslashreplace")  # Arrow takes only valid UTF-8

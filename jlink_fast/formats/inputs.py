"""From files, folders and standard input to batches of documents."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from jlink_fast.errors import JLinkError, UsageError
from jlink_fast.formats import limits, pubmed, pubtator, text
from jlink_fast.formats.detection import INPUT_FORMATS, detect_format
from jlink_fast.formats.document import BadRecord, Document, Record, to_batches
from jlink_fast.formats.files import STANDARD_STREAM, StrPath, display_name, is_stream, open_input

_COLLECTION_READERS = {"pubmed": pubmed.read_records, "pubtator": pubtator.read_documents}
_MOST_BYTES_PER_CHARACTER = 4


class InputFile(NamedTuple):
    path: StrPath
    name: str  # within the folder that was given; the document's id, if the file is plain text
    format: str | None  # None: it is told on reading
    size: int | None = None  # stored bytes; None for a pipe, and until the file is inspected


def read(source: StrPath, *, format: str | None = None) -> Iterator[pa.RecordBatch]:
    """Streams the documents of a file, a folder or "-" (standard input), gzipped or not.

    The batches have `doc_id`, `version`, `text`, `title_end` and `labels`. `format` is "pubmed", "pubtator"
    or "text"; without it, each file's content and name decide.
    """
    return read_inputs(find_inputs([source], format))


def find_inputs(sources: Iterable[StrPath], format: str | None = None) -> list[InputFile]:
    """Lists the files to read, and refuses any that is missing or of another format before work starts."""
    return [inspect_input(file) for file in list_inputs(sources, format)]


def list_inputs(
    sources: Iterable[StrPath], format: str | None = None, *, without: Path | None = None
) -> list[InputFile]:
    """Opens no file. `without` is a subfolder to pass over."""
    if format is not None and format not in INPUT_FORMATS:
        raise UsageError(f"{format!r} is no input format; choose {', '.join(INPUT_FORMATS)}")
    inputs = []
    for source in sources:
        if source == STANDARD_STREAM:
            inputs.append(InputFile(source, "stdin", format))
        elif not os.fspath(source):
            raise UsageError("an input's name is empty; name a file or a folder")
        elif Path(source).is_dir():
            paths = list(_document_files(Path(source), without and without.resolve()))
            if not paths:
                raise JLinkError(f"{source}: the folder has no document files; check the path")
            inputs += (InputFile(path, _valid(path.relative_to(source).as_posix()), format) for path in paths)
        elif not os.path.lexists(source):
            raise JLinkError(f"{source}: no such file; check the path")
        else:
            inputs.append(InputFile(source, _valid(Path(source).name), format))
    return inputs


def inspect_input(file: InputFile) -> InputFile:
    """With its format and size, unless it is a pipe."""
    if is_stream(file.path):
        return file
    with open_input(file.path) as stream:
        format = file.format or detect_format(stream.peek(), file.path)
        return file._replace(format=format, size=Path(file.path).stat().st_size)


def read_inputs(
    inputs: Iterable[InputFile], on_read: Callable[[int], None] | None = None
) -> Iterator[pa.RecordBatch]:
    """Stops at the first bad record. `on_read` is told each count of stored bytes read."""
    return to_batches(_documents(record for file in inputs for record in read_records(file, on_read)))


def read_records(file: InputFile, on_read: Callable[[int], None] | None = None) -> Iterator[Record]:
    name = display_name(file.path)
    with open_input(file.path, on_read) as stream:
        format = file.format or detect_format(stream.peek(), file.path)
        if format == "text":
            yield _within_limit(text.read_document(stream, name, file.name), name)
        else:
            yield from (_within_limit(record, name) for record in _COLLECTION_READERS[format](stream, name))


def _within_limit(record: Record, name: str) -> Record:
    if (
        isinstance(record, Document)
        and record.text
        and len(record.text) * _MOST_BYTES_PER_CHARACTER > limits.DOCUMENT_BYTES
        and len(record.text.encode()) > limits.DOCUMENT_BYTES
    ):
        return BadRecord(str(limits.over_limit(name, f"document {record.doc_id}", limits.DOCUMENT_BYTES)))
    return record


def _documents(records: Iterable[Record]) -> Iterator[Document]:
    for record in records:
        if isinstance(record, BadRecord):
            raise JLinkError(record.message)
        if not record.deleted:
            yield record


def is_companion(path: StrPath) -> bool:
    """NLM puts a README in each folder, a checksum beside each file, and statistics beside each update."""
    name = Path(path).name.lower()
    return name.startswith("readme") or name.endswith((".md5", "_stats.html"))


def _document_files(folder: Path, without: Path | None) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or is_companion(path):
            continue
        if not path.is_dir():
            yield path
        elif path.resolve() != without:
            yield from _document_files(path, without)


def _valid(name: str) -> str:
    return os.fsencode(name).decode(errors="backslashreplace")  # Arrow takes only valid UTF-8

"""From files, folders and standard input to batches of documents."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from jlink_fast.errors import JLinkError, UsageError
from jlink_fast.formats import pubmed, pubtator, text
from jlink_fast.formats.detection import INPUT_FORMATS, detect_format
from jlink_fast.formats.document import Document, to_batches
from jlink_fast.formats.files import STANDARD_STREAM, StrPath, display_name, is_stream, open_input

_COLLECTION_READERS = {"pubmed": pubmed.read_documents, "pubtator": pubtator.read_documents}


class InputFile(NamedTuple):
    path: StrPath
    doc_id: str  # of the document, if the file is plain text
    format: str | None  # None: it is told on reading
    size: int | None  # stored bytes; None for a pipe


def read(source: StrPath, *, format: str | None = None) -> Iterator[pa.RecordBatch]:
    """Streams the documents of a file, a folder or "-" (standard input), gzipped or not.

    The batches have `doc_id`, `version`, `text`, `title_end` and `labels`. `format` is "pubmed", "pubtator"
    or "text"; without it, each file's content and name decide.
    """
    return read_inputs(find_inputs([source], format))


def find_inputs(sources: Iterable[StrPath], format: str | None = None) -> list[InputFile]:
    """Lists the files to read, and refuses any that is missing or of another format before work starts."""
    if format is not None and format not in INPUT_FORMATS:
        raise UsageError(f"{format!r} is no input format; choose {', '.join(INPUT_FORMATS)}")
    inputs = []
    for source in sources:
        if source == STANDARD_STREAM:
            inputs.append(InputFile(source, "stdin", format, None))
        elif not os.fspath(source):
            raise UsageError("an input's name is empty; name a file or a folder")
        elif Path(source).is_dir():
            paths = list(_document_files(Path(source)))
            if not paths:
                raise JLinkError(f"{source}: the folder has no document files; check the path")
            inputs += (_inspect(path, path.relative_to(source).as_posix(), format) for path in paths)
        else:
            inputs.append(_inspect(source, Path(source).name, format))
    return inputs


def read_inputs(
    inputs: Iterable[InputFile], on_read: Callable[[int], None] | None = None
) -> Iterator[pa.RecordBatch]:
    """`on_read` is told each count of stored bytes read."""
    return to_batches(document for file in inputs for document in _read_file(file, on_read))


def _document_files(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        name = path.name.lower()
        # NLM puts a checksum beside each file, and a page of statistics beside each update.
        if name.startswith((".", "readme")) or name.endswith((".md5", "_stats.html")):
            continue
        yield from _document_files(path) if path.is_dir() else [path]


def _inspect(path: StrPath, file_name: str, format: str | None) -> InputFile:
    doc_id = os.fsencode(file_name).decode(errors="backslashreplace")  # Arrow takes only valid UTF-8
    if is_stream(path):
        return InputFile(path, doc_id, format, None)
    with open_input(path) as stream:
        return InputFile(
            path, doc_id, format or detect_format(stream.peek(), path), Path(path).stat().st_size
        )


def _read_file(file: InputFile, on_read: Callable[[int], None] | None) -> Iterator[Document]:
    name = display_name(file.path)
    with open_input(file.path, on_read) as stream:
        format = file.format or detect_format(stream.peek(), file.path)
        if format == "text":
            yield text.read_document(stream, name, file.doc_id)
        else:
            yield from _COLLECTION_READERS[format](stream, name)

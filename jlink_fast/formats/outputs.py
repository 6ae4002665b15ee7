"""Choosing a writer, and making sure that only a whole result gets the output's name."""

import io
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any, BinaryIO, cast

import pyarrow as pa

from jlink_fast import schema
from jlink_fast.atomic import writing_whole
from jlink_fast.errors import JLinkError, UsageError
from jlink_fast.formats.common.files import STANDARD_STREAM, StrPath, is_stream
from jlink_fast.formats.writers.writer import TableWriter, Writer

# A format's name is also its files' ending. Its writer is imported when it is chosen.
_WRITERS = {
    "parquet": "writers.parquet.ParquetWriter",
    "jsonl": "writers.jsonl.JsonLinesWriter",
    "tsv": "writers.delimited.TsvWriter",
    "csv": "writers.delimited.CsvWriter",
    "xlsx": "writers.workbook.WorkbookWriter",
    "pubtator": "writers.pubtator.PubTatorWriter",
    "bioc.xml": "writers.bioc.BiocXmlWriter",
    "bioc.json": "writers.bioc.BiocJsonWriter",
    "html": "report.writer.ReportWriter",
}
_FOR_TERMINAL = "writers.terminal.TerminalWriter"
_CONTROL_CHARACTER = re.compile(rb"[\0-\x08\x0b-\x1f\x7f]|\xc2[\x80-\x9f]")
_ENDINGS = ", ".join(f".{format}" for format in _WRITERS)


def is_standard_output(out: StrPath | None) -> bool:
    return out is None or out == STANDARD_STREAM


def is_folder(out: StrPath) -> bool:
    return os.fspath(out).endswith(("/", os.sep)) or Path(out).is_dir()


def choose_writer(out: StrPath | None, format: str | None = None) -> type[Writer]:
    if format is not None and format not in _WRITERS:
        raise UsageError(f"{format!r} is no output format; choose {', '.join(_WRITERS)}")
    if out is None or is_standard_output(out):
        path = _FOR_TERMINAL if not format and sys.stdout.isatty() else _WRITERS[format or "tsv"]
        if _writer_class(path).is_binary:
            raise UsageError(f"a .{format} file cannot go to standard output; name a file with -o")
        return _writer_class(path)
    if is_folder(out):
        raise UsageError(f"{out}: the output cannot be a folder; name a file that ends in one of {_ENDINGS}")
    name = Path(out).name.lower()
    ending = next((each for each in (*_WRITERS, "gz") if name.endswith(f".{each}")), "")
    if ending == "gz" or (format is None and ending not in _WRITERS):
        raise UsageError(
            f"{out}: this format is not written; end the name in one of {_ENDINGS}, or in / for a dataset"
        )
    if format and ending in _WRITERS and ending != format:
        raise UsageError(f"{out}: the name says {ending} but the format is {format}; make them agree")
    return _writer_class(_WRITERS[format or ending])


def _writer_class(path: str) -> type[Writer]:
    module, _, name = path.rpartition(".")
    return cast(type[Writer], getattr(import_module(f"{__package__}.{module}"), name))


@contextmanager
def open_writer(
    out: StrPath | None,
    format: str | None = None,
    *,
    inputs: Iterable[StrPath] = (),
    columns: pa.Schema = schema.MENTIONS,
) -> Iterator[Writer]:
    """A writer to a file or, for None, to standard output. It refuses to replace any of `inputs`.

    Only a table holds `columns` beyond the ten.
    """
    writer_class = choose_writer(out, format)
    with _open_stream(out, inputs, has_styles=format is None) as stream:
        is_table = issubclass(writer_class, TableWriter)
        with cast(Any, writer_class)(stream, columns) if is_table else writer_class(stream) as writer:
            yield writer


@contextmanager
def open_table_writer(
    out: StrPath | None, format: str | None, columns: pa.Schema, *, inputs: Iterable[StrPath] = ()
) -> Iterator[TableWriter]:
    """As `open_writer`, for a table of something other than mentions."""
    writer_class = choose_table_writer(out, format)
    with _open_stream(out, inputs) as stream, writer_class(stream, columns) as writer:
        yield writer


def choose_table_writer(out: StrPath | None, format: str | None) -> type[TableWriter]:
    writer_class = choose_writer(out, format or ("tsv" if is_standard_output(out) else None))
    if not issubclass(writer_class, TableWriter):
        tabular = (name for name, path in _WRITERS.items() if issubclass(_writer_class(path), TableWriter))
        raise UsageError(f"this format holds only mentions; choose {', '.join(tabular)}")
    return writer_class


class _WithoutControlCharacters(io.RawIOBase):
    """Standard output on a terminal, which would obey the escape codes in a user's text."""

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        sys.stdout.buffer.write(_CONTROL_CHARACTER.sub("\ufffd".encode(), data))
        return len(data)


@contextmanager
def _open_stream(
    out: StrPath | None, inputs: Iterable[StrPath], *, has_styles: bool = False
) -> Iterator[BinaryIO]:
    if out is None or is_standard_output(out):
        sys.stdout.flush()
        is_guarded = sys.stdout.isatty() and not has_styles  # the terminal table escapes its own cells
        yield cast(BinaryIO, _WithoutControlCharacters()) if is_guarded else sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    files = (path for path in inputs if path != STANDARD_STREAM and Path(path).exists())
    if Path(out).is_file() and any(map(Path(out).samefile, files)):
        raise UsageError(f"{out}: the output is also an input; write it to another name or folder")
    try:
        with _open_output(out) as stream:
            yield stream
    except BrokenPipeError:
        raise
    except OSError as error:
        # Errors of other files pass through here too, and those carry their own file's name.
        if error.filename is not None:
            raise
        raise _write_error(out, error) from error


@contextmanager
def _open_output(out: StrPath) -> Iterator[BinaryIO]:
    if is_stream(out):  # a rename would replace the pipe or device itself
        with Path(out).open("wb") as stream:
            yield stream
        return
    target = Path(out).resolve()  # write through a symbolic link instead of replacing it
    with ExitStack() as stack:
        try:
            stream = stack.enter_context(stack.enter_context(writing_whole(target)).open("xb"))
        except OSError as error:
            raise _write_error(out, error) from error
        yield stream


def _write_error(out: StrPath, error: OSError) -> JLinkError:
    return JLinkError(
        f"{out}: cannot be written ({error.strerror or error}); "
        "check that its folder exists, is writable and has room"
    )

"""Opening input files, so that every reader reports the same faults in the same words."""

import gzip
import io
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

from isal import igzip, isal_zlib

from jlink_fast.errors import JLinkError
from jlink_fast.formats.common import limits
from jlink_fast.formats.common.encoding import BUFFER_BYTES, text_pieces

StrPath = str | os.PathLike[str]

STANDARD_STREAM = "-"
_GZIP_MAGIC = b"\x1f\x8b"


class _MeteredStream(io.RawIOBase):
    """Reports the bytes read. It fills each request, so `peek` sees a whole buffer even on a slow pipe."""

    def __init__(self, stream: Any, on_read: Callable[[int], None] | None) -> None:
        self._stream = stream
        self._on_read = on_read

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count: int = self._stream.readinto(buffer)
        if self._on_read:
            self._on_read(count)
        return count


def display_name(path: StrPath) -> str:
    return "standard input" if path == STANDARD_STREAM else os.fspath(path)


def is_stream(path: StrPath) -> bool:
    """Whether this is a pipe or a device, which can be read only once and has no size."""
    return path == STANDARD_STREAM or Path(path).is_fifo() or Path(path).is_char_device()


def format_suffix(path: StrPath) -> str:
    """The ending that names a file's format: `.xml` for `a.XML.gz`."""
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix


@contextmanager
def open_input(path: StrPath, on_read: Callable[[int], None] | None = None) -> Iterator[io.BufferedReader]:
    """A file's bytes, inflated if they are gzipped. `on_read` is told each count of stored bytes read."""
    with reporting_faults(path), ExitStack() as stack:
        stored = sys.stdin.buffer if path == STANDARD_STREAM else stack.enter_context(Path(path).open("rb"))
        stream: io.BufferedReader = io.BufferedReader(_MeteredStream(stored, on_read), BUFFER_BYTES)
        if stream.peek().startswith(_GZIP_MAGIC):
            inflated = stack.enter_context(igzip.open(stream))
            # A GzipFile's own `readinto` copies every byte while it holds the GIL. Its buffer's does not.
            stream = io.BufferedReader(
                _MeteredStream(getattr(inflated, "_buffer", inflated), None), BUFFER_BYTES
            )
        yield stream


@contextmanager
def reporting_faults(path: StrPath) -> Iterator[None]:
    """Turns any error from reading this file into a one-line message."""
    name = display_name(path)
    try:
        yield
    except (EOFError, gzip.BadGzipFile, isal_zlib.error) as error:  # type: ignore[misc]  # isal's stub
        raise JLinkError(
            f"{name}: the gzip data is cut short or damaged; download or copy it again"
        ) from error
    except FileNotFoundError as error:
        raise JLinkError(f"{name}: no such file; check the path") from error
    except IsADirectoryError as error:
        raise JLinkError(f"{name}: this is a folder; name a file") from error
    except OSError as error:
        raise JLinkError(f"{name}: cannot be read ({error.strerror or error}); check the file") from error


def malformed(place: str, syntax: str, reason: str) -> JLinkError:
    return JLinkError(
        f"{place}: the {syntax} is malformed or cut short ({reason}); download or export it again"
    )


def check_readable(path: StrPath) -> None:
    """Fails early if the file cannot be opened, instead of after a long run."""
    if not is_stream(path):
        with open_input(path):
            pass


def numbered_lines(stream: BinaryIO, name: str) -> Iterator[tuple[int, str]]:
    """Each line without its LF or CRLF. Nothing else ends a line: abstracts hold U+2028."""
    number, size, unfinished = 1, 0, list[str]()
    for piece in chain(text_pieces(stream, name), [""]):
        finished, line_end, rest = piece.rpartition("\n")
        if line_end or (size and not piece):
            text = "".join([*unfinished, finished])
            if number == 1 and not piece and "\r" in text.strip():
                raise JLinkError(
                    f"{name}, line {number}: lines end in CR alone; save the file with LF or CRLF"
                )
            # Concatenated files have a byte-order mark at the start of each.
            lines = [line.removeprefix("\ufeff").rstrip("\r") for line in text.split("\n")]
            yield from enumerate(lines, number)
            number, size, unfinished = number + len(lines), 0, []
        unfinished.append(rest)
        if (size := size + len(rest)) > limits.RECORD_BYTES:
            raise limits.over_limit(f"{name}, line {number}", "the line", limits.RECORD_BYTES)


def filled_lines(stream: BinaryIO, name: str) -> Iterator[tuple[int, str]]:
    blank_size = 0
    for number, line in numbered_lines(stream, name):
        if line.strip():
            blank_size = 0
            yield number, line
        elif (blank_size := blank_size + limits.cost_of_line(line)) > limits.RECORD_BYTES:
            raise limits.over_limit(f"{name}, line {number}", "a run of blank lines", limits.RECORD_BYTES)

"""The one decoder of all text input: bytes as text, a piece at a time."""

import codecs
import io
from collections.abc import Iterator
from itertools import chain
from typing import Any, BinaryIO

from jlink_fast.errors import JLinkError, UsageError

BUFFER_BYTES = 1 << 16
_BEYOND_CHANCE = 20  # bytes that continue a character of UTF-8, with no fault among them


class EncodingError(JLinkError):
    """A separate class, so that a command with --encoding can suggest that option."""


def canonical_encoding(encoding: str) -> str:
    try:
        return codecs.lookup(io.TextIOWrapper(io.BytesIO(), encoding).encoding).name
    except (LookupError, ValueError):
        raise UsageError(
            f"{encoding[:40]!r} is no known encoding; name one such as cp1252 or utf-16"
        ) from None


def text_pieces(stream: BinaryIO, name: str, encoding: str = "utf-8", stored: bytes = b"") -> Iterator[str]:
    """`stored` has already been read from the stream."""
    return _decoded(chain([stored] if stored else [], _blocks(stream)), name, encoding)


def _blocks(stream: BinaryIO) -> Iterator[bytes]:
    """The last is empty."""
    return chain(iter(lambda: stream.read(BUFFER_BYTES), b""), [b""])


def _decoded(blocks: Iterator[bytes], name: str, encoding: str) -> Iterator[str]:
    decoder, line = codecs.getincrementaldecoder(encoding)(), 1

    def refusal(lines_before: int, finding: str) -> EncodingError:
        return EncodingError(f"{name}, line {line + lines_before}: {finding}; save the file as UTF-8 text")

    for block in blocks:
        try:
            piece = decoder.decode(block, final=not block)
        except UnicodeError as error:
            lines_before = block.count(b"\n", 0, getattr(error, "start", 0))
            raise refusal(lines_before, f"not {encoding.upper()} text") from error
        if "\0" in piece:
            raise refusal(piece.count("\n", 0, piece.index("\0")), "binary data or UTF-16")
        line += piece.count("\n")
        if piece:
            yield piece


def as_utf8(stream: BinaryIO, name: str, encoding: str) -> io.BufferedReader:
    """From the encoding that the user has named."""
    blocks = (
        _blocks(stream) if encoding.startswith("utf-8") else _unless_utf8(_blocks(stream), name, encoding)
    )
    return io.BufferedReader(_Utf8Stream(_decoded(blocks, name, encoding)), BUFFER_BYTES)


def _unless_utf8(blocks: Iterator[bytes], name: str, encoding: str) -> Iterator[bytes]:
    """An encoding such as cp1252 takes nearly any bytes, so it would read "é" in UTF-8 as "Ã©"."""
    decoder, continuing_bytes = codecs.getincrementaldecoder("utf-8")(), 0
    for block in blocks:
        is_last = len(block) < BUFFER_BYTES
        try:
            continuing_bytes += len(block) - len(decoder.decode(block, final=is_last))
        except UnicodeError:
            yield from chain([block], blocks)
            return
        if continuing_bytes >= (1 if is_last else _BEYOND_CHANCE):
            raise JLinkError(
                f"{name}: the text is UTF-8, which {encoding} would garble; "
                "give --encoding utf-8, and save any file of another encoding as UTF-8"
            )
        yield block


class _Utf8Stream(io.RawIOBase):
    """Each read returns as many bytes as were asked for, so that `peek` sees a whole buffer."""

    def __init__(self, pieces: Iterator[str]) -> None:
        self._pieces, self._pending = pieces, bytearray()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while len(self._pending) < len(buffer) and (piece := next(self._pieces, "")):
            self._pending += piece.encode(errors="surrogatepass")  # left in, so that the readers report it
        count = min(len(buffer), len(self._pending))
        buffer[:count] = self._pending[:count]
        del self._pending[:count]
        return count

"""Streaming the objects of a JSON file: one a line, in an array, or in an array under a known key."""

import json
import re
from collections.abc import Collection, Iterator
from typing import Any, BinaryIO

from jlink_fast.errors import JLinkError
from jlink_fast.formats.common import limits
from jlink_fast.formats.common.encoding import text_pieces
from jlink_fast.formats.common.files import malformed

_SPACE = re.compile("[ \t\r\n\ufeff]*")  # concatenated files have a byte-order mark at the start of each
_DECODER = json.JSONDecoder()
_MARKS = ",[{"  # one of these is before each value
_LONGEST_TOKEN = 16  # of those that look like an error, or like a shorter one, when they are cut short

Placed = tuple[str, dict[str, Any]]  # "file, line 3", and the object that starts there


def read_objects(stream: BinaryIO, name: str, containers: Collection[str] = ()) -> Iterator[Placed]:
    """An object with one of the keys `containers` stands for the objects under that key."""
    cursor = _Cursor(text_pieces(stream, name), name)
    while cursor.peek():
        yield from _objects(cursor, containers, 1)


def _objects(cursor: "_Cursor", containers: Collection[str], depth: int) -> Iterator[Placed]:
    opening, place = cursor.peek(), cursor.place
    if depth > limits.NESTING:
        raise limits.nested_too_deep(place, "values")
    if opening == "[":
        for _ in cursor.items("]"):
            yield from _objects(cursor, containers, depth + 1)
    elif opening != "{":
        raise cursor.malformed("expected an object")
    elif not containers:
        yield place, cursor.value()
    else:
        members, is_container, size = {}, False, 0
        for _ in cursor.items("}"):
            start = cursor.size_read
            if cursor.peek() != '"':
                raise cursor.malformed("expected a key")
            key = cursor.value()
            cursor.take(":")
            if key in containers:
                is_container = True
                yield from _objects(cursor, containers, depth + 1)
                continue
            members[key] = cursor.value()
            if (size := size + cursor.size_read - start) > limits.RECORD_BYTES:
                raise limits.over_limit(place, "a record", limits.RECORD_BYTES)
        if not is_container:
            yield place, members


class _Cursor:
    def __init__(self, pieces: Iterator[str], name: str) -> None:
        self._pieces, self._name = pieces, name
        self._text, self._position, self._line = "", 0, 1
        self.size_read = 0

    @property
    def place(self) -> str:
        return f"{self._name}, line {self._line}"

    def peek(self) -> str:
        """The next character that is not a space, or an empty string at the end of the file."""
        start = self.size_read
        while True:
            space: Any = _SPACE.match(self._text, self._position)
            self._advance(space.end())
            if self.size_read - start > limits.RECORD_BYTES:
                raise limits.over_limit(self.place, "a run of spaces", limits.RECORD_BYTES)
            if self._position < len(self._text) or not self._read_more():
                return self._text[self._position : self._position + 1]

    def take(self, expected: str) -> str:
        if not (found := self.peek()) or found not in expected:
            raise self.malformed(f"expected {' or '.join(map(repr, expected))}")
        self._advance(self._position + 1)
        return found

    def items(self, closing: str) -> Iterator[None]:
        """Stops before each item of the array or object that starts here."""
        self.take("[{")
        if self.peek() == closing:
            self.take(closing)
            return
        yield
        while self.take("," + closing) == ",":
            yield

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._position)
            except json.JSONDecodeError as error:
                is_cut = error.msg.startswith("Unterminated") or self._is_near_end(error.pos)
                if is_cut and self._read_more():
                    continue
                self._advance(error.pos)
                raise self.malformed(error.msg.removesuffix(" at").removesuffix(" starting")) from error
            except RecursionError:
                raise limits.nested_too_deep(self.place, "values") from None
            except ValueError as error:
                raise self.malformed("a number is too long") from error
            if not (self._is_near_end(end) and self._read_more()):
                break
        if _is_too_deep(value):
            raise limits.nested_too_deep(self.place, "values")
        self._advance(end)
        return value

    def malformed(self, reason: str) -> JLinkError:
        return malformed(self.place, "JSON", reason)

    def _is_near_end(self, position: int) -> bool:
        return position > len(self._text) - _LONGEST_TOKEN

    def _advance(self, position: int) -> None:
        self._line += self._text.count("\n", self._position, position)
        self.size_read += limits.cost_of_markup(self._text[self._position : position], *_MARKS)
        self._position = position

    def _read_more(self) -> bool:
        """Doubling the buffer keeps the time linear in the length of a long record."""
        left, added, pieces = len(self._text) - self._position, 0, []
        if limits.cost_of_markup(self._text[self._position :], *_MARKS) > limits.RECORD_BYTES:
            raise limits.over_limit(self.place, "a record", limits.RECORD_BYTES)
        for piece in self._pieces:
            pieces.append(piece)
            if (added := added + len(piece)) > min(left, limits.RECORD_BYTES - left):
                break
        if pieces:
            self._text, self._position = "".join([self._text[self._position :], *pieces]), 0
        return bool(pieces)


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(limits.NESTING + 1):
        if not (level := [each for each in level if isinstance(each, dict | list)]):
            return False
        level = [child for each in level for child in (each.values() if isinstance(each, dict) else each)]
    return True

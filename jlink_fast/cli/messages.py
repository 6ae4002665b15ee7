"""Plain lines on standard error."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager


def printable(text: str) -> str:
    """With line breaks and escape codes spelled out: file names and file contents end up in messages."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)


def say(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


class _PlainLines(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        kind = {logging.WARNING: "Warning: ", logging.ERROR: "Error: "}.get(record.levelno, "")
        say(("" if hasattr(record, "is_news") else kind) + record.getMessage())


@contextmanager
def showing_log() -> Iterator[None]:
    logger = logging.getLogger("jlink_fast")
    handler, level = _PlainLines(), logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)

"""What a dataset knows of each input, and where its rows are.

A transaction on this SQLite file is what adds, replaces or drops inputs. Rows of a part that no entry points
to count for nothing, so a crash never shows an input twice.
"""

import hashlib
import json
import os
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from jlink_fast.bulk.names import nlm_stem
from jlink_fast.errors import JLinkError

# What is kept of each record of an input that is not NLM's, as its ids may repeat.
DETAILS = np.dtype([("text_digest", "<u8"), ("mentions", "<i4")])

_SECONDS_TO_WAIT = 600
_DAMAGE = (sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def text_digests(texts: Iterable[str | None]) -> np.ndarray:
    digests = (hashlib.blake2b((text or "").encode(), digest_size=8).digest() for text in texts)
    return np.frombuffer(b"".join(digests), DETAILS["text_digest"])


class Entry(NamedTuple):
    name: str  # the `source_file` of its rows
    path: str | None  # unknown for an input that format 1 took in
    md5: str
    format: str | None  # as it was given or detected
    options: dict[str, Any]  # the format and the `ReadOptions` that were given
    bad_records: list[str]
    part: str
    mark: str  # in both footers of the part
    part_records: int
    records: int
    first_record: int = 0
    first_mention: int = 0
    is_complete: bool = True  # format 1 dropped the mentions of all but the last document with an id
    details: bytes | None = None  # an array of DETAILS; None for NLM's files and for format 1

    @property
    def key(self) -> str:
        return nlm_stem(self.name) or self.path or self.part

    @property
    def rows(self) -> slice:
        return slice(self.first_record, self.first_record + self.records)

    def is_read_with(self, options: dict[str, Any]) -> bool:
        """An option that is not given matches any value."""
        own = self.options | {"format": self.format}
        return all(own.get(name) == value for name, value in options.items())


class Transaction:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def entries(self) -> list[Entry]:
        """Every entry, after a check of the whole file: the rows of a lost entry would be deleted."""
        if self._database.execute("PRAGMA integrity_check").fetchone() != ("ok",):
            raise ValueError("the catalog is damaged")
        return [_unpacked(packed) for (packed,) in self._database.execute("SELECT entry FROM inputs")]

    def find(self, key: str) -> Entry | None:
        row = self._database.execute("SELECT entry FROM inputs WHERE key = ?", [os.fsencode(key)]).fetchone()
        return _unpacked(row[0]) if row else None

    def put(self, entries: Iterable[Entry]) -> None:
        rows = ((os.fsencode(entry.key), _packed(entry)) for entry in entries)
        self._database.executemany("REPLACE INTO inputs VALUES (?, ?)", rows)

    def drop(self, key: str) -> bool:
        return self._database.execute("DELETE FROM inputs WHERE key = ?", [os.fsencode(key)]).rowcount > 0

    def move_home(self, folder: str) -> str:
        """Notes where the dataset is, and returns where it was."""
        (last,) = self._database.execute("SELECT folder FROM home").fetchone() or [None]
        if last != os.fsencode(folder):
            self._database.execute("REPLACE INTO home (rowid, folder) VALUES (1, ?)", [os.fsencode(folder)])
        return os.fsdecode(last or folder)


def create_catalog(path: Path, entries: Iterable[Entry]) -> None:
    path.write_bytes(b"")
    with _connected(path) as database:
        database.execute("CREATE TABLE inputs (key BLOB PRIMARY KEY, entry BLOB NOT NULL)")
        database.execute("CREATE TABLE home (folder BLOB NOT NULL)")
        Transaction(database).put(entries)


@contextmanager
def transaction(path: Path) -> Iterator[Transaction]:
    """Whoever changes the catalog must hold the dataset's lock."""
    with _connected(path) as database:
        yield Transaction(database)


@contextmanager
def _connected(path: Path) -> Iterator[sqlite3.Connection]:
    address = f"{path.absolute().as_uri()}?mode=rw"  # which makes no file, and opens a read-only one
    try:
        with closing(sqlite3.connect(address, _SECONDS_TO_WAIT, uri=True)) as database, database:
            database.execute("BEGIN")
            yield database
    except (sqlite3.Error, zlib.error, ValueError, TypeError) as error:
        if path.exists() and getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF not in _DAMAGE:
            raise JLinkError(
                f"{path}: cannot be written or read ({error}); "
                "make room or mend the permissions, and run the same command again"
            ) from error
        raise JLinkError(f"{path}: missing or damaged; restore it, or start a new dataset") from error


def _packed(entry: Entry) -> bytes:
    """Compressed for zlib's checksum, as SQLite has none."""
    facts = entry._asdict() | {"details": entry.details is not None}
    return zlib.compress(json.dumps(facts).encode() + b"\n" + (entry.details or b""), 1)


def _unpacked(packed: bytes) -> Entry:
    line, _, details = zlib.decompress(packed).partition(b"\n")
    facts = json.loads(line)
    return Entry(**facts | {"details": details if facts["details"] else None})


def by_part(entries: Iterable[Entry]) -> dict[str, list[Entry]]:
    """Each part's entries, in the order of their rows."""
    parts: dict[str, list[Entry]] = {}
    for entry in entries:
        parts.setdefault(entry.part, []).append(entry)
    return {name: sorted(own, key=lambda entry: entry.first_record) for name, own in parts.items()}

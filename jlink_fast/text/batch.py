"""A batch of documents, which is tokenised once. Every stage reads it and adds to it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from jlink_fast import schema
from jlink_fast.runtime.strings import byte_positions, string_buffers
from jlink_fast.text.abbreviations import list_definitions
from jlink_fast.text.language import Language
from jlink_fast.text.sentences import list_sentences
from jlink_fast.text.tokenise import Text, tokenise
from jlink_fast.text.words import WordTable, empty_word_table

_CACHED_WORDS = 1 << 18
# glibc returns freed memory to the system, and faulting it in again for each batch costs a tenth of the time.
# Freeing one block of just under 32 MB raises its threshold, so that it keeps twice that much.
_KEPT_BYTES = 31 << 20
_NO_PLACES = np.empty(0, np.int64)

Kept = TypeVar("Kept")


class Memory:
    """The words met so far, and what each stage has worked out about them. It outlives the batch."""

    def __init__(self, table: WordTable) -> None:
        self.table = table
        self._kept: dict[object, Any] = {}

    def of(self, start: Callable[[WordTable], Kept]) -> Kept:
        """What a stage keeps. `start` makes it, given a table for the stage's notes on words.

        The first stage writes its notes into the one table, and each later stage into a copy.
        """
        if start not in self._kept:
            self._kept[start] = start(empty_word_table(len(self.table.words)) if self._kept else self.table)
        kept: Kept = self._kept[start]
        return kept


class Batch:
    """`data` and `offsets` are the bytes of the documents' texts, as they were given."""

    mentions: pa.Table  # the rows that the stages have found so far, with their tokens and bytes
    relations: pa.Table | None = None  # if they were asked for

    def __init__(self, documents: pa.RecordBatch, reader: "Reader", memory: Memory) -> None:
        self.documents = documents
        self.data, self.offsets = string_buffers(documents["text"])
        self.text: Text
        self.text, table = tokenise(
            self.data, self.offsets, reader.language, memory.table, reader.stems, self._breaks()
        )
        self.memory = memory if table is memory.table else Memory(table)

    @cached_property
    def definitions(self) -> np.ndarray:
        return list_definitions(self.text)

    @cached_property
    def sentences(self) -> np.ndarray:
        """A title, a labelled part of an abstract and a passage each end a sentence too."""
        rows, starts, ends = self.labels
        cuts = (
            [self.passages[:2], (rows[ends > starts], starts[ends > starts])]
            if len(rows)
            else [self.passages[:2]]
        )
        if self._has("title_end"):
            cuts.append((np.arange(len(self.documents)), self.documents["title_end"].fill_null(0).to_numpy()))
        places = [self._bytes_at(*each) for each in cuts if len(each[0])]
        return list_sentences(self.text, np.sort(np.concatenate(places)) if places else _NO_PLACES)

    @cached_property
    def labels(self) -> tuple[np.ndarray, ...]:
        """The document, first character and end of each section label and break."""
        return self._items("labels", "start_char", "end_char")

    @cached_property
    def passages(self) -> tuple[np.ndarray, ...]:
        """The document and first character of each passage."""
        return self._items(schema.PASSAGES.name, "start_char")

    def _has(self, column: str) -> bool:
        place = self.documents.schema.get_field_index(column)
        return place >= 0 and self.documents.column(place).null_count < len(self.documents)

    def _items(self, column: str, *fields: str) -> tuple[np.ndarray, ...]:
        if not self._has(column):
            return (_NO_PLACES,) * (1 + len(fields))
        items = self.documents[column].flatten()
        columns = (
            pc.list_parent_indices(self.documents[column]),
            *(items.field(n).fill_null(0) for n in fields),
        )
        return tuple(each.to_numpy().astype(np.int64) for each in columns)

    def _breaks(self) -> np.ndarray:
        rows, starts, ends = self.labels
        if not (len(rows) and (is_break := starts == ends).any()):
            return _NO_PLACES
        rows, breaks = rows[is_break], self._bytes_at(rows[is_break], starts[is_break])
        breaks = breaks[(self.offsets[rows] < breaks) & (breaks < self.offsets[rows + 1])]
        # The space after a full stop stays with it, so that the stop still ends a sentence.
        return np.unique(breaks + (self.data[breaks] == ord(" ")))

    def _bytes_at(self, rows: np.ndarray, characters: np.ndarray) -> np.ndarray:
        return byte_positions(self.data, self.offsets, rows, characters)


class Reader:
    """`stems` is a table of the known stems, by which words that are broken at a line's end are joined."""

    def __init__(self, language: Language, stems: np.ndarray) -> None:
        self.language, self.stems = language, stems
        # A call borrows one. `pop` and `append` are atomic, so there is no lock for a fork to inherit.
        self._idle: list[Memory] = []
        np.empty(_KEPT_BYTES, np.uint8)

    @contextmanager
    def read(self, documents: pa.RecordBatch | pa.Array) -> Iterator[Batch]:
        """The batch of some documents, or of bare texts. It is valid only inside the `with` block."""
        try:
            memory = self._idle.pop()
        except IndexError:
            memory = Memory(empty_word_table(_CACHED_WORDS))
        if not isinstance(documents, pa.RecordBatch):
            documents = pa.record_batch([documents], ["text"])
        batch = Batch(documents, self, memory)
        yield batch
        if len(batch.memory.table.words) == _CACHED_WORDS:  # one that grew for a huge document is let go
            self._idle.append(batch.memory)

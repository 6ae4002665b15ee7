"""A very long text is read a piece at a time, which bounds the engines' memory."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from jlink_fast import schema
from jlink_fast.results import with_columns

PIECE_CHARACTERS = 1_000_000
# Each later piece is read after the document's opening, where most abbreviations and species are named.
_OPENING_CHARACTERS = 50_000
_ENDINGS = ("\n\n", ". ", "\n", " ")  # after which a piece may end, the best first


class Annotated(NamedTuple):
    mentions: pa.Table
    rows: np.ndarray  # of the mentions' documents
    sentence_starts: np.ndarray | None = None  # in bytes, if the mentions have a `sentence_index`


_Annotate = Callable[[pa.RecordBatch], Annotated]


def annotate_in_pieces(documents: pa.RecordBatch, annotate: _Annotate) -> tuple[pa.Table, np.ndarray]:
    """The mentions, with the offsets of their documents' own texts; and those documents' rows."""
    sizes = pc.binary_length(documents["text"]).fill_null(0).to_numpy()
    if sizes.max(initial=0) <= PIECE_CHARACTERS:
        return annotate(documents)[:2]
    tables, rows, first = [], [], 0
    for long in [*np.flatnonzero(sizes > PIECE_CHARACTERS).tolist(), len(documents)]:
        if long > first:
            mentions, own_rows, _ = annotate(documents[first:long])
            tables.append(mentions)
            rows.append(own_rows + first)
        for document in documents[long : long + 1].to_pylist():
            for mentions in _annotate_long(document, annotate):
                tables.append(mentions)
                rows.append(np.full(len(mentions), long))
        first = long + 1
    return pa.concat_tables(tables), np.concatenate(rows)


def _annotate_long(document: dict[str, Any], annotate: _Annotate) -> Iterator[pa.Table]:
    text, opening, start, sentences = document["text"], "", 0, 0
    while start < len(text):
        end = _end_of_piece(text, start, PIECE_CHARACTERS)
        piece = pa.RecordBatch.from_pylist([_piece(document, opening, start, end)], schema.FULL_TEXTS)
        mentions, _, sentence_starts = annotate(piece)
        mentions = mentions.filter(pc.field("start_char") >= len(opening))
        shifts = dict.fromkeys(("start_char", "end_char"), start - len(opening))
        if sentence_starts is not None:
            in_opening = int(sentence_starts.searchsorted(len(opening.encode()) - 1))
            shifts["sentence_index"] = sentences - in_opening
            sentences += len(sentence_starts) - in_opening
        moved = {name: (mentions[name].to_numpy() + shift).astype(np.int32) for name, shift in shifts.items()}
        yield with_columns(mentions, moved)
        opening, start = text[: _end_of_piece(text, 0, _OPENING_CHARACTERS)] + "\n\n", end


def _piece(document: dict[str, Any], opening: str, start: int, end: int) -> dict[str, Any]:
    shift, passages = start - len(opening), document.get("passages") or []
    labels = [
        {name: offset - shift for name, offset in label.items()}
        for label in document["labels"] or ()
        if label["end_char"] > start and label["start_char"] < end
    ]
    # The passage in which the piece starts is moved up to that place.
    passages = [each for each in passages if each["start_char"] < start][-1:] + [
        each for each in passages if start <= each["start_char"] < end
    ]
    return document | {
        "text": opening + document["text"][start:end],
        "title_end": document["title_end"] and max(document["title_end"] - shift, 0),
        "labels": labels,
        "passages": [each | {"start_char": max(each["start_char"], start) - shift} for each in passages],
    }


def _end_of_piece(text: str, start: int, most: int) -> int:
    if len(text) - start <= most:
        return len(text)
    for ending in _ENDINGS:
        if (found := text.rfind(ending, start + most // 2, start + most)) >= 0:
            return found + len(ending)
    return start + most

"""A very long text is read a piece at a time, which bounds the engines' memory."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from jlink_fast import schema
from jlink_fast.results import DOCUMENT_ROW, with_columns

PIECE_CHARACTERS = 1_000_000
# Each later piece is read after the document's opening, where most abbreviations and species are named.
_OPENING_CHARACTERS = 50_000
_ENDINGS = ("\n\n", ". ", "\n", " ")  # after which a piece may end, the best first


class Annotated(NamedTuple):
    mentions: pa.Table
    rows: np.ndarray  # of the mentions' documents
    sentence_starts: np.ndarray | None = None  # in bytes, if the mentions have a `sentence_index`
    relations: pa.Table | None = None  # with their documents' rows


_Annotate = Callable[[pa.RecordBatch], Annotated]


def annotate_in_pieces(documents: pa.RecordBatch, annotate: _Annotate) -> Annotated:
    """The results, with the offsets of their documents' own texts."""
    if documents["text"].get_total_buffer_size() <= PIECE_CHARACTERS:
        return annotate(documents)
    sizes = pc.binary_length(documents["text"]).fill_null(0).to_numpy()
    if sizes.max(initial=0) <= PIECE_CHARACTERS:
        return annotate(documents)
    parts, first = [], 0
    for long in [*np.flatnonzero(sizes > PIECE_CHARACTERS).tolist(), len(documents)]:
        if long > first:
            parts.append(moved_down(annotate(documents[first:long]), first))
        for document in documents[long : long + 1].to_pylist():
            whole = joined(list(_annotate_long(document, annotate)))
            parts.append(moved_down(whole._replace(relations=_best_of_each_pair(whole.relations)), long))
        first = long + 1
    return joined(parts)


def moved_down(part: Annotated, rows: int) -> Annotated:
    """The results of documents that stand after so many others."""
    if (relations := part.relations) is not None:
        relations = with_columns(relations, {DOCUMENT_ROW: relations[DOCUMENT_ROW].to_numpy() + rows})
    return Annotated(part.mentions, part.rows + rows, None, relations)


def joined(parts: Sequence[Annotated]) -> Annotated:
    if len(parts) == 1:
        return parts[0]
    mentions, rows, _, relations = zip(*parts, strict=True)
    all_relations = None if relations[0] is None else pa.concat_tables(relations)
    return Annotated(pa.concat_tables(mentions), np.concatenate(rows), None, all_relations)


def _annotate_long(document: dict[str, Any], annotate: _Annotate) -> Iterator[Annotated]:
    text, opening, start, sentences = document["text"], "", 0, 0
    while start < len(text):
        end = _end_of_piece(text, start, PIECE_CHARACTERS)
        piece = pa.RecordBatch.from_pylist([_piece(document, opening, start, end)], schema.FULL_TEXTS)
        mentions, _, sentence_starts, relations = annotate(piece)
        shifts = dict.fromkeys(("start_char", "end_char"), start - len(opening))
        relations = None if relations is None else _after(opening, relations, shifts)
        if sentence_starts is not None:
            in_opening = int(sentence_starts.searchsorted(len(opening.encode()) - 1))
            shifts["sentence_index"] = sentences - in_opening
            sentences += len(sentence_starts) - in_opening
        mentions = _after(opening, mentions, shifts)
        yield Annotated(mentions, np.zeros(len(mentions), np.int64), None, relations)
        opening, start = text[: _end_of_piece(text, 0, _OPENING_CHARACTERS)] + "\n\n", end


def _after(opening: str, rows: pa.Table, shifts: dict[str, int]) -> pa.Table:
    rows = rows.filter(pc.field("start_char") >= len(opening))
    moved = {name: (rows[name].to_numpy() + shift).astype(np.int32) for name, shift in shifts.items()}
    return with_columns(rows, moved)


def _best_of_each_pair(relations: pa.Table | None) -> pa.Table | None:
    if relations is None:
        return None
    order = np.argsort(-relations["score"].to_numpy(), kind="stable")
    ids = np.column_stack([relations[side].to_numpy().astype(str) for side in ("subject_id", "object_id")])
    return relations.take(np.sort(order[np.unique(np.sort(ids[order]), axis=0, return_index=True)[1]]))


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

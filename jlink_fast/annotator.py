"""The annotator: batches, threads and result tables."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import pairwise
from numbers import Integral
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from jlink_fast import schema
from jlink_fast.errors import UsageError
from jlink_fast.formats.files import StrPath
from jlink_fast.kernels.hashing import slice_strings, string_buffers
from jlink_fast.kernels.options import NO_CONCEPT
from jlink_fast.model.compiled import start_engine
from jlink_fast.model.engine import Found
from jlink_fast.model.store import Model, read_model
from jlink_fast.texts import batches_of, documents_of

_SLICE_BYTES = 1 << 18  # so that a slice's arrays stay in the processor's cache
_DOCUMENT_OVERHEAD = 32
_MAX_DOCUMENT_BYTES = 50_000_000

_Part = tuple[pa.RecordBatch, np.ndarray]  # mentions, and their documents' rows


def load(
    path: StrPath | None = None, *, types: Iterable[str] | None = None, min_score: float = 0.0
) -> "Annotator":
    """The annotator of a model's folder, or of the default model.

    `types` and `min_score` only filter rows: what is kept is the same as without them.
    """
    return Annotator(read_model(path), types, min_score)


class Annotator:
    """Made by `load`. It can be pickled, and shared between threads."""

    def __init__(self, model: Model, types: Iterable[str] | None = None, min_score: float = 0.0) -> None:
        known = model.info()["types"]
        wanted = known if types is None else [types] if isinstance(types, str) else list(types)
        for name in wanted:
            if name not in known:
                raise UsageError(f"the model has no type {name!r}; choose from {', '.join(known)}")
        if not 0 <= min_score <= 1:
            raise UsageError(f"the minimum score is {min_score}; give a probability from 0 to 1")
        self._model, self._wanted, self._min_score = model, wanted, min_score
        self._type_names = pa.array(known, pa.string())
        self._is_wanted = np.isin(known, wanted)
        self._engine = start_engine(model)

    def __reduce__(self) -> tuple[type, tuple]:
        return Annotator, (self._model, self._wanted, self._min_score)

    def info(self) -> dict[str, Any]:
        """The model's identity, types, vocabularies, training data, templates and credits."""
        return self._model.info()

    def annotate(self, texts: Any, ids: Any = None, threads: int = 1) -> pa.Table:
        """The mentions of a string, a list of strings, or an Arrow, pandas or Polars string column.

        Without `ids`, `doc_id` is a text's position. Null and empty texts give no rows.
        """
        [(_, mentions, _)] = self._results([documents_of(texts, ids)], threads)
        return mentions

    def pipe(self, documents: Any, threads: int = 1) -> Iterator[pa.RecordBatch]:
        """Streams a batch of mentions for each batch of documents, in order and in bounded memory.

        `documents` yields record batches with `text` (as `read` does), strings, or (id, text) pairs.
        """
        for _, mentions, _ in self._results(batches_of(documents), threads):
            yield pa.record_batch([column.combine_chunks() for column in mentions.columns], schema.MENTIONS)

    def _results(
        self, batches: Iterable[pa.RecordBatch], threads: int
    ) -> Iterator[tuple[pa.RecordBatch, pa.Table, np.ndarray]]:
        """Each batch with its mentions, and the row of each mention's document."""
        if not isinstance(threads, Integral) or threads < 1:
            raise UsageError(f"threads is {threads!r}; give a whole number from 1 up")
        if threads == 1:
            for batch in batches:
                yield _joined(batch, [self._annotate_slice(batch, *bounds) for bounds in _slices(batch)])
            return
        pending: deque[tuple[pa.RecordBatch, list[Future[_Part]]]] = deque()
        pool = ThreadPoolExecutor(threads)
        try:
            for batch in batches:
                pending.append(
                    (batch, [pool.submit(self._annotate_slice, batch, *b) for b in _slices(batch)])
                )
                if len(pending) > threads:
                    yield _finished(*pending.popleft())
            while pending:
                yield _finished(*pending.popleft())
        finally:
            pool.shutdown(cancel_futures=True)

    def _annotate_slice(self, batch: pa.RecordBatch, first: int, end: int) -> _Part:
        documents = batch[first:end]
        data, offsets = string_buffers(documents["text"])
        found = self._engine.find_mentions(data, offsets)
        scores = found.scores.astype(np.float32)
        kept = (
            self._is_wanted[found.types]
            & (scores >= self._min_score)
            & ~_in_label(found, documents["labels"])
        )
        rows, extents, concepts = found.documents[kept], found.extents[kept], found.concepts[kept]
        linked = self._engine.index.concepts.take(pa.array(concepts, mask=concepts == NO_CONCEPT))
        columns = [
            documents["doc_id"].take(rows),
            documents["version"].take(rows),
            extents["start_char"],
            extents["end_char"],
            slice_strings(data, extents["start"], extents["end"]).cast(pa.string()),
            self._type_names.take(found.types[kept]),
            linked["concept_id"].combine_chunks(),
            linked["name"].combine_chunks(),
            linked["taxon_id"].combine_chunks(),
            scores[kept],
        ]
        return pa.record_batch(columns, schema.MENTIONS), rows + first


def _slices(batch: pa.RecordBatch) -> Iterable[tuple[int, int]]:
    sizes = pc.binary_length(batch["text"]).fill_null(0).to_numpy().astype(np.int64)
    if sizes.max(initial=0) > _MAX_DOCUMENT_BYTES:
        raise UsageError(
            f"document {batch['doc_id'][sizes.argmax()]} is over the limit of "
            f"{_MAX_DOCUMENT_BYTES // 10**6} MB; split it"
        )
    slice_numbers = np.cumsum(sizes + _DOCUMENT_OVERHEAD) // _SLICE_BYTES
    return pairwise([*np.flatnonzero(np.diff(slice_numbers, prepend=-1)).tolist(), len(batch)])


def _in_label(found: Found, labels: pa.ListArray) -> np.ndarray:
    """Which mentions overlap a section label. A place is its document's row, then its offset."""
    flat, label_rows = labels.flatten(), pc.list_parent_indices(labels).to_numpy().astype(np.int64) << 32
    starts, ends = (np.sort(label_rows + flat.field(name).to_numpy()) for name in ("start_char", "end_char"))
    rows = found.documents.astype(np.int64) << 32
    begun = np.searchsorted(starts, rows + found.extents["end_char"])
    return begun > np.searchsorted(ends, rows + found.extents["start_char"], side="right")


def _finished(
    batch: pa.RecordBatch, parts: list[Future[_Part]]
) -> tuple[pa.RecordBatch, pa.Table, np.ndarray]:
    return _joined(batch, [part.result() for part in parts])


def _joined(batch: pa.RecordBatch, parts: list[_Part]) -> tuple[pa.RecordBatch, pa.Table, np.ndarray]:
    mentions = pa.Table.from_batches([mentions for mentions, _ in parts], schema.MENTIONS)
    return batch, mentions, np.concatenate([np.empty(0, np.int64), *(rows for _, rows in parts)])

"""The sentence and the section that each row stands in."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from jlink_fast import schema
from jlink_fast.refining.spans import Spans
from jlink_fast.results import DOCUMENT_ROW, START_BYTE
from jlink_fast.runtime.arrays import sorted_distinct
from jlink_fast.runtime.strings import string_array
from jlink_fast.text.batch import Batch


class Sentences:
    """Those of a batch, in order. Two that a mention runs through count as one."""

    def __init__(self, batch: Batch) -> None:
        starts = sorted_distinct(np.concatenate([batch.offsets[:-1], batch.sentences["byte"]]))
        self._batch, self.starts = batch, starts[Spans.in_bytes(batch.mentions).reach(starts) <= starts]

    def of(self, rows: pa.Table) -> np.ndarray:
        return np.searchsorted(self.starts, rows[START_BYTE].to_numpy(), "right") - 1

    def indexes_of(self, rows: pa.Table) -> np.ndarray:
        """Each row's sentence, counted from its document's first."""
        firsts = np.searchsorted(self.starts, self._batch.offsets)
        return (self.of(rows) - firsts[rows[DOCUMENT_ROW].to_numpy()]).astype(np.int32)

    def texts_of(self, rows: pa.Table) -> pa.Array:
        texts = string_array(self._batch.data, np.append(self.starts, len(self._batch.data)))
        return pc.utf8_trim_whitespace(texts).take(self.of(rows)).cast(pa.string())


def sections_of(rows: pa.Table, batch: Batch) -> pa.Array:
    """A passage's own section; or, in a document without passages, what the title's end tells."""
    owners = rows[DOCUMENT_ROW].to_numpy()
    is_title = pc.less(rows["start_char"], batch.documents["title_end"].take(owners)).combine_chunks()
    sections = pc.if_else(is_title, "title", "abstract")
    documents, characters = batch.passages
    if not len(documents):
        return sections
    starts = (documents << 32) + characters.clip(0)
    order = np.argsort(starts, kind="stable")
    before = np.searchsorted(starts[order], Spans.of(rows).starts, "right")
    has_passage = np.append(-1, documents[order])[before] == owners
    stated = batch.documents[schema.PASSAGES.name].flatten().field("section")
    return pc.if_else(
        has_passage, stated.take(pa.array(np.append(0, order)[before], mask=~has_passage)), sections
    )

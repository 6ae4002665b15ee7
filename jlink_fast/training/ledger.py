"""Counting the documents in which each fact holds, in time and memory that grow as the input does."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from jlink_fast.lexicon import counts as counted
from jlink_fast.runtime.arrays import records, sorted_distinct
from jlink_fast.runtime.hashing import MISSING, ZERO, KeyNumbers, pair_keys
from jlink_fast.runtime.jit import frozen, kernel
from jlink_fast.runtime.strings import slice_strings
from jlink_fast.text.keys import name_key, read_run
from jlink_fast.text.language import Language
from jlink_fast.text.tokenise import Text, tokenise
from jlink_fast.text.words import empty_word_table

_BATCH_BYTES = 1 << 21


def batches_of_data(documents: Sequence[np.ndarray], language: Language) -> Iterator[tuple[int, Text]]:
    """Tokenises documents, given as bytes, many at a time. Each batch comes with its first one's number."""
    ends = np.cumsum([len(each) + 1 for each in documents])
    bounds = np.flatnonzero(np.diff(ends // _BATCH_BYTES, prepend=-1)).tolist()
    for first, end in pairwise([*bounds, len(documents)]):
        offsets = np.cumsum([0, *(len(each) for each in documents[first:end])])
        data = frozen(np.concatenate(documents[first:end]))
        yield first, tokenise(data, offsets, language, empty_word_table(len(data) // 16 + 64))[0]


def documents_at(text: Text, tokens: np.ndarray) -> np.ndarray:
    return np.searchsorted(text.starts, tokens, side="right") - 1


def name_keys(text: Text, firsts: np.ndarray, lasts: np.ndarray) -> np.ndarray:
    keys = np.empty(len(firsts), np.uint64)
    _key_runs(text, firsts.astype(np.int64), lasts.astype(np.int64), keys)
    return keys


@kernel
def _key_runs(text: Text, firsts: np.ndarray, lasts: np.ndarray, keys: np.ndarray) -> None:
    """Writes the key that each run of tokens has as a name."""
    for row in range(len(keys)):
        keys[row] = name_key(read_run(text, firsts[row], lasts[row]))


class Ledger:
    """Numbers the facts, and counts each once in a document.

    With `keeps_documents` it also remembers which documents hold each fact, and a document may then come in
    several batches.
    """

    def __init__(self, keeps_documents: bool = False) -> None:
        self._keeps_documents, self._numbers = keeps_documents, KeyNumbers()
        self._facts, self._texts = [np.empty(0, counted.FACT)], [pa.array([], pa.large_string())]
        self._pairs, self._totals = [np.empty(0, np.int64)], np.zeros(0, np.int64)

    def add_words(self, kind: str, text: Text, ids: np.ndarray, tokens: np.ndarray, types: Any = 0) -> None:
        """`ids` has a number for each of the batch's documents."""
        words = text.tokens["word"][tokens]
        extents = (text.words[field][words] for field in ("stem_start", "shape_start"))
        facts = _facts(kind, text.words["stem_key"][words], types, MISSING)
        self._add(facts, ids[documents_at(text, tokens)], text.spellings, *extents)

    def add_names(
        self,
        kind: str,
        text: Text,
        ids: np.ndarray,
        runs: np.ndarray,
        types: Any = 0,
        concepts: Any = MISSING,
    ) -> None:
        """`runs` are records with a first and a last token."""
        starts, ends = text.tokens["start"][runs["first"]], text.tokens["end"][runs["last"]]
        keys = name_keys(text, runs["first"], runs["last"])
        if kind == counted.CONCEPT:  # which is counted whatever its name
            keys, ends = keys * ZERO, starts
        self._add(
            _facts(kind, keys, types, concepts),
            ids[documents_at(text, runs["first"])],
            text.data,
            starts,
            ends,
        )

    def _add(
        self, facts: np.ndarray, documents: np.ndarray, data: np.ndarray, starts: np.ndarray, ends: np.ndarray
    ) -> None:
        keys = facts["key"]
        for field in ("kind", "type", "concept"):
            keys = pair_keys(keys, facts[field])
        numbers, new = self._numbers.add(keys)
        self._facts.append(facts[new])
        self._texts.append(slice_strings(data, starts[new], ends[new]))
        pairs = sorted_distinct(documents.astype(np.int64) << 32 | numbers)
        if self._keeps_documents:
            self._pairs.append(pairs)
            return
        if len(self._totals) < len(self._numbers):
            self._totals = np.pad(self._totals, (0, 2 * len(self._numbers) - len(self._totals)))
        np.add.at(self._totals, pairs & 0xFFFFFFFF, 1)

    def facts(self) -> np.ndarray:
        return np.concatenate(self._facts)

    def pairs(self) -> tuple[np.ndarray, np.ndarray]:
        """Each document, in order, with the number of each fact that it holds."""
        self._pairs = [sorted_distinct(np.concatenate(self._pairs))]
        return self._pairs[0] >> 32, self._pairs[0] & 0xFFFFFFFF

    def tabulate(self, types: Sequence[str], concept_ids: pa.ChunkedArray) -> pa.Table:
        """As rows of COUNTS, sorted so that they read and compress well."""
        facts = self.facts()
        totals = np.bincount(self.pairs()[1], minlength=len(facts)) if self._keeps_documents else self._totals
        kinds = pa.array(counted.KIND_NAMES).take(facts["kind"])
        is_untyped = pc.is_in(kinds, pa.array(counted.UNTYPED_KINDS)).to_numpy(zero_copy_only=False)
        columns = [
            kinds,
            pa.concat_arrays(self._texts),
            pa.array(types).take(pa.array(facts["type"], mask=is_untyped)),
            concept_ids.take(pa.array(facts["concept"], mask=facts["concept"] == MISSING)),
            totals[: len(facts)],
        ]
        counts = pa.table(columns, counted.COUNTS.names).cast(counted.COUNTS)
        return counts.sort_by(
            [(name, "ascending") for name in ("kind", "type", "text", "concept_id")]
        ).combine_chunks()


def _facts(kind: str, keys: np.ndarray, types: Any, concepts: Any) -> np.ndarray:
    facts = records(counted.FACT, key=keys, type=types, concept=concepts)
    facts["kind"] = counted.KIND_NAMES.index(kind)
    return facts

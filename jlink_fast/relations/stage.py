"""The stage that adds relations to a batch whose mentions are found."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from jlink_fast import schema
from jlink_fast.formats.corpora.relations import KINDS, NEGATIVE, POSITIVE
from jlink_fast.relations.cues import Cues
from jlink_fast.relations.hierarchy import Hierarchy
from jlink_fast.relations.items import DISEASE, OTHER
from jlink_fast.relations.pairs import Analysis, analyse
from jlink_fast.relations.scoring import EFFECT, class_pairs_of, decide, links_of, pool
from jlink_fast.relations.stored import Learned
from jlink_fast.relations.weights import DIRECTION, index_weights, weigh
from jlink_fast.results import DOCUMENT_ROW, END_BYTE, START_BYTE
from jlink_fast.runtime.arrays import is_new
from jlink_fast.runtime.hashing import MISSING
from jlink_fast.runtime.strings import slice_strings
from jlink_fast.text.batch import Batch

_NAMES = pa.array([*KINDS, "cause", "treat"])


class Reader:
    """Reads a batch's statements. Training needs no more than this."""

    def __init__(self, classes: Mapping[str, int], cues: Cues, hierarchy: Hierarchy) -> None:
        self._types, self._classes = pa.array(classes, pa.string()), np.array([*classes.values(), OTHER])
        self._cues, self._hierarchy = cues, hierarchy

    def read(self, batch: Batch) -> tuple[Analysis, np.ndarray]:
        """Also returns the row of each of the analysis's mentions."""
        classes = self._classes[pc.index_in(batch.mentions["type"], self._types).fill_null(-1).to_numpy()]
        is_linked = batch.mentions["concept_id"].is_valid().to_numpy()
        return analyse(batch, classes, is_linked, self._cues, self._hierarchy)


class Relater:
    def __init__(self, learned: Learned, cues: Cues, hierarchy: Hierarchy) -> None:
        self._reader, self._learned = Reader(learned.classes, cues, hierarchy), learned
        self._weights = index_weights(learned.keys, learned.rows)

    def relate(self, batch: Batch, sentence_starts: np.ndarray, explains: bool = False) -> pa.Table:
        """The relations with their documents' rows, in the order of their evidence."""
        analysis, rows = self._reader.read(batch)
        of_pairs, of_statements = (weigh(analysis, self._weights, are_pairs) for are_pairs in (True, False))
        pooled, shares = pool(of_pairs, of_statements, links_of(analysis))
        classes = class_pairs_of(analysis)
        kept, kinds, scores = decide(
            analysis, pooled, self._learned.is_possible[classes], self._learned.calibration
        )
        statements = _best_statements(analysis, shares, of_statements, kept, kinds)[kept]
        lefts, rights = (
            np.where(
                statements == MISSING,
                analysis.pairs[side][kept],
                np.append(analysis.statements[side], 0)[statements],
            )
            for side in ("left", "right")
        )
        # A disease never acts on another class. Between the others, the weights decide.
        can_turn = (classes[kept] % OTHER != DISEASE) | (classes[kept] // OTHER == DISEASE)
        is_left_first = analysis.mentions["concept"][lefts] == analysis.pairs["one"][kept]
        is_left_subject = is_left_first != (can_turn & (pooled[kept, DIRECTION] < 0))
        subjects, objects = (
            rows[np.where(is_left_subject, *sides)] for sides in ((lefts, rights), (rights, lefts))
        )
        is_effect = (classes[kept] == EFFECT) & ((kinds == POSITIVE) | (kinds == NEGATIVE))
        columns: dict[str, Any] = {
            **{name: batch.mentions[name].take(subjects) for name in (DOCUMENT_ROW, "doc_id", "version")},
            **_concept_columns("subject", batch.mentions, subjects),
            "relation": _NAMES.take(kinds + is_effect * (len(KINDS) - POSITIVE)),
            **_concept_columns("object", batch.mentions, objects),
            "score": scores.astype(np.float32),
            **_evidence_columns(batch, sentence_starts, rows[lefts], rows[rights]),
        }
        if explains:
            from jlink_fast.relations.explanation import reason_columns

            columns |= reason_columns(batch, analysis, self._weights, pooled, kept, kinds, statements)
        return pa.table(columns).take(np.lexsort((rights, lefts)))


def _best_statements(
    analysis: Analysis, shares: np.ndarray, sums: np.ndarray, kept: np.ndarray, kinds: np.ndarray
) -> np.ndarray:
    """For each pair, the statement that best shows that it is related in its way; or MISSING."""
    pairs, all_kinds = analysis.statements["pair"], np.zeros(len(analysis.pairs), np.int64)
    all_kinds[kept] = kinds
    own = all_kinds[pairs]
    merits = np.log(shares) + np.where(own > 0, sums[np.arange(len(own)), own], 0)
    order = np.lexsort((-merits, pairs))
    firsts, best = order[is_new(pairs[order])], np.full(len(analysis.pairs), MISSING)
    best[pairs[firsts]] = firsts
    return best


def _concept_columns(role: str, mentions: pa.Table, rows: np.ndarray) -> dict[str, pa.ChunkedArray]:
    sources = {"id": "concept_id", "name": "concept_name", "type": "type"}
    return {f"{role}_{name}": mentions[source].take(rows) for name, source in sources.items()}


def _evidence_columns(
    batch: Batch, starts: np.ndarray, lefts: np.ndarray, rights: np.ndarray
) -> dict[str, Any]:
    """The sentences from one mention's to the other's."""
    left_bytes, right_bytes = (
        batch.mentions[START_BYTE].to_numpy()[lefts],
        batch.mentions[END_BYTE].to_numpy()[rights],
    )
    bounds = np.append(starts, len(batch.data))
    firsts, ends = (
        bounds[bounds.searchsorted(left_bytes, "right") - 1],
        bounds[bounds.searchsorted(right_bytes)],
    )
    openings = pc.utf8_ltrim_whitespace(slice_strings(batch.data, firsts, left_bytes))
    sentences = pc.utf8_trim_whitespace(slice_strings(batch.data, firsts, ends)).cast(pa.string())
    start_chars = batch.mentions["start_char"].to_numpy()[lefts] - pc.utf8_length(openings).to_numpy()
    offsets = {"start_char": start_chars, "end_char": start_chars + pc.utf8_length(sentences).to_numpy()}
    return {name: pa.array(own, schema.RELATIONS.field(name).type) for name, own in offsets.items()} | {
        "sentence": sentences
    }

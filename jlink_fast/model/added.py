"""The engine for types that were added to a model without training."""

import functools

import numpy as np

from jlink_fast.kinds.added import NAMED, find_redefined, keep_apart, list_named
from jlink_fast.lexicon.dictionary import ANY_TAXON
from jlink_fast.lexicon.matches import look_up
from jlink_fast.model.engine import Found, logistic
from jlink_fast.model.extents import extents_of
from jlink_fast.model.grounding import Grounds
from jlink_fast.model.mentions import MENTION
from jlink_fast.model.notes import WordNotes
from jlink_fast.runtime.arrays import records
from jlink_fast.runtime.jit import collect
from jlink_fast.templates.any_type import describe_named
from jlink_fast.templates.features import score
from jlink_fast.templates.weight_table import WeightTable
from jlink_fast.text.batch import Batch, Reader
from jlink_fast.text.tokenise import Text


class AddedEngine:
    """It has an index of its own, so adding a type changes no row of the others."""

    def __init__(self, grounds: Grounds, weights: WeightTable, stems: np.ndarray) -> None:
        self.grounds, self.index, self.weights, self._stems = grounds, grounds.lexicon, weights, stems
        self._min_score = grounds.rules.thresholds.min_added_score
        self.reader = Reader(self.index.language, self.index.terms.table)
        self._start_notes = functools.partial(WordNotes, grounds, None)

    def text_of(self, batch: Batch) -> Text:
        return batch.memory.of(self._start_notes).noted(batch.text)

    def find_mentions(self, batch: Batch, taxon: int = ANY_TAXON) -> Found:
        return self.report(batch, *self.solve(batch))[0]

    def solve(self, batch: Batch) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The names in the text, their log-odds, and which are mentions: the longest first."""
        text = self.text_of(batch)
        findings = look_up(text, self.index.dictionary, batch.definitions)
        named = collect(list_named, NAMED, len(findings.matches), self.index.dictionary, findings)
        odds = score(describe_named, self.weights, np.zeros(len(named)), text, self.index.terms, named)
        is_redefined = np.zeros(len(named), np.bool_)
        find_redefined(text, findings, self._stems, named, is_redefined)
        order = np.lexsort((-odds, named["first"] - named["last"]))
        kept, covered = (
            np.zeros(len(named), np.bool_),
            np.zeros((len(text.tokens), len(self.index.dictionary.types)), np.bool_),
        )
        keep_apart(named, order[((logistic(odds) >= self._min_score) & ~is_redefined)[order]], covered, kept)
        return named, odds, kept

    def report(
        self, batch: Batch, named: np.ndarray, odds: np.ndarray, kept: np.ndarray
    ) -> tuple[Found, np.ndarray]:
        """The rows, type by type, and each row's place among the names."""
        rows = np.flatnonzero(kept)
        mentions = named[rows]
        documents = np.searchsorted(batch.text.starts, mentions["first"], side="right") - 1
        spans = records(
            MENTION, document=documents, **{name: mentions[name] for name in ("first", "last", "type")}
        )
        extents = extents_of(batch, self.index, spans)
        return Found(documents, extents, mentions["type"], mentions["concept"], logistic(odds[rows])), rows

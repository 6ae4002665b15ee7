"""What a stage's index and weights say of each word. It is worked out when the word is first met."""

import numpy as np

from jlink_fast.kinds.genes.leaning import weigh_leanings
from jlink_fast.kinds.name_table import NameTable
from jlink_fast.lattice.topic import weigh_topic_words
from jlink_fast.lexicon.dictionary import look_up_words
from jlink_fast.model.grounding import Grounds
from jlink_fast.templates.features import gather
from jlink_fast.templates.weighing import Weights, add_weights
from jlink_fast.templates.word import describe_words
from jlink_fast.text.tokenise import Text
from jlink_fast.text.words import WordTable

CACHED_NAMES = 170_000
_SPARE_ROWS = 1 << 18  # for a batch's matches, and for the tokens that they cover


class WordNotes:
    def __init__(self, grounds: Grounds, weights: Weights | None, table: WordTable) -> None:
        self._grounds, self._weights, self._table, self._known = grounds, weights, table, 0
        self.names = NameTable(CACHED_NAMES)  # whose keys hold the numbers of words
        # The sum of each word's weights in the proposer, and then spare rows.
        self.rows = np.empty(
            (len(table.words) + _SPARE_ROWS, weights.rows.shape[1] if weights else 0), np.int16
        )

    def noted(self, text: Text) -> Text:
        """The same tokens, with this stage's notes in their words."""
        known, count, table = self._known, len(text.words), self._table
        if text.spellings is not table.spellings:
            for own, shared in (
                (table.words, text.words),
                (table.traits, text.traits),
                (table.briefs, text.briefs),
            ):
                own[known:count].view(np.uint8)[:] = shared[known:].view(np.uint8)
            text = text._replace(
                words=table.words[:count], traits=table.traits[:count], briefs=table.briefs[:count]
            )
        if count > known:
            index = self._grounds.lexicon
            note_words(text, known, self._grounds)
            if self._weights:
                sink = gather(
                    describe_words, 48 * (count - known), text, index.dictionary, index.terms, known
                )
                self.rows[known:count] = 0
                add_weights(sink.features, self._weights, self.rows[known:])
            self._known = count
        return text


def note_words(text: Text, first: int, grounds: Grounds) -> None:
    """Looks up the distinct words from number `first` on."""
    index, _, rules = grounds
    look_up_words(text, first, index.dictionary, index.terms)
    weigh_leanings(text, first, index.terms, rules.thresholds.species_smoothing)
    if index.dictionary.has_usage:
        weigh_topic_words(text, first, index.terms)

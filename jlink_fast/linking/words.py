"""The words of a batch of names, with what the model's counts say of each."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from jlink_fast.lexicon.dictionary import ANNOTATED, ENGLISH, HELD, SEEN
from jlink_fast.lexicon.index import Index
from jlink_fast.runtime.strings import slice_strings
from jlink_fast.text.tokenise import Text, word_tokens

_MIN_DOCUMENTS = 3  # a word that so many hold is no slip of the finger
_MAX_SHARE_IN_MENTIONS = 0.2  # of an ordinary word


class Words(NamedTuple):
    tokens: np.ndarray
    names: np.ndarray  # the name that each is in
    starts: np.ndarray  # by name: its first word
    records: np.ndarray  # WORD
    text: Text
    is_attested: np.ndarray  # a dictionary or several documents have it
    is_ordinary: np.ndarray  # it is everyday language, as "cat" is and "CAT" is not

    @property
    def written(self) -> pa.Array:
        tokens = self.text.tokens.take(self.tokens)
        return slice_strings(self.text.data, tokens["start"], tokens["end"])

    @property
    def stems(self) -> pa.Array:
        return slice_strings(self.text.spellings, self.records["stem_start"], self.records["shape_start"])


def list_words(text: Text, index: Index) -> Words:
    """Each document is one name."""
    tokens = word_tokens(text)
    own, starts = text.words.take(text.tokens["word"][tokens]), np.searchsorted(tokens, text.starts)
    counts, is_english = index.terms.counts[own["counted"]], index.terms.usage[own["counted"], ENGLISH] > 0
    seen, annotated = counts[..., SEEN].max(axis=1), counts[..., ANNOTATED].sum(axis=1)
    is_seldom_a_name = (seen >= _MIN_DOCUMENTS) & (annotated < _MAX_SHARE_IN_MENTIONS * seen)
    return Words(
        tokens=tokens,
        names=np.repeat(np.arange(len(starts) - 1), starts[1:] - starts[:-1]),
        starts=starts,
        records=own,
        text=text,
        is_attested=is_english | (documents_with(index, own["counted"]) >= _MIN_DOCUMENTS),
        is_ordinary=(is_english | is_seldom_a_name) & ~own["all_capitals"],
    )


def documents_with(index: Index, rows: np.ndarray) -> np.ndarray:
    """How many documents hold each word, given its row of the counts."""
    return index.terms.counts[rows, :, SEEN].max(axis=1) + index.terms.usage[rows, HELD]

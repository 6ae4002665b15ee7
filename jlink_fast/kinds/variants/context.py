"""A document's variant mentions, with what stands around them."""

import functools
import re
from typing import NamedTuple

from jlink_fast.kinds.variants.reading import Reading

REACH = 80  # bytes on each side of a mention


class Mention(NamedTuple):
    text: bytes
    reading: Reading
    before: bytes
    after: bytes
    follows_gene: bool = False
    is_listed_as_cells: bool = False  # in the vocabulary of cell lines, or beside one in the text


class Document:
    """Each question about the whole text is answered once, and only if it is asked."""

    def __init__(self, text: bytes, mentions: list[Mention]) -> None:
        self.text, self.mentions = text, mentions
        self._answers: dict[re.Pattern[bytes], bool] = {}

    def says(self, words: re.Pattern[bytes]) -> bool:
        """The pattern is in small letters."""
        if words not in self._answers:
            self._answers[words] = bool(words.search(self._in_small_letters))
        return self._answers[words]

    @functools.cached_property
    def _in_small_letters(self) -> bytes:
        return self.text.lower()

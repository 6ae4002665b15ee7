"""A mention's offsets in the text as the user gave it."""

import numpy as np

from jlink_fast.kinds.variants.widening import widen_variant
from jlink_fast.lexicon.dictionary import Dictionary
from jlink_fast.lexicon.index import Index
from jlink_fast.runtime.hashing import MISSING
from jlink_fast.runtime.instructions import LOOKAHEAD
from jlink_fast.runtime.jit import Record, boolean, helper, int64, kernel, record, subroutine
from jlink_fast.runtime.strings import count_characters
from jlink_fast.text.batch import Batch
from jlink_fast.text.pasted import MAX_TAG_BYTES, given_position
from jlink_fast.text.tokenise import Text, count_unmatched, prefetch_token, prefetch_word
from jlink_fast.text.words import is_closing, is_opening

_MAX_ELEMENTS_OF_AN_ION = 2  # before its first digit, as in "NH4+". "HIV+" is spelled in elements by chance.

# In bytes, in characters and in tokens.
EXTENT = record(
    start=np.int64, end=np.int64, start_char=np.int32, end_char=np.int32, first=np.int32, last=np.int32
)


@kernel
def _measure_extents(
    data: np.ndarray,
    offsets: np.ndarray,
    text: Text,
    dictionary: Dictionary,
    spans: np.ndarray,
    extents: np.ndarray,
) -> None:
    """Byte and code-point offsets. A span takes in the brackets that it needs: "[3H]-naloxone".

    An ion's sign belongs to its mention, as in "Ca2+".
    """
    document, position, characters = MISSING, 0, 0
    for number, span in enumerate(spans):
        prefetch_token(text, int64(spans[min(number + LOOKAHEAD, len(spans) - 1)].first))
        prefetch_word(text, int64(spans[min(number + LOOKAHEAD // 2, len(spans) - 1)].first))
        start, end = int64(text.tokens[span.first].start), int64(text.tokens[span.last].end)
        kind = dictionary.types[span.type]
        if kind.is_plain:
            end += _is_charge(text, span)
        cleaned_size = end - start
        start = given_position(text.edits, start, boolean(False))
        end = given_position(text.edits, end, boolean(True))
        if end - start > cleaned_size:
            start, end = _with_whole_tags(
                data, start, end, offsets[span.document], offsets[span.document + 1]
            )
        closed, opened = count_unmatched(text, span)
        if kind.is_variant:
            start, end = widen_variant(data, start, end, offsets[span.document], offsets[span.document + 1])
            closed = opened = 0
        while closed and start > offsets[span.document] and is_opening(data[start - 1]):
            start, closed = start - 1, closed - 1
        while opened and end < offsets[span.document + 1] and is_closing(data[end]):
            end, opened = end + 1, opened - 1
        if span.document != document or start < position:
            document, position, characters = span.document, offsets[span.document], 0
        extent = extents[number]
        extent.start, extent.end, extent.first, extent.last = start, end, span.first, span.last
        extent.start_char = characters + count_characters(data[position:start])
        extent.end_char = extent.start_char + count_characters(data[start:end])
        position, characters = start, extent.start_char


@helper
def _is_charge(text: Text, span: Record) -> bool:
    after, elements = text.tokens[span.last + 1], text.words[text.tokens[span.first].word].elements
    if after.word == 0 or after.start == after.end or not 0 < elements <= _MAX_ELEMENTS_OF_AN_ION:
        return False
    is_sum = after.end == after.start + 1 and text.tokens[span.last + 2].word != 0  # as in "Na+K"
    return after.start == text.tokens[span.last].end and text.data[after.start] == ord("+") and not is_sum


@subroutine
def _with_whole_tags(data: np.ndarray, start: int, end: int, low: int, high: int) -> tuple[int, int]:
    """Takes in the other half of a pair of tags, as in "vitamin B<sub>12</sub>" and "<sup>18</sup>F"."""
    opened = closed = 0
    for position in range(start, end - 1):
        if data[position] == ord("<"):
            is_closing_tag = data[position + 1] == ord("/")
            closed += is_closing_tag and not opened
            opened = max(opened - 1, 0) if is_closing_tag else opened + 1
    while opened and end + 1 < high and data[end] == ord("<") and data[end + 1] == ord("/"):
        opened -= 1
        for position in range(end, min(end + MAX_TAG_BYTES, high)):
            if data[position] == ord(">"):
                end = position + 1
                break
    while closed and start > low and data[start - 1] == ord(">"):
        closed -= 1
        for position in range(start - 1, max(start - MAX_TAG_BYTES, low) - 1, -1):
            if data[position] == ord("<"):
                start = position
                break
    return start, end


def extents_of(batch: Batch, index: Index, mentions: np.ndarray) -> np.ndarray:
    """`mentions` are MENTION records."""
    extents = np.empty(len(mentions), EXTENT)
    _measure_extents(batch.data, batch.offsets, batch.text, index.dictionary, mentions, extents)
    return extents

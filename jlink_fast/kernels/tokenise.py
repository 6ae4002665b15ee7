"""Text to tokens that keep their byte offsets.

A word is a run of letters, a run of digits or one Greek letter. What lies between two words is a gap
token, unless it is only white space in running text. Names are matched on words alone, which is the paper's
cleaning; gaps remain as evidence. A possessive "'s" belongs to the gap.
"""

from typing import NamedTuple

import numpy as np

from jlink_fast.kernels.characters import DIGIT, GREEK, LOWER, MARK, PUNCTUATION, UPPER, read_character
from jlink_fast.kernels.hashing import BYTE_BASE, MISSING, ZERO, find, find_or_add, mix, pair_key, polynomial
from jlink_fast.kernels.jit import FULL, Key, boolean, helper, int64, kernel, record, unsigned
from jlink_fast.kernels.references import by_reference
from jlink_fast.kernels.words import WordTable, add_word, empty_word_table, has_room

TOKENISER_VERSION = 1
_SHORT_LINE_BYTES = 36
EDGE = 4  # edge tokens around every document, so that looking at neighbours needs no bounds test

TOKEN = record(word=np.int32, start=np.int32, end=np.int32)


@by_reference
class Text(NamedTuple):
    """A tokenised batch. Document d has the tokens from `starts[d]` to `starts[d + 1] - EDGE`."""

    tokens: np.ndarray
    starts: np.ndarray
    words: np.ndarray
    traits: np.ndarray
    briefs: np.ndarray
    spellings: np.ndarray


def tokenise(
    data: np.ndarray, offsets: np.ndarray, characters: np.ndarray, table: WordTable
) -> tuple[Text, WordTable]:
    """The tokens, and the word table that they refer to: `table`, or a fresh one if that filled up."""
    tokens = np.empty(2 * len(data) + (EDGE + 1) * len(offsets), TOKEN)
    starts = np.empty(len(offsets), np.int64)
    while True:
        was_fresh = table.size[0] == 0
        count = _split_documents(data, offsets, characters, table, tokens, starts)
        if count != FULL:
            by_word = (each[: table.size[0]] for each in (table.words, table.traits, table.briefs))
            words, traits, briefs = by_word
            return Text(tokens[:count], starts, words, traits, briefs, table.spellings), table
        table = empty_word_table(len(table.words) * (4 if was_fresh else 1))


@helper
def traits_at(text: Text, token: int) -> int:
    return int64(text.traits[unsigned(text.tokens[unsigned(token)].word)])


@helper
def number_of(text: Text, token: int) -> int:
    """The value of a word of up to three digits, or MISSING."""
    word, value = text.words[text.tokens[token].word], 0
    if word.is_gap or word.letters or word.stem_start - word.cleaned_start > 3:
        return MISSING
    for position in range(word.cleaned_start, word.stem_start):
        value = 10 * value + text.spellings[position] - ord("0")
    return value


@kernel
def _split_documents(
    data: np.ndarray,
    offsets: np.ndarray,
    characters: np.ndarray,
    table: WordTable,
    tokens: np.ndarray,
    starts: np.ndarray,
) -> int:
    if table.size[0] == 0:
        add_word(table, data[:0], boolean(True), characters)
    count = 0
    for document in range(len(offsets)):
        position = offsets[document]
        for _ in range(EDGE):
            tokens[count].word, tokens[count].start, tokens[count].end = 0, position, position
            count += 1
        starts[document] = count
        end = offsets[min(document + 1, len(offsets) - 1)]
        in_gap, after_word = True, False
        while position < end:
            start = position
            if (
                in_gap
                and data[unsigned(position)] == ord(" ")
                and position + 1 < end
                and _is_letter(data[unsigned(position + 1)])
            ):
                start = position = position + 1  # the commonest gap, taken without a look at the table
                in_gap = False
            if in_gap:
                position, visible = _scan_gap(data, start, end, after_word, characters)
                if not visible and after_word and position < end:
                    visible = _breaks_line(data, offsets[document], start, position)
                if not visible and (position > start or not after_word):
                    in_gap = False
                    continue
                key = pair_key(
                    polynomial(data, start, position), position - start
                )  # NULs add nothing to a sum
            else:
                position, key = _scan_word(data, start, end, characters)
            key = mix(key)
            word = find(table.slots, key)
            if word == MISSING:
                if not has_room(table, position - start):
                    return FULL
                word = find_or_add(table.slots, key, table.size[0])
                add_word(table, data[start:position], in_gap, characters)
            token = tokens[unsigned(count)]
            token.word, token.start, token.end = word, start, position
            count += 1
            in_gap, after_word = not in_gap, True
    return count


@helper
def _is_letter(byte: int) -> bool:
    return unsigned((byte | 0x20) - ord("a")) < unsigned(26)


@helper
def _scan_gap(
    data: np.ndarray, start: int, end: int, after_word: bool, characters: np.ndarray
) -> tuple[int, bool]:
    """Where the gap ends, and whether it holds more than white space."""
    position, visible = start, False
    while position < end:
        character, following = read_character(data, position, characters)
        if DIGIT <= character.kind <= UPPER:
            break
        if character.kind == PUNCTUATION:
            visible = True
            if after_word and position == start and character.cleaned == ord("'"):
                following += _is_lone_s(data, following, end, characters)
        position = following
    return position, visible


@helper
def _breaks_line(data: np.ndarray, document_start: int, start: int, end: int) -> bool:
    """Whether white space parts cells, paragraphs, or the short lines of a list. Wrapped prose runs on."""
    breaks = 0
    for position in range(start, end):
        breaks += (data[position] == ord("\n")) + 2 * (data[position] == ord("\t"))
    if breaks != 1:
        return breaks > 1
    for position in range(start - 1, start - 1 - _SHORT_LINE_BYTES, -1):
        if position < document_start or data[position] == ord("\n"):
            return True
    return False


@helper
def _is_lone_s(data: np.ndarray, position: int, end: int, characters: np.ndarray) -> bool:
    if position == end or data[position] | 0x20 != ord("s"):
        return False
    return position + 1 == end or read_character(data, position + 1, characters)[0].kind <= PUNCTUATION


@helper
def _scan_word(data: np.ndarray, start: int, end: int, characters: np.ndarray) -> tuple[int, Key]:
    """Where the word ends, and the polynomial of its bytes."""
    position, key = start, ZERO
    while position < end and _is_letter(data[unsigned(position)]):
        key = key * BYTE_BASE + np.uint64(data[unsigned(position)])
        position += 1
    if position > start and (position == end or data[unsigned(position)] < 0x80):
        return position, key
    first, position = read_character(data, start, characters)
    key = polynomial(data, start, position)
    is_letters = first.kind >= LOWER
    while position < end and first.kind != GREEK:
        character, following = read_character(data, position, characters)
        if not (LOWER <= character.kind <= MARK if is_letters else character.kind == DIGIT):
            break
        while position < following:
            key = key * BYTE_BASE + np.uint64(data[position])
            position += 1
    return position, key

"""Text to tokens that keep their byte offsets.

A word is a run of letters, a run of digits or one Greek letter. What lies between two words is a gap
token, unless it is only white space in running text. Names are matched on words alone, which is the paper's
cleaning; gaps remain as evidence. A possessive "'s" belongs to the gap.
"""

from typing import NamedTuple

import numpy as np

from jlink_fast.runtime.arrays import longest_range
from jlink_fast.runtime.hashing import (
    BYTE_BASE,
    MISSING,
    ONE,
    ZERO,
    find,
    find_or_add,
    mix,
    pair_key,
    polynomial,
    prefetch_key,
)
from jlink_fast.runtime.instructions import LOOKAHEAD, load_eight, prefetch, trailing_zeros
from jlink_fast.runtime.jit import (
    FULL,
    Key,
    Record,
    boolean,
    helper,
    int64,
    kernel,
    record,
    subroutine,
    unsigned,
)
from jlink_fast.runtime.references import by_reference
from jlink_fast.runtime.static_table import EMPTY_STATIC_TABLE
from jlink_fast.text.characters import DIGIT, GREEK, LOWER, MARK, PUNCTUATION, UPPER, read_character
from jlink_fast.text.language import Language
from jlink_fast.text.pasted import clean_text
from jlink_fast.text.words import IS_GAP, WordTable, add_word, empty_word_table, has_room

_SHORT_LINE_BYTES = 36
EDGE = 4  # edge tokens around every document, so that looking at neighbours needs no bounds test

_EACH_BYTE, _TOP_BITS = np.uint64(0x0101010101010101), np.uint64(0x8080808080808080)
_FIRST_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)

_NO_BREAKS = np.empty(0, np.int64)
_IS_AMINO_ACID = np.isin(np.arange(256), list(b"ACDEFGHIKLMNPQRSTVWYX"))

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
    data: np.ndarray  # the cleaned bytes, which the tokens index
    edits: np.ndarray  # from the given bytes to those


def tokenise(
    data: np.ndarray,
    offsets: np.ndarray,
    language: Language,
    table: WordTable,
    stems: np.ndarray = EMPTY_STATIC_TABLE,
    breaks: np.ndarray = _NO_BREAKS,
) -> tuple[Text, WordTable]:
    """The tokens, and the word table that they refer to: `table`, or a fresh one if that filled up.

    `stems` is a table of the known stems, by which words that are broken at a line's end are joined. `breaks`
    are sorted bytes within the documents. Each gets edge tokens, which no name or span runs across.
    """
    places = offsets.searchsorted(breaks)
    bounds = np.insert(offsets, places, breaks) if len(breaks) else offsets
    data, bounds, edits = clean_text(data, bounds, language, stems)
    tokens, starts, keys = _split(data, bounds, language)
    if len(breaks):
        starts = np.delete(starts, places + np.arange(len(breaks)))
    while True:
        was_fresh = table.size[0] == 0
        if _number_words(data, language, table, keys, tokens) != FULL:
            by_word = (each[: table.size[0]] for each in (table.words, table.traits, table.briefs))
            words, traits, briefs = by_word
            return Text(tokens, starts, words, traits, briefs, table.spellings, data, edits), table
        table = empty_word_table(len(table.words) * (4 if was_fresh else 1))


def _split(
    data: np.ndarray, offsets: np.ndarray, language: Language
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Prose has a token for every five bytes, and no text has more than two for each."""
    usual, starts = len(data) // 4 + 2 * longest_range(offsets), np.empty(len(offsets), np.int64)
    for room in (usual, 2 * len(data)):
        size = room + (EDGE + 1) * len(offsets)
        tokens, keys = np.empty(size, TOKEN), np.empty(size, np.uint64)
        if (count := _split_documents(data, offsets, language, tokens, starts, keys)) != FULL:
            break
    return tokens[:count], starts, keys


def word_tokens(text: Text) -> np.ndarray:
    """The tokens that are no gaps."""
    return (text.traits.take(text.tokens["word"]) & IS_GAP == 0).nonzero()[0]


@helper
def traits_at(text: Text, token: int) -> int:
    return int64(text.traits[text.tokens[token].word])


@helper
def is_empty_gap(text: Text, token: int) -> bool:
    """Whether the token only parts the letters and the digits of one word, as in "IL6"."""
    return text.tokens[token].word != 0 and text.tokens[token].start == text.tokens[token].end


@helper
def is_inside_a_word(text: Text, first: int, last: int) -> bool:
    return is_empty_gap(text, first - 1) or is_empty_gap(text, last + 1)


@helper
def prefetch_token(text: Text, token: int) -> None:
    """Some steps before `prefetch_word`, which has to read the token."""
    prefetch(text.tokens, token)


@helper
def prefetch_word(text: Text, token: int) -> None:
    prefetch(text.words, int64(text.tokens[token].word))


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
    language: Language,
    tokens: np.ndarray,
    starts: np.ndarray,
    keys: np.ndarray,
) -> int:
    """Gives each token its extent, and the key of its bytes, which is 0 for an edge and odd for a gap.

    Returns their number, or FULL.
    """
    count, characters = 0, language.characters
    for document in range(len(offsets)):
        position, end = offsets[document], offsets[min(document + 1, len(offsets) - 1)]
        if count + EDGE + 1 + 2 * (end - position) > len(tokens):
            return FULL
        for _ in range(EDGE):
            keys[count], tokens[count].start, tokens[count].end = ZERO, position, position
            count += 1
        starts[document] = count
        in_gap, after_word = True, False
        while position < end:
            start = position
            if (
                in_gap
                and data[position] == ord(" ")
                and position + 1 < end
                and _is_letter(data[position + 1])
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
                # The length is hashed too, because leading NULs do not change the polynomial.
                key = pair_key(polynomial(data, start, position), position - start)
            else:
                position, key = _scan_word(data, start, end, characters)
                is_before_digit = position < end and unsigned(data[position] - ord("0")) < unsigned(10)
                if is_before_digit and _ends_in_variant(data, start, position, end):
                    position, key = _scan_word(data, start, position - 1, characters)
            keys[count] = mix(key) << ONE | np.uint64(in_gap)
            tokens[count].start, tokens[count].end = start, position
            count += 1
            in_gap, after_word = not in_gap, True
    return count


@kernel
def _number_words(
    data: np.ndarray, language: Language, table: WordTable, keys: np.ndarray, tokens: np.ndarray
) -> int:
    """Gives each token the number of its word, and adds new words to the table. Returns FULL if
    it fills up.
    """
    if table.size[0] == 0:
        add_word(table, data[:0], boolean(True), language)
        find_or_add(table.slots, ZERO, int64(0))
    for number, token in enumerate(tokens):
        prefetch_key(table.slots, keys[min(number + 2 * LOOKAHEAD, len(tokens) - 1)] >> ONE)
        token.word = find(table.slots, keys[number] >> ONE)
        if token.word == MISSING:
            if not has_room(table, token.end - token.start):
                return FULL
            token.word = find_or_add(table.slots, keys[number] >> ONE, table.size[0])
            add_word(table, data[token.start : token.end], keys[number] & ONE == ONE, language)
    return 0


@subroutine
def _ends_in_variant(data: np.ndarray, start: int, digits: int, end: int) -> bool:
    """Whether a word's last letter may start a protein change, as in "BRAFV600E".

    That letter becomes a word of its own. Names are matched without separators, so "CCDC88A" still is one.
    """
    position = digits
    while position < min(end, digits + 4) and ord("0") <= data[position] <= ord("9"):
        position += 1
    is_marked = digits - start == 3 and data[start + 1] >= ord("a")  # as in "rtM204I"
    if (
        (digits - start < 4 and not is_marked)
        or position - digits < 2
        or position == end
        or not _IS_AMINO_ACID[data[digits - 1]]
    ):
        return False
    is_last = position + 1 == end or not (
        _is_letter(data[position + 1]) or ord("0") <= data[position + 1] <= ord("9")
    )
    return is_last and _IS_AMINO_ACID[data[position]] and data[digits - 2] < 0x80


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
def _read_eight(data: np.ndarray, position: int, end: int) -> Key:
    """Eight bytes as one number, with zeros in place of those from `end` on."""
    if position + 8 <= end:
        return load_eight(data, position)
    value = ZERO
    for own in range(end - 1, position - 1, -1):
        value = value << np.uint64(8) | np.uint64(data[own])
    return value


@helper
def _count_letters(eight: Key) -> int:
    """How many ASCII letters eight bytes start with.

    All eight are compared at once: adding 0x80 - bound to a byte sets its top bit if it reaches the bound.
    """
    small = (eight | _EACH_BYTE * np.uint64(0x20)) & ~_TOP_BITS
    from_a = small + _EACH_BYTE * np.uint64(0x80 - ord("a"))
    past_z = small + _EACH_BYTE * np.uint64(0x7F - ord("z"))
    return int64(trailing_zeros((~from_a | past_z | eight) & _TOP_BITS)) >> 3


@helper
def _scan_word(data: np.ndarray, start: int, end: int, characters: np.ndarray) -> tuple[int, Key]:
    """Where the word ends, and a key of its bytes."""
    # Most words are under 16 ASCII letters. They are read without a loop, because the CPU cannot
    # predict where a word ends.
    low, high = _read_eight(data, start, end), _read_eight(data, start + 8, end)
    in_low = _count_letters(low)
    in_high = _count_letters(high) * (in_low == 8)
    position = start + in_low + in_high
    if 0 < position - start < 16 and (position == end or data[position] < 0x80):
        return position, (low & _FIRST_BYTES[in_low]) + mix(high & _FIRST_BYTES[in_high])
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


@helper
def count_unmatched(text: Text, span: Record) -> tuple[int, int]:
    """Brackets that the span closes without opening, and opens without closing."""
    closed = opened = 0
    for token in range(span.first + 1, span.last):
        word = text.words[text.tokens[token].word]
        closed += max(word.closed - opened, 0)
        opened = max(opened - word.closed, 0) + word.opened
    return closed, opened

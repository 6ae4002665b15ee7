"""The table of distinct tokens: each is cleaned, stemmed and shaped once, when it is first met."""

from typing import NamedTuple

import numpy as np

from jlink_fast.runtime.hashing import BYTE_BASE, ONE, empty_table, mix, polynomial, word_key
from jlink_fast.runtime.jit import Record, helper, int64, record, subroutine
from jlink_fast.runtime.references import by_reference
from jlink_fast.text.characters import GREEK, LOWER, SPACE, UPPER, Character, read_character
from jlink_fast.text.folding import write_folded
from jlink_fast.text.language import (
    FIRST_SPECIES,
    INTERACTION,
    NEVER_LAST,
    NO_CUE,
    SELDOM_LAST,
    SPECIES_IN_CAPITALS,
    STOP,
    Language,
    cue_of,
    lists_of,
)
from jlink_fast.text.spelling import (
    MAX_ACRONYM_LETTERS,
    count_elements,
    reduce_to_stem,
    write_shape,
)

_MAX_GAP_BYTES = 5
_ENDS_SENTENCES = np.isin(np.arange(256), list(b".?!\n]"))
_TAKES_ES = np.isin(np.arange(256), list(b"hiosx"))

WORD = record(
    stem_key=np.uint64,
    stem_polynomial=np.uint64,
    stem_power=np.uint64,  # BYTE_BASE ^ the stem's length
    folded_polynomial=np.uint64,
    folded_power=np.uint64,
    # Three strings in `spellings`, one after another: the cleaned token, its stem and its shape.
    cleaned_start=np.int32,
    stem_start=np.int32,
    shape_start=np.int32,
    shape_end=np.int32,
    letters=np.int32,
    counted=np.int32,  # its row of the counts of words; row 0 is all zeros
    node=np.int32,  # the dictionary's answer for this word alone
    term=np.int32,  # likewise
    cue=np.int8,
    stem_lists=np.uint8,  # the model's word lists that hold its stem
    mark=np.uint8,  # a gap's first character that is not white space
    is_code=np.bool_,  # a number, a Greek letter, or one or two letters
    acronym_size=np.int8,  # what it adds to the length that an acronym may have
    elements=np.int8,
    is_plural=np.bool_,
    has_final_e=np.bool_,  # in the singular
    is_ordinary=np.bool_,  # an English word, or one that PubMed often writes in lower case
    is_gap=np.bool_,
    is_stop=np.bool_,
    is_never_last=np.bool_,  # an abbreviation, whose full stop ends no sentence
    is_seldom_last=np.bool_,
    has_capital=np.bool_,
    all_capitals=np.bool_,  # a plural "s" is ignored; also true of digits
    has_space=np.bool_,
    opened=np.int8,  # brackets that a gap leaves open
    closed=np.int8,  # brackets of earlier text that it closes
)


# The few fields that are read for every token, kept apart so that they stay in the CPU's cache.
BRIEF = record(
    stem_polynomial=np.uint64,
    stem_power=np.uint64,
    leaning=np.float32,
    topics=(np.int16, 2),  # its votes that a document is about molecules and about diseases
    name=np.int32,  # the known name that the word is by itself, or MISSING
    initial=np.uint8,  # its stem's first byte
)
# A word's traits, as bits. A digit counts as a capital. A notable word is a species, a keyword of
# interaction, or the possible start of a place on a chromosome.
IS_GAP, IS_GLUE, HAS_CAPITAL, MAY_DEFINE, IS_NAME, STARTS_NAME, MAY_END_SENTENCE, IS_NOTABLE = (
    1 << bit for bit in range(8)
)
BEARS_ON_SENTENCES = 1 << 8  # a gap with a stop, a line's end or a bracket


@by_reference
class WordTable(NamedTuple):
    slots: np.ndarray
    words: np.ndarray
    traits: np.ndarray
    briefs: np.ndarray
    spellings: np.ndarray
    size: np.ndarray  # one element


def empty_word_table(capacity: int) -> WordTable:
    """An empty table. The tokeniser's first word, number 0, is the edge of a document."""
    words, spellings = np.zeros(capacity, WORD), np.zeros(32 * capacity, np.uint8)
    traits, briefs = np.zeros(capacity, np.uint16), np.zeros(capacity, BRIEF)
    return WordTable(empty_table(capacity), words, traits, briefs, spellings, np.zeros(1, np.int64))


@helper
def has_room(table: WordTable, token_bytes: int) -> bool:
    count = table.size[0]
    used = table.words[count - 1].shape_end if count else 0
    # Cleaning gives at most 4 bytes for each of the text's, and the stem as many again.
    return count < len(table.words) and used + 8 * token_bytes + 32 <= len(table.spellings)


@subroutine
def add_word(table: WordTable, token: np.ndarray, is_gap: bool, language: Language) -> None:
    count, spellings, characters = table.size[0], table.spellings, language.characters
    word = table.words[count]
    word.cleaned_start = table.words[count - 1].shape_end if count else 0
    word.is_gap = is_gap
    if is_gap:
        _clean_gap(word, token, characters, spellings)
        if count == 0:
            spellings[0] = ord("^")
        _copy_cleaned(word, spellings)
        word.shape_end = word.shape_start
    else:
        _clean_word(word, token, characters, spellings)
        _copy_cleaned(word, spellings)
        reduce_to_stem(word, spellings)
        write_shape(word, token, characters, spellings)
        _classify(word, spellings, language)
        word.elements = count_elements(token, language)
        word.is_plural = token[len(token) - 1] == ord("s") and spellings[word.shape_start - 1] != ord("s")
    word.has_final_e = _has_final_e(word, spellings)
    write_folded(word, spellings)
    word.stem_polynomial = polynomial(spellings, word.stem_start, word.shape_start)
    word.stem_key = mix(word.stem_polynomial)
    word.stem_power = ONE
    for _ in range(word.stem_start, word.shape_start):
        word.stem_power *= BYTE_BASE
    _part_numbers(word)
    table.briefs[count].stem_polynomial, table.briefs[count].stem_power = (
        word.stem_polynomial,
        word.stem_power,
    )
    table.briefs[count].initial, table.traits[count] = spellings[word.stem_start], _traits(word)
    for byte in token[: len(token) * is_gap]:
        table.traits[count] |= BEARS_ON_SENTENCES * (_ENDS_SENTENCES[byte] or word.opened + word.closed > 0)
    table.size[0] = count + 1


@helper
def _has_final_e(word: Record, spellings: np.ndarray) -> bool:
    final = word.stem_start - 1 - word.is_plural
    if final <= word.cleaned_start or spellings[final] != ord("e"):
        return False
    # The "e" of "viruses" belongs to the plural.
    return not (word.is_plural and _TAKES_ES[spellings[final - 1]])


@helper
def _part_numbers(word: Record) -> None:
    """Keys join words without separators. A NUL before each number keeps "miR-21-5" apart from "MIR215"."""
    if not word.is_gap and word.letters == 0:
        word.stem_power *= BYTE_BASE
        word.acronym_size = word.stem_start - word.cleaned_start > 1  # so that "Covid-19" is "COVID-19"
    if word.folded_power == BYTE_BASE and ord("0") <= word.folded_polynomial <= ord("9"):
        word.folded_power *= BYTE_BASE  # a digit, or a Roman numeral
    elif not word.is_gap and word.letters == 0:
        word.folded_power *= BYTE_BASE


@helper
def _classify(word: Record, spellings: np.ndarray, language: Language) -> None:
    """Finds the word in the model's word lists."""
    cleaned = word_key(spellings, int64(word.cleaned_start), int64(word.stem_start))
    lists, word.cue = lists_of(language, cleaned), cue_of(language, cleaned)
    word.is_stop = lists & STOP != 0 and not word.all_capitals
    word.is_never_last, word.is_seldom_last = lists & NEVER_LAST != 0, lists & SELDOM_LAST != 0
    is_acronym = word.all_capitals and word.letters <= MAX_ACRONYM_LETTERS
    if word.cue >= FIRST_SPECIES and is_acronym and not lists & SPECIES_IN_CAPITALS:
        word.cue = NO_CUE
    word.stem_lists = lists_of(language, word_key(spellings, int64(word.stem_start), int64(word.shape_start)))


@helper
def _traits(word: Record) -> int:
    """The word's traits, except IS_NAME and STARTS_NAME, which `look_up_words` adds."""
    if not word.is_gap:
        is_notable = (
            word.cue >= FIRST_SPECIES
            or word.cue == INTERACTION
            or (word.is_code and word.all_capitals)
            or (word.has_capital and word.letters == 2)
        )
        return HAS_CAPITAL * (word.has_capital or word.all_capitals) | IS_NOTABLE * is_notable
    mark, traits = word.mark, IS_GAP | IS_GLUE * (not word.has_space)
    if word.opened or mark == ord(":") or mark == ord("=") or parts_items(word):
        traits |= MAY_DEFINE
    if word.has_space and (mark == ord(".") or mark == ord("?") or mark == ord("!")):
        traits |= MAY_END_SENTENCE
    return traits


@helper
def parts_items(gap: Record) -> bool:
    return gap.has_space and (gap.mark == ord(";") or gap.mark == ord(","))


@helper
def _write_cleaned(character: Character, spellings: np.ndarray, end: int) -> int:
    remaining = character.cleaned
    while remaining:
        spellings[end] = remaining & np.uint64(0xFF)
        remaining >>= np.uint64(8)
        end += 1
    return end


@helper
def _copy_cleaned(word: Record, spellings: np.ndarray) -> None:
    length = word.stem_start - word.cleaned_start
    for offset in range(length):
        spellings[word.stem_start + offset] = spellings[word.cleaned_start + offset]
    word.shape_start = word.stem_start + length


@helper
def _clean_gap(word: Record, token: np.ndarray, characters: np.ndarray, spellings: np.ndarray) -> None:
    """The gap's first characters, with "_" for white space and "~" for a gap of nothing ("IL6")."""
    position, end, after_space = 0, int64(word.cleaned_start), False
    while position < len(token):
        character, position = read_character(token, position, characters)
        is_space = character.kind == SPACE
        if end - word.cleaned_start < _MAX_GAP_BYTES and not (is_space and after_space):
            end = _write_cleaned(character, spellings, end)
        after_space = is_space
        word.has_space |= is_space
        if not (is_space or word.mark):
            word.mark = character.cleaned & np.uint64(0xFF)
        if is_opening(character.cleaned):
            word.opened = min(word.opened + 1, 9)
        elif is_closing(character.cleaned):
            if word.opened:
                word.opened -= 1
            else:
                word.closed = min(word.closed + 1, 9)
    if word.has_space and not word.mark:  # the end of a line or a cell, which reads as a comma
        spellings[word.cleaned_start], spellings[word.cleaned_start + 1] = ord(","), ord("_")
        word.mark, end = ord(","), word.cleaned_start + 2
    if end == word.cleaned_start:
        spellings[end] = ord("~")
        end += 1
    word.stem_start = end


@helper
def is_opening(byte: int) -> bool:
    return byte == ord("(") or byte == ord("[") or byte == ord("{")


@helper
def is_closing(byte: int) -> bool:
    return byte == ord(")") or byte == ord("]") or byte == ord("}")


@helper
def _clean_word(word: Record, token: np.ndarray, characters: np.ndarray, spellings: np.ndarray) -> None:
    position, end, capitals, small = 0, int64(word.cleaned_start), 0, 0
    while position < len(token):
        character, position = read_character(token, position, characters)
        end = _write_cleaned(character, spellings, end)
        capitals += character.kind == UPPER
        small += character.kind == LOWER or character.kind == GREEK
    if capitals >= 2 and small == 1 and token[len(token) - 1] == ord("s"):
        small = 0
        end -= 1
    word.stem_start = end
    word.letters = capitals + small
    word.acronym_size = min(word.letters, 100)
    word.has_capital = capitals > 0
    word.all_capitals = small == 0

"""Where a text may name a variant, and the bytes and lexemes of a span that does."""

import numpy as np

from jlink_fast.kinds.variants.automaton import DEAD, START, build_automaton
from jlink_fast.kinds.variants.lexemes import LEXEME, OTHER, is_ordinary_word, read_lexeme
from jlink_fast.kinds.variants.widening import widen_variant
from jlink_fast.runtime.jit import FULL, Record, collect, helper, int64, kernel, record, subroutine
from jlink_fast.text.tokenise import EDGE, Text, traits_at
from jlink_fast.text.words import IS_GAP

VARIANT_MATCH = record(first=np.int32, last=np.int32, form=np.int32)
_MAX_WORDS = 20
# A token's note is the kind of its first lexeme and two flags, or 0 until the token is first met.
# A gap of nothing but white space and brackets has no lexeme, and gets the kind _BLANK.
_KIND_BITS = _BLANK = 63
_STARTS_NONE, _IS_ONE_LEXEME = 64, 128


def find_variants(data: np.ndarray, text: Text) -> np.ndarray:
    """Every run of tokens that the grammar accepts, sorted by first and last token. They may overlap."""
    notes, lexemes = np.zeros(len(text.words), np.uint8), np.empty(1, LEXEME)
    guess = len(text.tokens) // 32
    return collect(_find_matches, VARIANT_MATCH, guess, data, text, *build_automaton(), notes, lexemes)


def widened_ranges(text: Text, spans: np.ndarray) -> np.ndarray:
    """In bytes: each span's start and end with the signs beside it, and its document's start and end."""
    tokens, following = text.tokens, np.searchsorted(text.starts, spans["first"], "right")
    ranges = np.empty((len(spans), 4), np.int64)
    ranges[:, 0], ranges[:, 1] = tokens["start"][spans["first"]], tokens["end"][spans["last"]]
    ranges[:, 2:] = tokens["start"][text.starts[following[:, None] - (1, 0)] - 1]
    _widen_ranges(text.data, ranges)
    return ranges


def lexemes_of(mention: bytes) -> np.ndarray:
    lexemes = np.empty(len(mention), LEXEME)
    return lexemes[: _read_lexemes(np.frombuffer(mention, np.uint8), lexemes)]


@kernel
def _widen_ranges(data: np.ndarray, ranges: np.ndarray) -> None:
    """In place. A row is a start, an end, and its document's two."""
    for row in range(len(ranges)):
        start, end = widen_variant(data, ranges[row, 0], ranges[row, 1], ranges[row, 2], ranges[row, 3])
        ranges[row, 0], ranges[row, 1] = start, end


@kernel
def _read_lexemes(data: np.ndarray, lexemes: np.ndarray) -> int:
    """Fills `lexemes`, which has an element for each byte, and returns the count."""
    position, count = int64(0), 0
    while position < len(data):
        read_lexeme(data, position, len(data), lexemes[count])
        position = lexemes[count].end
        count += lexemes[count].start < len(data)
    return count


@kernel
def _find_matches(
    data: np.ndarray,
    text: Text,
    steps: np.ndarray,
    forms: np.ndarray,
    notes: np.ndarray,
    lexemes: np.ndarray,
    matches: np.ndarray,
) -> int:
    """Runs the automaton from each word. `notes` has an element for each distinct token."""
    count, lexeme = int64(0), lexemes[0]
    for document in range(len(text.starts) - 1):
        edge = text.starts[document + 1] - EDGE
        end = int64(text.tokens[edge].start)
        for first in range(text.starts[document], edge):
            if notes[text.tokens[first].word] & _STARTS_NONE:
                continue
            if not _may_start(data, text, steps, notes, first, lexeme):
                continue
            if count + _MAX_WORDS > len(matches):
                return FULL
            count = _match_from(data, text, steps, forms, first, end, lexeme, matches, count)
    return count


@helper
def _may_start(
    data: np.ndarray, text: Text, steps: np.ndarray, notes: np.ndarray, first: int, lexeme: Record
) -> bool:
    """Takes the automaton's first two steps from the notes. That rules out most numbers without reading."""
    own = notes[text.tokens[first].word] or _take_note(data, text, steps, notes, first, lexeme)
    if own & _STARTS_NONE or not own & _IS_ONE_LEXEME:
        return not own & _STARTS_NONE
    state = steps[START, 2 * (own & _KIND_BITS)]
    for token in range(first + 1, first + 3):
        note = notes[text.tokens[token].word] or _take_note(data, text, steps, notes, token, lexeme)
        if note & _KIND_BITS != _BLANK:
            return steps[state, 2 * (note & _KIND_BITS)] != DEAD
    return False


@subroutine
def _take_note(
    data: np.ndarray, text: Text, steps: np.ndarray, notes: np.ndarray, token: int, lexeme: Record
) -> int:
    start, end = int64(text.tokens[token].start), int64(text.tokens[token].end)
    is_gap, note = traits_at(text, token) & IS_GAP, OTHER | _STARTS_NONE
    if is_gap or not is_ordinary_word(data, start, end):
        read_lexeme(data, start, end, lexeme)
        note = _BLANK if lexeme.start == end else lexeme.kind | _IS_ONE_LEXEME * (lexeme.end == end)
        if is_gap or steps[START, 2 * lexeme.kind] == DEAD:
            note |= _STARTS_NONE
    notes[text.tokens[token].word] = note
    return note


@helper
def _match_from(
    data: np.ndarray,
    text: Text,
    steps: np.ndarray,
    forms: np.ndarray,
    first: int,
    end: int,
    lexeme: Record,
    matches: np.ndarray,
    count: int,
) -> int:
    """Appends the matches that start at one token, and returns the new count."""
    state, position = int64(START), int64(text.tokens[first].start)
    last, following, words = first, first + 1, 1
    while True:
        read_lexeme(data, position, end, lexeme)
        state, position = int64(steps[state, 2 * lexeme.kind + lexeme.is_spaced]), lexeme.end
        if state == DEAD:
            return count
        if forms[state] == 0:
            continue
        while text.tokens[following].start < position:
            if not traits_at(text, following) & IS_GAP:
                last, words = following, words + 1
            following += 1
        if words > _MAX_WORDS:
            return count
        if text.tokens[last].end <= position:
            # "R97*" has the same words as "R97", and takes its place.
            if count == 0 or matches[count - 1].first != first or matches[count - 1].last != last:
                count += 1
            match = matches[count - 1]
            match.first, match.last, match.form = first, last, forms[state]

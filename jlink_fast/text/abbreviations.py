"""Definitions of short forms, aligned with their long forms as Schwartz and Hearst do.

"long form (SF)" counts even if the letters do not align. These count only if they do: "long form(SF)",
"long form (hereafter SF)", "(long form; SF)", "long form, or SF,", "SF (long form)" and "SF: long form;".
"""

import numpy as np

from jlink_fast.runtime.hashing import MISSING
from jlink_fast.runtime.jit import FULL, Record, collect, helper, int64, kernel, record, subroutine
from jlink_fast.text.keys import name_key, read_run
from jlink_fast.text.language import CONJUNCTION, DEFINING
from jlink_fast.text.tokenise import EDGE, Text, traits_at
from jlink_fast.text.words import (
    HAS_CAPITAL,
    IS_GAP,
    IS_GLUE,
    MAY_DEFINE,
    is_closing,
    is_opening,
    parts_items,
)

MAX_SHORT_FORM_WORDS = 4
_MAX_LONG_FORM_WORDS = 12
_MAX_SHORT_FORM_BYTES = 12
_MAX_DEFINING_WORDS = 4
_MAX_WORD_BYTES = 100

DEFINITION = record(
    key=np.uint64,  # of the short form
    document=np.int32,
    short_first=np.int32,
    short_last=np.int32,
    long_first=np.int32,  # MISSING when the letters do not align, as in "doxorubicin (ADR)"
    long_last=np.int32,
    aligned_last=np.int32,  # the last token that lends a letter: "6" of "interleukin-6 gene (IL6)"
    long_match=np.int32,  # the longest known name that ends there; `look_up` fills it in
)


def list_definitions(text: Text) -> np.ndarray:
    return collect(_find_definitions, DEFINITION, len(text.tokens) // 32, text)


@kernel
def _find_definitions(text: Text, definitions: np.ndarray) -> int:
    """Lists the short forms that each document defines. Returns their number, or FULL."""
    count = 0
    for document in range(len(text.starts) - 1):
        for token in range(text.starts[document] + 1, text.starts[document + 1] - EDGE - 1):
            if not traits_at(text, token) & MAY_DEFINE:
                continue
            if not _has_capital_nearby(text, token):
                continue
            if count == len(definitions):
                return FULL
            definition = definitions[count]
            is_defined = _short_form_follows(text, token, definition)
            # "HF (Heart failure)" has the look of the first kind.
            if (not is_defined or definition.long_first == MISSING) and traits_at(
                text, token - 1
            ) & HAS_CAPITAL:
                is_defined |= _long_form_follows(text, token, definition)
            if is_defined:
                definition.key = name_key(read_run(text, definition.short_first, definition.short_last))
                definition.document = document
                count += 1
    return count


@helper
def _has_capital_nearby(text: Text, sign: int) -> bool:
    """A quick test that most commas fail: a short form has a capital, and ends before the next
    gap with a space.
    """
    traits = traits_at(text, sign - 1)
    for token in range(
        sign + 1, min(sign + 1 + _MAX_DEFINING_WORDS + 2 * MAX_SHORT_FORM_WORDS, len(text.tokens))
    ):
        own = traits_at(text, token)
        if traits & HAS_CAPITAL or own & (IS_GAP | IS_GLUE) == IS_GAP:
            break
        traits = own
    return traits & HAS_CAPITAL != 0


@helper
def _short_form_follows(text: Text, sign: int, definition: Record) -> bool:
    """Reads "long form (SF)" and its like, where `sign` is the gap between the two. Fills in
    the definition.
    """
    gap, first = text.words[text.tokens[sign].word], sign + 1
    for _ in range(_MAX_DEFINING_WORDS):
        word = text.words[text.tokens[first].word]
        if word.all_capitals or not (word.cue == DEFINING or word.cue == CONJUNCTION or word.is_stop):
            break
        first += 1
    last = _short_form_end(text, first)
    if last == MISSING:
        return False
    definition.short_first, definition.short_last, definition.long_last = first, last, sign - 1
    definition.long_first, definition.aligned_last = _align(text, sign - 1, first, last)
    if _starts_a_list(text, definition):
        return False
    if gap.opened and gap.has_space and first == sign + 1 and is_opening(text.spellings[gap.stem_start - 1]):
        # Unaligned, a plain capitalised word is a maker or a place: "aspirin (Bayer, Germany)".
        short = text.words[text.tokens[first].word]
        is_plain = last == first and short.letters > 3 and short.shape_end - short.shape_start == 2
        return definition.long_first != MISSING or not is_plain
    return definition.long_first != MISSING and _is_spelled_out(text, definition, gap.opened > 0)


@helper
def _starts_a_list(text: Text, definition: Record) -> bool:
    """In "inflammatory cytokines (TNF, IL-6)", the brackets hold examples, whose letters align by chance.

    In "annexin A4 and A5 (ANXA4, ANXA5)", each stands for a part of the words before.
    """
    gap = text.words[text.tokens[definition.short_last + 1].word]
    following = text.words[text.tokens[definition.short_last + 2].word]
    if not (gap.mark == ord(",") and following.all_capitals and following.letters > 1):
        return False
    first, last = int64(definition.long_first), int64(definition.long_last)
    if first == MISSING:
        return True
    for token in range(first, last):
        if text.words[text.tokens[token].word].cue == CONJUNCTION:
            return True
    return not _has_initials(text, first, last, int64(definition.short_first))


@subroutine
def _long_form_follows(text: Text, sign: int, definition: Record) -> bool:
    """Reads "SF (long form)" and "SF: long form;". The definition is changed only if one is found."""
    first, has_capital = sign - 1, False
    for _ in range(MAX_SHORT_FORM_WORDS):
        word, before = text.words[text.tokens[first].word], text.words[text.tokens[first - 1].word]
        has_capital |= word.all_capitals and word.letters > 1
        if not before.is_gap or before.has_space or before.opened or text.tokens[first - 1].word == 0:
            break
        first -= 2
    if not has_capital or _length(text, first, sign - 1) > _MAX_SHORT_FORM_BYTES:
        return False
    for last in range(sign + 1, sign + 2 * _MAX_LONG_FORM_WORDS):
        following = text.words[text.tokens[last + 1].word]
        if text.tokens[last + 1].word == 0 or (following.is_gap and _ends_phrase(following)):
            if _align(text, last, first, sign - 1)[0] != sign + 1 or not _has_initials(
                text, sign + 1, last, first
            ):
                return False
            definition.short_first, definition.short_last = first, sign - 1
            definition.long_first, definition.long_last = sign + 1, last
            definition.aligned_last = last
            return _length(text, sign + 1, last) > 2 * _length(text, first, sign - 1)
    return False


@helper
def _ends_phrase(gap: Record) -> bool:
    return is_closing(gap.mark) or parts_items(gap) or gap.mark == ord(".")


@subroutine
def _length(text: Text, first: int, last: int) -> int:
    length = 0
    for token in range(first, last + 1):
        word = text.words[text.tokens[token].word]
        length += 0 if word.is_gap else word.stem_start - word.cleaned_start
    return length


@subroutine
def _has_initials(text: Text, first: int, last: int, short_first: int) -> bool:
    """Whether every longer word starts with a character of the short form.

    Without brackets to mark a definition, letters that merely occur in the right order are too often chance.
    """
    for token in range(first, last + 1):
        word = text.words[text.tokens[token].word]
        if word.is_gap and word.has_space:
            return False
        is_initial, short_token = word.is_gap or word.is_stop or word.is_code, short_first
        for _ in range(2 * MAX_SHORT_FORM_WORDS - 1):
            short = text.words[text.tokens[short_token].word]
            if is_initial or short.has_space or text.tokens[short_token].word == 0:
                break
            for position in range(short.cleaned_start, short.stem_start):
                is_initial |= text.spellings[position] == text.spellings[word.cleaned_start]
            short_token += 1
        if not is_initial:
            return False
    return True


@subroutine
def _is_spelled_out(text: Text, definition: Record, in_brackets: bool) -> bool:
    first, last = int64(definition.long_first), int64(definition.long_last)
    short_length = _length(text, int64(definition.short_first), int64(definition.short_last))
    if short_length < 2 or _length(text, first, last) <= 2 * short_length:
        return False
    short = text.words[text.tokens[definition.short_first].word]
    return in_brackets or (
        short.all_capitals and _has_initials(text, first, last, int64(definition.short_first))
    )


@helper
def _short_form_end(text: Text, first: int) -> int:
    """The last token of a short form that fills its brackets, or one item of a list; else MISSING."""
    has_capital, length, words, token = False, 0, 0, first
    while True:
        word = text.words[text.tokens[token].word]
        if not word.is_gap:
            has_capital |= word.has_capital
            length += word.stem_start - word.cleaned_start
            words += 1
            if length > _MAX_SHORT_FORM_BYTES or words > MAX_SHORT_FORM_WORDS:
                return MISSING
        elif is_closing(word.mark) or parts_items(word):
            return token - 1 if has_capital else MISSING
        elif word.has_space or word.opened or text.tokens[token].word == 0:
            return MISSING
        token += 1


@subroutine
def _align(text: Text, long_last: int, short_first: int, short_last: int) -> tuple[int, int]:
    """Finds the short form's characters from right to left, its first at the start of a word.

    Returns the first and last tokens that have one, or MISSING for the first.
    """
    token, words, last = long_last + 1, 0, int64(MISSING)
    start = position = 0
    for short_token in range(short_last, short_first - 1, -1):
        short = text.words[text.tokens[short_token].word]
        if short.is_gap:
            continue
        for wanted in range(short.stem_start - 1, short.cleaned_start - 1, -1):
            is_initial = short_token == short_first and wanted == short.cleaned_start
            while True:
                if position == start:
                    token -= 1
                    word = text.words[text.tokens[token].word]
                    words += not word.is_gap
                    if text.tokens[token].word == 0 or words > _MAX_LONG_FORM_WORDS:
                        return int64(MISSING), long_last
                    if not word.is_gap:
                        start = word.cleaned_start
                        position = min(word.stem_start, start + _MAX_WORD_BYTES)
                    continue
                position -= 1
                if text.spellings[position] == text.spellings[wanted] and (
                    position == start or not is_initial
                ):
                    break
            last = max(last, token)
    return token, last


@helper
def may_be_a_word(text: Text, definition: Record, use: Record) -> bool:
    """Where a text defines "As" for arsenic, a sentence may still start with the word."""
    word = text.words[text.tokens[use.first].word]
    is_capitalised = use.first == use.last and (
        word.letters == 1 or (word.shape_end - word.shape_start == 2 and not word.all_capitals)
    )
    return is_capitalised and use.first != definition.short_first
